import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { parseAllDocuments } from 'yaml';
import { labPath } from './lab.ts';

export const chartPath = fileURLToPath(new URL('../../../charts/lookout', import.meta.url));

/** The objects of release `lookout` with these values. Rejects with Helm's message. */
export function render(values, namespace = 'ops', ...flags) {
  labPath('KUBECONFIG');
  return new Promise<string>((resolve, reject) => {
    const args = ['template', 'lookout', chartPath, '-n', namespace, '-f', '-', ...flags];
    const helm = execFile('helm', args, (error, stdout, stderr) =>
      error ? reject(new Error(stderr)) : resolve(stdout),
    );
    helm.stdin?.end(JSON.stringify(values));
  }).then((text) => parseAllDocuments(text).flatMap((document) => document.toJS() ?? []));
}
