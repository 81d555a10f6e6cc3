import { applicationOf } from '../../diagnose/changes/argo-sync.ts';
import { fluxOwner } from '../../diagnose/changes/provenance.ts';
import { timeOf } from '../../diagnose/time.ts';
import type { World } from '../../diagnose/world.ts';
import { valueAt } from '../../domain/field-paths.ts';
import { describeRef, type KubeObject, nameOf } from '../../domain/objects.ts';
import type { Effect } from '../../domain/proposals.ts';
import { clip, sentence } from '../../domain/text.ts';
import type { Subject } from './subject.ts';
import { holds } from './values.ts';

/** `unseen`: nothing shows whether it is there. A reason is one or two sentences. */
export type Arrival = { state: 'arrived' } | { state: 'missing' | 'unseen'; reason: string };

interface SyncStatus {
  observedGeneration?: unknown;
  conditions?: { type?: string; status?: string; message?: string }[];
  sync?: { status?: string; revision?: string; revisions?: string[] };
  operationState?: { phase?: string; message?: string };
  lastAppliedRevision?: string;
}

interface Controller {
  name: string;
  /** What it has applied. */
  revisions: string[];
  /** A predicate: "reports: ...". */
  doing: string;
}

const arrived = { state: 'arrived' } as const;

function short(revision: string): string {
  return revision.replace(/([\da-f]{7})[\da-f]{33,}$/, '$1');
}

function argo(application: KubeObject): Controller {
  const { conditions = [], sync = {}, operationState: last } = (application.status ?? {}) as SyncStatus;
  const failure = /Failed|Error/.test(last?.phase ?? '') ? last?.message : undefined;
  const error = conditions.find(({ type }) => type?.endsWith('Error'))?.message ?? failure;
  const revisions = sync.revisions ?? [sync.revision ?? 'no revision'];
  return {
    name: `Argo CD Application ${nameOf(application)}`,
    revisions: sync.status === 'Synced' ? revisions : [],
    doing: error ? `reports: ${clip(error)}` : `is ${sync.status ?? 'Unknown'} at ${revisions.map(short).join(', ')}`,
  };
}

function flux(owner: KubeObject): Controller {
  const { conditions = [], lastAppliedRevision: revision } = (owner.status ?? {}) as SyncStatus;
  const error = conditions.find(({ type, status }) => type === 'Ready' && status === 'False')?.message;
  const state = error ? `reports: ${clip(error)}` : revision ? `is at ${short(revision)}` : 'reports no error';
  return {
    name: `Flux ${owner.kind} ${nameOf(owner)}`,
    revisions: revision ? [revision] : [],
    doing: (owner.spec as { suspend?: boolean } | undefined)?.suspend ? 'is suspended' : state,
  };
}

function controllerOf(world: World, object: KubeObject): Controller | undefined {
  const application = applicationOf(world, object);
  if (application) return argo(application);
  const owner =
    fluxOwner(world, object, 'helm.toolkit.fluxcd.io', 'HelmRelease')?.owner ??
    fluxOwner(world, object, 'kustomize.toolkit.fluxcd.io', 'Kustomization')?.owner;
  return owner && flux(owner);
}

function writtenSince({ metadata }: KubeObject, time: number): boolean {
  const writes = metadata?.managedFields?.filter(({ subresource }) => !subresource) ?? [];
  return writes.some((write) => (timeOf(write.time) ?? 0) >= time - 1000);
}

function arrivalOf(world: World, { object: ref, action, fields }: Effect, subject: Subject): Arrival {
  const name = describeRef(ref);
  if (ref.kind === 'Secret') return { state: 'unseen', reason: `Lookout never reads Secrets, such as ${name}.` };
  const read = world.find({ group: ref.group, kind: ref.kind, namespace: ref.namespace, name: ref.name });
  if (read.state === 'unknown') return { state: 'unseen', reason: sentence(read.reason) };
  if (read.state === 'absent') {
    return action === 'delete' ? arrived : { state: 'missing', reason: `${name} does not exist.` };
  }
  const live = read.value;
  const controller = controllerOf(world, live);
  const why = controller ? `; ${controller.name} ${controller.doing}` : '';
  if (action === 'delete') return { state: 'missing', reason: sentence(`${name} still exists${why}`) };
  const checks = action === 'change' ? fields.map((field) => holds(field, valueAt(live, field.path))) : [true];
  const lacking = fields[checks.indexOf(false)];
  if (lacking) return { state: 'missing', reason: sentence(`${name} lacks the change to ${clip(lacking.path)}${why}`) };
  const commit = subject.proposal.merged?.commit;
  const applied = commit && controller?.revisions.some((revision) => revision.endsWith(commit));
  if (!checks.includes(true) && !applied && !writtenSince(live, subject.mergedAt)) {
    return { state: 'unseen', reason: sentence(`The new value is redacted, and ${name} shows no write since${why}`) };
  }
  const { observedGeneration: observed } = (live.status ?? {}) as SyncStatus;
  if (typeof observed !== 'number' || observed >= (live.metadata?.generation ?? 0)) return arrived;
  return { state: 'unseen', reason: `The controller of ${name} has not acted on the change.` };
}

/** Whether the live objects are as the patch makes them, and their controllers have seen that. */
export function arrivalIn(world: World, subject: Subject): Arrival {
  const all = subject.proposal.patch.effects.map((effect) => arrivalOf(world, effect, subject));
  if (all.length === 0) return { state: 'unseen', reason: 'The change names no object to look for.' };
  return all.find(({ state }) => state === 'missing') ?? all.find(({ state }) => state === 'unseen') ?? arrived;
}
