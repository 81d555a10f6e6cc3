import type { Logger } from 'pino';
import { LookoutError } from '../domain/errors.ts';
import type { ServiceConfig } from '../domain/services.ts';
import { appendLines, type Lines, writeLines } from './telemetry-lines.ts';
import { createLog } from './telemetry-log.ts';
import type { Traces } from './telemetry-traces.ts';

/** Where the server's account of itself goes. Once open, none of them can stop or hold up the server. */
export interface Outputs {
  log: Logger;
  audit?: Lines | undefined;
  traces?: Traces | undefined;
  /** Lines or spans since the start, by output. */
  lost(): Record<string, number>;
  close(): Promise<void>;
}

function openAudit(path: string, log: Logger): Lines & { reopen(): void } {
  try {
    return appendLines(path, (code) => log.error({ code }, 'The audit log cannot be written, so lines are lost'));
  } catch (cause) {
    throw new LookoutError('input', {
      message: `Cannot open the audit log ${path} (${(cause as NodeJS.ErrnoException).code}).`,
      hint: 'Point telemetry.auditLog at a file in a directory that Lookout can write.',
      cause,
    });
  }
}

export async function openOutputs({ auditLog, otlp }: { auditLog?: string; otlp?: ServiceConfig }): Promise<Outputs> {
  const lines = writeLines(() => process.stderr.fd);
  const log = createLog(lines);
  const audit = auditLog === undefined ? undefined : openAudit(auditLog, log);
  const traces = otlp && (await import('./telemetry-traces.ts')).openTraces(otlp);
  if (audit) process.on('SIGHUP', audit.reopen);
  return {
    log,
    audit,
    traces,
    lost: () => ({ log: lines.lost(), audit: audit?.lost() ?? 0, traces: traces?.lost() ?? 0 }),
    async close() {
      await Promise.all([audit?.flush(), traces?.close(), lines.flush()]);
      if (audit) process.off('SIGHUP', audit.reopen);
    },
  };
}
