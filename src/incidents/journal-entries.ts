import { managerOf } from '../diagnose/changes/managers.ts';
import { timeOf } from '../diagnose/time.ts';
import { diff } from '../domain/field-paths.ts';
import { type KubeObject, nameOf } from '../domain/objects.ts';
import type { JournalEntry } from '../domain/signals.ts';
import { createRedactor } from '../evidence/redact/redactor.ts';
import { isCopyAnnotation } from '../evidence/redact/reduce.ts';

const MAX_FIELDS = 50;
const noise = ['control-plane.alpha.kubernetes.io/leader', 'cluster-autoscaler.kubernetes.io/last-updated'];

/** Locks, status boards, the cluster's CA and Helm's release records are ConfigMaps, but not configuration. */
export function isNoise(object: KubeObject): boolean {
  const { annotations = {}, labels = {} } = object.metadata ?? {};
  const marked = noise.some((key) => key in annotations) || labels.owner === 'helm';
  return object.kind === 'ConfigMap' && (marked || nameOf(object) === 'kube-root-ca.crt');
}

/** The part of an object whose changes are kept, as JSON. A workload's template has a history of its own. */
export function snapshotOf(object: KubeObject): string {
  const { kind, spec, data, rules, subjects, roleRef } = object as Record<string, unknown>;
  if (kind === 'Deployment' || kind === 'StatefulSet') {
    return JSON.stringify({ kind, spec: { replicas: (spec as { replicas?: number } | undefined)?.replicas } });
  }
  // An Ingress is configured through its annotations too.
  const annotations = Object.entries((kind === 'Ingress' && object.metadata?.annotations) || {});
  const metadata = { annotations: Object.fromEntries(annotations.filter(([key]) => !isCopyAnnotation(key))) };
  return JSON.stringify({ kind, metadata, spec, data, rules, subjects, roleRef });
}

interface Transition {
  before?: string;
  after?: string;
  /** As it now is; none when it is gone. */
  object?: KubeObject;
  now: number;
  /** It was found by listing, so it may have happened a while ago. */
  late: boolean;
}

/** The redacted entry for a change of snapshot; none if nothing that is kept differs. */
export function entryFor(
  { before, after, object, now, late }: Transition,
  redact: readonly RegExp[],
): JournalEntry | undefined {
  // One redactor for both sides gives two secrets two numbers, so that a changed one still differs.
  const redactor = createRedactor(redact);
  const [old, current] = [before, after]
    .map((json) => (json === undefined ? undefined : redactor.object(JSON.parse(json) as KubeObject)))
    // The second side may have revealed a secret that stands bare in the first.
    .map((side) => side && { ...redactor.value(side), kind: undefined });
  const found = diff(old, current).slice(0, MAX_FIELDS);
  const action = before === undefined ? 'created' : after === undefined ? 'deleted' : 'changed';
  if (action === 'changed' && found.length === 0) return undefined;
  const manager = managerOf(object, found[0]?.segments ?? [], now);
  const at = new Date((late ? timeOf(manager?.time) : undefined) ?? now).toISOString();
  const fields = found.map(({ path, from, to }) => ({ path, from, to }));
  return { at, action, author: manager?.manager && redactor.text(manager.manager), fields };
}
