import { isCustomResource, servedKinds } from '../diagnose/analyzers/custom/kinds.ts';
import { objectAnalyzers } from '../diagnose/analyzers/registry.ts';
import { uniqueBy } from '../diagnose/collections.ts';
import { ownerOf } from '../diagnose/graph/owners.ts';
import { isWorkload, workloadKinds } from '../diagnose/graph/workloads.ts';
import type { World } from '../diagnose/world.ts';
import { builtIn, builtInKinds, findBuiltIn, type Kind, matchKind, refTo } from '../domain/kinds.ts';
import { didYouMean } from '../domain/near.ts';
import { describeRef, type KubeObject, nameOf, namespaceOf, type Ref, refKey, refOf } from '../domain/objects.ts';
import { mapRead, type Read } from '../domain/reads.ts';
import type { Target } from '../domain/request.ts';
import { companionsOf } from './companions.ts';

type ObjectTarget = Extract<Target, { type: 'object' }>;

/** What a target turned out to be. */
export interface Scope {
  label: string;
  /** The objects that were read. */
  objects: KubeObject[];
  /** What to examine: pods are replaced by their workloads. */
  subjects: Ref[];
  /** Set when the target does not exist: what is missing, and what was probably meant. */
  missing?: { message: string; hint?: string };
}

export function resolveTarget(world: World, target: Target): Scope {
  if (target.type === 'object') {
    const scope = resolveObject(world, target);
    const companions = scope.objects.length === 1 ? scope.objects.flatMap((each) => companionsOf(world, each)) : [];
    return { ...scope, subjects: [...scope.subjects, ...companions] };
  }
  const namespace = target.type === 'namespace' ? target.namespace : '';
  const scope = scopeOf(world, namespace ? `namespace ${namespace}` : 'the cluster', [
    ...everythingIn(world, namespace),
    ...ifTerminating(world, namespace),
  ]);
  return namespace && scope.objects.length === 0 ? { ...scope, missing: missingNamespace(world, namespace) } : scope;
}

function ifTerminating(world: World, name: string): KubeObject[] {
  const namespace = name ? world.peek({ type: 'get', ...refTo('Namespace', '', name) }).value : undefined;
  return namespace?.metadata?.deletionTimestamp ? [namespace] : [];
}

function scopeOf(world: World, label: string, objects: KubeObject[]): Scope {
  return {
    label,
    objects,
    subjects: uniqueBy(
      objects.map((object) => ownerOf(world, object)),
      refKey,
    ),
  };
}

function everythingIn(world: World, namespace: string): KubeObject[] {
  const kinds = uniqueBy(
    [builtIn.Pod, ...workloadKinds.map((kind) => builtIn[kind]), ...objectAnalyzers],
    ({ group, kind }) => `${group}/${kind}`,
  );
  const queries = kinds
    .flatMap((kind) => findBuiltIn(kind) ?? [])
    .filter(({ namespaced }) => namespaced || !namespace)
    .map(({ group, kind }) => ({ type: 'list', group, kind, namespace }) as const);
  return [...queries.flatMap((query) => world.read(query).value ?? []), ...customResourcesIn(world, namespace)];
}

/** Few identities may read every custom resource, so one that is refused is a gap but casts no doubt. */
function customResourcesIn(world: World, namespace: string): KubeObject[] {
  return servedKinds(world)
    .filter(({ namespaced }) => namespaced || !namespace)
    .flatMap((served) => {
      const { group, kind } = served;
      const hasAnalyzer = objectAnalyzers.some((each) => each.group === group && each.kind === kind);
      if (!hasAnalyzer && !isCustomResource(served)) return [];
      const objects = world.optional(() => world.read({ type: 'list', group, kind, namespace }).value) ?? [];
      return hasAnalyzer ? objects : objects.filter(({ status }) => status !== undefined);
    });
}

function isLeftOut(read: Read<unknown>): boolean {
  return read.state === 'unknown' && read.obstacle === 'left-out';
}

