import { z } from 'zod';
import { alertLabelsOf, labelsOf, overlap } from '../../../domain/alert-cluster.ts';
import { oneCredential, serviceKeys } from '../service.ts';
import { filePath, mapping, text, uniqueNames } from '../values.ts';

/** Some label must differ between any two clusters, or an alert could be of both. */
function labelsApart(
  entries: { name: string; labels?: Record<string, string> | undefined }[],
  context: z.RefinementCtx,
): void {
  const clusters = entries.map((entry) => ({ name: entry.name, alertLabels: alertLabelsOf(entry) }));
  for (const [at, cluster] of clusters.entries()) {
    const other = clusters.slice(0, at).find((each) => each.name !== cluster.name && overlap(each, cluster));
    if (!other) continue;
    const both = JSON.stringify({ ...labelsOf(other), ...labelsOf(cluster) });
    const message = `overlap with those of ${other.name}: an alert with ${both} would be of both. Give the two one label with different values.`;
    context.addIssue({ code: 'custom', path: [at, 'labels'], message });
    return;
  }
}

export function clustersSection(dir: string) {
  const service = mapping(serviceKeys(dir)).superRefine(oneCredential).optional();
  const healthCheck = mapping({ name: text.describe('The name in reports.'), ...serviceKeys(dir) });
  const cluster = mapping({
    name: text.describe('The name in reports.'),
    context: text.optional().describe('The kubeconfig context. Default: the current one.'),
    kubeconfig: filePath(dir).optional().describe("Default: KUBECONFIG, ~/.kube/config or the pod's identity."),
    labels: z
      .record(z.string(), text)
      .refine((labels) => Object.keys(labels).length > 0, 'must have at least one label.')
      .optional()
      .describe('The alert labels that mean this cluster. Default: cluster, with its name.'),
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
  return z.array(cluster).superRefine(uniqueNames).superRefine(labelsApart);
}
