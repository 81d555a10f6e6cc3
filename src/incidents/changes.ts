import { blameEdit, type Edit, editsOf } from '../diagnose/changes/history.ts';
import { type Traced, trace } from '../diagnose/changes/provenance.ts';
import { rolloutsOf } from '../diagnose/changes/rollout.ts';
import { collect } from '../diagnose/collect.ts';
import { compact, uniqueBy } from '../diagnose/collections.ts';
import type { Blame } from '../diagnose/fault.ts';
import { ownerOf } from '../diagnose/graph/owners.ts';
import { isWorkload, workloadAt } from '../diagnose/graph/workloads.ts';
import { stamp } from '../diagnose/time.ts';
import { World } from '../diagnose/world.ts';
import { LookoutError } from '../domain/errors.ts';
import { type BuiltIn, describeRef, type KubeObject, type Ref, refKey } from '../domain/objects.ts';
import type { Change, Evidence, Gap } from '../domain/report.ts';
import { EvidenceBook } from '../evidence/book.ts';
import type { Gate } from '../evidence/gate.ts';
import { gapsOf, skippedGaps } from './report-gaps.ts';
import { resolveTarget } from './targets.ts';

const MAX_CHANGES = 20;
/** A rollout and the write that began it are stamped this close together. */
const SAME_WRITE = 5000;

const edited: BuiltIn[] = [
  'Deployment',
  'StatefulSet',
  'DaemonSet',
  'CronJob',
  'ConfigMap',
  'Service',
  'Ingress',
  'NetworkPolicy',
  'HorizontalPodAutoscaler',
  'ResourceQuota',
  'LimitRange',
];

interface Subject {
  kind?: string | undefined;
  name?: string | undefined;
  namespace: string;
}

export interface Changes {
  /** Newest first. Being recent says nothing about being guilty. */
  changes: Change[];
  /** How many older ones were left out. */
  more: number;
  evidence: Evidence[];
  gaps: Gap[];
}

function objectsOf(
  world: World,
  { kind, name, namespace }: Subject,
): { objects: KubeObject[]; missing?: { message: string } } {
  if (name)
    return resolveTarget(world, {
      type: 'object',
      kind: kind ?? 'Deployment',
      name,
      namespace: namespace || undefined,
    });
  return { objects: edited.flatMap((each): KubeObject[] => world.list(each, namespace).value ?? []) };
}

/** A busy controller may start the rollout long after the write, which is then known by the value that it set. */
function began({ at, fields }: Edit, rollout: Blame): boolean {
  if (Math.abs(rollout.at - at) <= SAME_WRITE) return true;
  return (
    at < rollout.at &&
    fields.every(({ path }) => path.startsWith('spec.template.')) &&
    fields.some((field) => rollout.fields.some(({ path, to }) => path === field.path && to === field.to))
  );
}

function historyOf(world: World, ref: Ref): Traced[] {
  const rollouts = isWorkload(ref) ? rolloutsOf(world, workloadAt(world, ref)) : [];
  const edits = editsOf(world, ref)
    .filter((edit) => !rollouts.some((rollout) => began(edit, rollout)))
    .map((edit) => blameEdit(ref, edit, edit.fields, 0));
  return [...rollouts, ...edits].map((blame) => trace(blame, world));
}

/**
 * What changed in one object (a pod stands for its workload) or, without a name, in a namespace. `kind` is as for
 * kubectl, and by default Deployment. It throws only when the object does not exist.
 */
export async function changesOf(gate: Gate, subject: Subject): Promise<Changes> {
  const world = new World(gate.now);
  world.partial = !gate.cluster.live;
  const { found, missing } = await collect(world, gate, () => {
    const { objects, missing } = objectsOf(world, subject);
    const refs = uniqueBy(
      objects.map((object) => ownerOf(world, object)),
      refKey,
    );
    return { missing, found: refs.flatMap((ref) => historyOf(world, ref)) };
  });
  if (missing) throw new LookoutError('input', missing);
  const book = new EvidenceBook(stamp(gate.now));
  const newest = found.sort((a, b) => b.at - a.at).slice(0, MAX_CHANGES);
  const changes = newest.map((blame): Change => {
    const { at, object, via, revision, author, commit, fields, label, origin } = blame;
    const details = compact([stamp(at), author && `by ${author}`, origin]).join(', ');
    const what = label.includes(describeRef(object)) ? label : `${label} of ${describeRef(object)}`;
    return {
      at: stamp(at),
      object: { cluster: gate.cluster.name, ...object },
      via,
      revision: revision ?? null,
      author: author ?? null,
      ...(commit && { commit }),
      fields,
      summary: `${what.charAt(0).toUpperCase()}${what.slice(1)} (${details})`,
      evidence: book.cite(blame.evidence),
    };
  });
  const more = found.length - newest.length;
  const gaps = [...skippedGaps(gate.cluster), ...gapsOf(world.blindspots())];
  return gate.redactor.value({ changes, more, evidence: book.entries(), gaps });
}
