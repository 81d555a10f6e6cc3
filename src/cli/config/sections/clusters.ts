import { z } from 'zod';
import { filePath, mapping, text, uniqueNames } from '../values.ts';

export function clustersSection(dir: string) {
  const cluster = mapping({
    name: text.describe('The name in reports.'),
    context: text.optional().describe('The kubeconfig context. Default: the current one.'),
    kubeconfig: filePath(dir).optional().describe("Default: KUBECONFIG, ~/.kube/config or the pod's identity."),
  });
  return z.array(cluster).superRefine(uniqueNames);
}
