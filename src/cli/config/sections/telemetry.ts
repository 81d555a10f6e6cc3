import { oneCredential, serviceKeys } from '../service.ts';
import { filePath, mapping } from '../values.ts';

export function telemetrySection(dir: string) {
  return mapping({
    auditLog: filePath(dir).optional().describe('A file that gets one JSON line for each outside call.'),
    otlp: mapping(serviceKeys(dir))
      .superRefine(oneCredential)
      .optional()
      .describe('An OpenTelemetry collector that takes traces over OTLP/HTTP.'),
  });
}
