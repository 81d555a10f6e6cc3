import { citeObject } from '../../../diagnose/cite.ts';
import { type Fields, isFields } from '../../../domain/json.ts';
import { describeRef, type KubeObject, namespaceOf, refOf } from '../../../domain/objects.ts';
import { fieldAt } from '../../../domain/queries.ts';
import { clip, listOf, sentence } from '../../../domain/text.ts';
import { textAt } from '../../../remedy/locate/controllers.ts';
import type { Lapse } from '../check.ts';

export function itemsAt(owner: KubeObject, path: string): Fields[] {
  const items = fieldAt(owner, path);
  return Array.isArray(items) ? items.filter(isFields) : [];
}

function argoVerdict(application: KubeObject): string | undefined {
  if (textAt(application, 'status.sync.status') !== 'OutOfSync') return undefined;
  const differing = itemsAt(application, 'status.resources')
    .filter(({ status }) => status === 'OutOfSync')
    .map(({ kind, name }) => `${kind} ${name}`);
  return `Argo CD says OutOfSync${differing.length > 0 ? ` of ${listOf(differing, 8)}` : ''}`;
}

/** Flux has no such state. It tells of drift that it does not correct, and of a revision that it could not apply. */
function fluxVerdict(owner: KubeObject): string | undefined {
  const conditions = itemsAt(owner, 'status.conditions');
  const drifted = conditions.find(({ type, status }) => type === 'Drifted' && status === 'True');
  if (drifted) return `Flux says that it has drifted: ${clip(textAt(drifted, 'message') ?? 'no detail', 400)}`;
  const failing = conditions.find(({ type, status }) => type === 'Ready' && status === 'False');
  const attempted = textAt(owner, 'status.lastAttemptedRevision');
  const applied = textAt(owner, 'status.lastAppliedRevision') ?? deployedChart(owner);
  if (!failing || !attempted || attempted === applied) return undefined;
  return `Flux could not apply ${clip(attempted, 80)}: ${clip(textAt(failing, 'message') ?? 'no detail', 400)}`;
}

function deployedChart(release: KubeObject): string | undefined {
  return textAt(
    itemsAt(release, 'status.history').find(({ status }) => status === 'deployed'),
    'chartVersion',
  );
}

/** The controller's own word, for a source that Lookout could not compare itself. */
export function outOfSync(owner: KubeObject, namespace: string): Lapse[] {
  const homes = [
    namespaceOf(owner),
    textAt(owner, 'spec.destination.namespace'),
    textAt(owner, 'spec.targetNamespace'),
  ];
  const verdict = owner.kind === 'Application' ? argoVerdict(owner) : fluxVerdict(owner);
  if (!verdict || (namespace && !homes.includes(namespace))) return [];
  const object = refOf(owner);
  return [
    {
      cause: 'gitops-out-of-sync',
      object,
      severity: 'warning',
      title: `${describeRef(object)} is out of sync with its source`,
      explanation: sentence(verdict),
      evidence: [citeObject(owner, { status: verdict })],
      remedy: {
        summary: 'Sync it, or commit what the cluster has. With its repository configured, the audit shows the fields.',
        commands: [],
      },
    },
  ];
}
