import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { groupOf, type KubeObject, nameOf, namespaceOf } from '../../src/domain/objects.ts';
import type { ClusterSource } from '../../src/domain/ports.ts';
import type { Step } from '../../src/incidents/scenarios/schema.ts';
import { captureAlert } from './alert.ts';
import { alertFile } from './folders.ts';
import { kubectl, kubectlIn, lab } from './lab.ts';
import { waitFor } from './wait.ts';

/** On namespaces and cluster-scoped objects that a scenario made. Its value is the scenario's first namespace. */
export const ownerLabel = 'lab/owner';

export interface Stage {
  cluster: ClusterSource;
  folder: string;
  namespace: string;
  /** The cluster-scoped objects applied so far, as kubectl names them. */
  clusterScoped: Set<string>;
}

/** Splits at spaces. A word may be quoted as a whole; nothing is expanded. */
function wordsOf(command: string | string[]): string[] {
  if (Array.isArray(command)) return command;
  return [...command.matchAll(/'([^']*)'|"([^"]*)"|(\S+)/g)].map((match) => match[1] ?? match[2] ?? match[0]);
}

async function apply(stage: Stage, file: string, namespace: string): Promise<void> {
  const output = await kubectlIn(namespace, ['apply', '-f', file, '-o', 'json'], stage.folder);
  const applied: KubeObject & { items?: KubeObject[] } = JSON.parse(output);
  const names = (applied.items ?? [applied])
    .filter((object) => !namespaceOf(object) && object.kind !== 'Namespace')
    .map((object) => `${[object.kind, groupOf(object.apiVersion)].filter(Boolean).join('.')}/${nameOf(object)}`);
  for (const name of names) stage.clusterScoped.add(name);
  if (names.length) await kubectl(['label', '--overwrite', ...names, `${ownerLabel}=${stage.namespace}`]);
}

async function mustFail(command: Promise<string>, words: string[]): Promise<void> {
  const succeeded = await command.then(
    () => true,
    () => false,
  );
  if (succeeded) throw new Error(`kubectl ${words.join(' ')} should have failed, and did not.`);
}

export async function runStep(stage: Stage, step: Step): Promise<unknown> {
  const namespace = step.in ?? stage.namespace;
  const inNamespace = (args: string[]): Promise<string> => kubectlIn(namespace, args, stage.folder);
  if ('apply' in step) return apply(stage, step.apply, namespace);
  if ('wait' in step) return waitFor(stage.cluster, namespace, step.wait);
  if ('sleep' in step) return sleep(step.sleep * 1000);
  if ('lab' in step) return lab(wordsOf(step.lab), stage.folder);
  if ('ready' in step) {
    return Promise.all(step.ready.map((name) => inNamespace(['rollout', 'status', name, '--timeout=240s'])));
  }
  if ('patch' in step) {
    const type = Array.isArray(step.with) ? 'json' : 'strategic';
    return inNamespace(['patch', step.patch, '--type', type, '-p', JSON.stringify(step.with)]);
  }
  if ('alert' in step) {
    const body = await captureAlert(step.alert, namespace);
    return writeFile(join(stage.folder, alertFile), `${JSON.stringify(body, null, 2)}\n`);
  }
  const words = wordsOf(step.kubectl);
  return step.fails ? mustFail(inNamespace(words), words) : inNamespace(words);
}