function missingNamespace(world: World, namespace: string): Scope['missing'] {
  if (world.isPending({ type: 'list', group: '', kind: 'Pod', namespace })) return undefined;
  const read = world.peek({ type: 'get', group: '', kind: 'Namespace', namespace: '', name: namespace });
  if (read.state === 'absent') {
    const names = (world.list('Namespace').value ?? []).map(nameOf);
    return {
      message: `There is no namespace "${namespace}".`,
      hint: didYouMean(namespace, names) ?? 'See kubectl get namespaces.',
    };
  }
  if (!isLeftOut(read)) return undefined;
  const held = world.optional(() => everythingIn(world, '')).map(namespaceOf);
  if (held.includes(namespace)) return undefined;
  return {
    message: `The input holds no workload in namespace "${namespace}".`,
    hint: didYouMean(namespace, held) ?? 'Leave out -n to read all of it.',
  };
}

function resolveObject(world: World, target: ObjectTarget): Scope {
  const nothing = { label: `${target.kind}/${target.name}`, objects: [], subjects: [] };
  const served = matchKind(target.kind, builtInKinds) ? builtInKinds : world.read({ type: 'kinds' }).value;
  if (!served) return nothing;
  const kind = matchKind(target.kind, served);
  if (!kind) {
    const names = served.flatMap((each) => [each.kind.toLowerCase(), ...each.shortNames]);
    const hint = didYouMean(target.kind.toLowerCase(), names) ?? 'See kubectl api-resources.';
    const message = /^secrets?$/i.test(target.kind)
      ? 'Lookout never reads Secrets.'
      : `There is no kind "${target.kind}".`;
    return {
      ...nothing,
      missing: { message, hint: message.includes('Secrets') ? 'Investigate the workload that uses it.' : hint },
    };
  }
  if (kind.kind === 'Namespace' && !kind.group)
    return resolveTarget(world, { type: 'namespace', namespace: target.name });
  const ref = {
    group: kind.group,
    kind: kind.kind,
    name: target.name,
    namespace: kind.namespaced ? (target.namespace ?? '') : '',
  };
  const read = lookUp(world, kind, ref);
  const found = read.value ?? [];
  const scope = scopeOf(world, describeRef(found.length === 1 && found[0] ? refOf(found[0]) : ref), found);
  const forbidden = read.state === 'unknown' && read.obstacle === 'forbidden';
  if (found.length > 0 || (read.state === 'unknown' && !isLeftOut(read) && !forbidden)) return scope;
  // Pods alone still tell what is wrong with their workload.
  const pods = read.state === 'unknown' && isWorkload(ref) ? (world.list('Pod', ref.namespace).value ?? []) : [];
  const owned = pods.filter((pod) => refKey({ ...ownerOf(world, pod), namespace: ref.namespace }) === refKey(ref));
  return owned.length || forbidden
    ? scopeOf(world, scope.label, owned)
    : { ...scope, missing: missingObject(world, kind, ref, isLeftOut(read)) };
}

function lookUp(world: World, { group, kind, namespaced }: Kind, ref: Ref): Read<KubeObject[]> {
  if (ref.namespace || !namespaced) return mapRead(world.find(ref), (object) => [object]);
  return world.read({ type: 'list', group, kind, namespace: '', fields: { 'metadata.name': ref.name } });
}

function missingObject(world: World, { group, kind }: Kind, ref: Ref, leftOut: boolean): Scope['missing'] {
  const siblings = world.peek({ type: 'list', group, kind, namespace: ref.namespace }).value ?? [];
  const noNamespace = ref.namespace && siblings.length === 0 ? missingNamespace(world, ref.namespace) : undefined;
  const elsewhere = world.peek({ type: 'list', group, kind, namespace: '', fields: { 'metadata.name': ref.name } })
    .value?.[0];
  if (noNamespace && (!leftOut || elsewhere)) return noNamespace;
  const hint =
    didYouMean(ref.name, siblings.map(nameOf)) ??
    (elsewhere
      ? `There is one in namespace "${namespaceOf(elsewhere)}": add -n ${namespaceOf(elsewhere)}.`
      : 'Check the name and the namespace (-n).');
  const place = ref.namespace ? ` in namespace "${ref.namespace}"` : '';
  return { message: `${leftOut ? 'The input holds' : 'There is'} no ${kind} "${ref.name}"${place}.`, hint };
}
