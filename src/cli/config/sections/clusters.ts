import { z } from 'zod';
import { oneCredential, serviceKeys } from '../service.ts';
import { filePath, mapping, text, uniqueNames } from '../values.ts';

export function clustersSection(dir: string) {
  const service = mapping(serviceKeys(dir)).superRefine(oneCredential).optional();
  const healthCheck = mapping({ name: text.describe('The name in reports.'), ...serviceKeys(dir) });
  const cluster = mapping({
    name: text.describe('The name in reports.'),
    context: text.optional().describe('The kubeconfig context. Default: the current one.'),
    kubeconfig: filePath(dir).optional().describe("Default: KUBECONFIG, ~/.kube/config or the pod's identity."),
    prometheus: service.describe("Metrics and alert rules: Prometheus, or anything that serves Prometheus's API."),
    alertmanager: service.describe('Asked which alerts still fire, in case a "resolved" was missed.'),
    loki: service.describe('The logs of pods that are gone.'),
    grafana: service.describe('The rules behind Grafana-managed alerts.'),
    healthChecks: z
      .array(healthCheck.superRefine(oneCredential))
      .superRefine(uniqueNames)
      .optional()
      .describe('Addresses that answer a GET with a status below 400 while all is well.'),
  });
  return z.array(cluster).superRefine(uniqueNames);
}
