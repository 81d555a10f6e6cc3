import { builtIn, type Kind } from '../../../domain/kinds.ts';
import { groupOf, type KubeObject, nameOf, namespaceOf, type Ref, refOf } from '../../../domain/objects.ts';
import type { World } from '../../world.ts';
import { type Fields, fieldsIn, itemsIn, textIn } from './fields.ts';
import { isCustomResource, servedKinds } from './kinds.ts';

/** An object that a custom resource names in its spec. */
export interface Referent {
  field: string;
  to: Ref;
}

const MAX_DEPTH = 4;
const MAX_RELATIVES = 20;
const ownable = [
  builtIn.Deployment,
  builtIn.StatefulSet,
  builtIn.DaemonSet,
  builtIn.Job,
  builtIn.PersistentVolumeClaim,
];

/** `acme.cert-manager.io` and `cert-manager.io` are one project's groups. */
function familyOf(group: string): string {
  return group.split('.').slice(-2).join('.');
}

function referencesIn(spec: Fields, depth = 0): [field: string, reference: Fields][] {
  return Object.entries(spec).flatMap(([field, value]): [string, Fields][] => {
    if (/Ref$|^chartRef$/.test(field)) return [[field, fieldsIn(value)]];
    if (field === 'dependsOn') return itemsIn(value).map((item) => [field, item]);
    return depth < MAX_DEPTH && field !== 'values' ? referencesIn(fieldsIn(value), depth + 1) : [];
  });
}

/** Follows `issuerRef`, `sourceRef`, `dependsOn` and the like. A reference without a kind is of the kind in its name. */
export function referentsOf(object: KubeObject, world: World): Referent[] {
  const own = refOf(object);
  const kinds = [...servedKinds(world), ...ownable, builtIn.Service];
  return referencesIn(fieldsIn(object.spec))
    .slice(0, MAX_RELATIVES)
    .flatMap(([field, reference]) => {
      const name = textIn(reference.name);
      const stated = textIn(reference.kind) ?? (field === 'dependsOn' ? own.kind : undefined);
      const group = textIn(reference.group) ?? textIn(reference.apiGroup) ?? groupOf(textIn(reference.apiVersion));
      const named = kinds.filter(({ kind }) => kind.toLowerCase() === (stated ?? field.slice(0, -3)).toLowerCase());
      const kind = group
        ? named.find((each) => each.group === group)
        : (named.find((each) => each.group === own.group) ??
          named.find((each) => familyOf(each.group) === familyOf(own.group)) ??
          (stated ? named[0] : undefined));
      if (!name || !kind) return [];
      const namespace = kind.namespaced ? (textIn(reference.namespace) ?? own.namespace) : '';
      return kind.namespaced && !namespace
        ? []
        : [{ field, to: { group: kind.group, kind: kind.kind, namespace, name } }];
    });
}

/** Workloads and claims that it owns or that Flux applied for it, and its own project's resources that it owns. */
export function ownedBy(object: KubeObject, world: World): Ref[] {
  const { group, namespace } = refOf(object);
  if (!namespace) return [];
  const family = servedKinds(world).filter(
    (kind) => kind.namespaced && isCustomResource(kind) && familyOf(kind.group) === familyOf(group),
  );
  const listed = (kind: Kind, place: string): KubeObject[] =>
    world.peek({ type: 'list', group: kind.group, kind: kind.kind, namespace: place }).value ?? [];
  const isOwned = ({ metadata }: KubeObject): boolean =>
    metadata?.ownerReferences?.some(({ kind, name }) => kind === object.kind && name === nameOf(object)) === true;
  const owned = [...ownable, ...family.slice(0, MAX_RELATIVES)].flatMap((kind) =>
    listed(kind, namespace).filter(isOwned),
  );
  const applied = group.endsWith('.fluxcd.io') && awaitsWorkloads(object) ? appliedBy(object, world) : [];
  return [...owned, ...applied].slice(0, MAX_RELATIVES).map(refOf);
}

/** A build or download that fails has nothing to do with the workloads that were applied earlier. */
function awaitsWorkloads({ status }: KubeObject): boolean {
  return itemsIn(fieldsIn(status).conditions).some(({ reason, message }) =>
    /HealthCheck|health check|timed out waiting|timeout waiting|deadline exceeded|not ready|stalled resources/i.test(
      `${reason} ${message}`,
    ),
  );
}

function appliedBy(object: KubeObject, world: World): KubeObject[] {
  const { group } = refOf(object);
  const labels = { matchLabels: { [`${group}/name`]: nameOf(object), [`${group}/namespace`]: namespaceOf(object) } };
  return ownable.flatMap(
    (kind) => world.peek({ type: 'list', group: kind.group, kind: kind.kind, namespace: '', labels }).value ?? [],
  );
}
