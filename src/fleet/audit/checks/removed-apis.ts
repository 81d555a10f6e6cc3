import { citeObject } from '../../../diagnose/cite.ts';
import { compact, maxBy, uniqueBy } from '../../../diagnose/collections.ts';
import type { World } from '../../../diagnose/world.ts';
import { findBuiltIn } from '../../../domain/kinds.ts';
import { describeRef, groupOf, type KubeObject, refOf } from '../../../domain/objects.ts';
import { listOf } from '../../../domain/text.ts';
import type { Lapse } from '../check.ts';
import { isManifest } from './inventory.ts';
import { describeRemoval, migrationOf, removalOf, removals } from './removed-apis-table.ts';
import { controlPlane, minorOf } from './versions-upgrade.ts';

/** An API version that something wrote the object in. */
interface Use {
  apiVersion: string;
  by: string;
  /** It may be only a trace of a client that is long gone. */
  past: boolean;
}

interface Definition extends KubeObject {
  spec?: {
    group?: string;
    names?: { kind?: string };
    versions?: { name?: string; served?: boolean; storage?: boolean; deprecated?: boolean }[];
  };
}

/** Programs write these, in numbers, so only a file's are read. The API server's metric tells of their clients. */
const UNLISTED =
  /Review$|^(Event|Lease|EndpointSlice|ReplicaSet|ControllerRevision|CSINode|CSIStorageCapacity|VolumeAttachment|CertificateSigningRequest|IPAddress|ResourceClaim|ResourceSlice)$/;
/** They are upgraded with the API server. */
const CONTROL_PLANE = /^(kube-apiserver|kube-controller-manager|kube-scheduler|api-priority-and-fairness-)/;
const REQUESTED = 'max by (group, version, resource, removed_release) (apiserver_requested_deprecated_apis)';

/** The server converts what it returns, so the version that a client used shows only in these records. */
function usesOf(object: KubeObject): Use[] {
  const { apiVersion = '', metadata = {} } = object;
  const entries = metadata.managedFields ?? [];
  const writes = entries
    .filter(({ manager = '' }) => !CONTROL_PLANE.test(manager))
    // A manager that has since written in another version has moved on.
    .filter(
      ({ manager, time = '' }) => !entries.some((other) => other.manager === manager && (other.time ?? '') > time),
    )
    .map((entry) => ({
      apiVersion: entry.apiVersion ?? '',
      by: compact([entry.manager ?? 'a client', entry.time]).join(' at '),
      past: true,
    }));
  const ownedByControlPlane = entries.length > 0 && entries.every(({ manager = '' }) => CONTROL_PLANE.test(manager));
  return compact<Use>([
    !ownedByControlPlane && { apiVersion, by: isManifest(object) ? 'its manifest' : 'the object itself', past: false },
    metadata.appliedAs && { apiVersion: metadata.appliedAs, by: 'the last kubectl apply', past: true },
    ...writes,
  ]);
}

function citeUses(object: KubeObject, uses: Use[]): Lapse['evidence'] {
  const cited = citeObject(object, Object.fromEntries(uses.map(({ by, apiVersion }) => [by, apiVersion])));
  return [{ ...cited, query: `${cited.query} --show-managed-fields` }];
}

/** Kinds that are not built in are asked for only where they are served. */
function objectsOf(world: World, { group, kind }: { group: string; kind: string }, namespace: string): KubeObject[] {
  const known =
    findBuiltIn({ group, kind }) ??
    world.read({ type: 'kinds' }).value?.find((each) => each.group === group && each.kind === kind);
  if (!known || (namespace && !known.namespaced)) return [];
  return world.read({ type: 'list', group, kind, namespace }).value ?? [];
}

function effectOf(minor: number, now: number | undefined): string {
  if (now === undefined) return `A cluster of 1.${minor} or later refuses it.`;
  return minor <= now
    ? 'Applying that manifest again fails, and so does a Helm upgrade of a release that holds it.'
    : 'After the upgrade the object stays, but whatever writes it in that version fails.';
}

function removedUse(object: KubeObject, now: number | undefined, target: number): Lapse[] {
  const due = usesOf(object).flatMap((use) => {
    const removal = removalOf(use.apiVersion, object.kind);
    return removal && removal.minor <= target ? [{ ...use, removal }] : [];
  });
  const removal = maxBy(due, (use) => use.removal.minor)?.removal;
  if (!removal) return [];
  const gone = removal.minor <= (now ?? 0);
  const trace = gone && due.every(({ past }) => past);
  const ref = refOf(object);
  return [
    {
      cause: 'removed-api',
      object: ref,
      severity: trace ? 'warning' : 'critical',
      title: `${describeRef(ref)} ${trace ? 'was written' : 'is written'} as ${describeRemoval(removal, now)}`,
      explanation: `That version of ${ref.kind} is used by ${listOf(due.map(({ by }) => by))}. ${effectOf(removal.minor, now)}`,
      evidence: citeUses(object, due),
      remedy: { summary: migrationOf(removal), commands: [] },
    },
  ];
}

export function removedApis(world: World, namespace: string, now: number | undefined, target: number): Lapse[] {
  // A file may hold an object under a group that no server has any more.
  const types = removals
    .filter(({ minor, kind }) => minor <= target && (world.partial || !UNLISTED.test(kind)))
    .flatMap(({ apiVersion, replacement, kind }) =>
      compact([replacement, apiVersion]).map((version) => ({ group: groupOf(version), kind })),
    );
  return uniqueBy(types, ({ group, kind }) => `${group}/${kind}`)
    .flatMap((type) =>
      UNLISTED.test(type.kind)
        ? (world.peek({ type: 'list', ...type, namespace }).value ?? []).filter(isManifest)
        : world.optional(() => objectsOf(world, type, namespace)),
    )
    .flatMap((object) => removedUse(object, now, target));
}

/** Reads leave no trace on an object. The API server counts them, though not by whom. */
export function requestedApis(world: World, now: number | undefined, target: number): Lapse[] {
  const query = { type: 'promql', expr: REQUESTED } as const;
  const read = world.peek(query);
  if (read.state === 'unknown' && read.obstacle === 'failed') world.optional(() => world.read(query));
  return (read.value ?? []).flatMap(({ labels: { group, version, resource, removed_release } }): Lapse[] => {
    const minor = minorOf(removed_release);
    if (minor === undefined || minor > target || minor <= (now ?? 0)) return [];
    const apiVersion = compact([group, version]).join('/');
    const excerpt = `${resource} in ${apiVersion}, removed in ${removed_release}`;
    return [
      {
        cause: 'removed-api-requested',
        object: controlPlane,
        part: `${apiVersion} ${resource}`,
        severity: 'warning',
        title: `A client asks for ${resource} in ${describeRemoval({ apiVersion, minor }, 0)}`,
        explanation: 'The API server has had such a request since it started. After the upgrade it fails.',
        evidence: [{ source: 'prometheus', query: REQUESTED, excerpt }],
        remedy: {
          summary: 'Find the client in the audit log, by the annotation k8s.io/removed-release, and upgrade it.',
          commands: [],
        },
      },
    ];
  });
}

function staleVersions(world: World, definition: Definition, namespace: string): Lapse[] {
  const { group = '', names, versions = [] } = definition.spec ?? {};
  const stale = versions.filter(({ served, deprecated }) => !served || deprecated);
  const current = versions.filter((each) => !stale.includes(each));
  const replacement = (current.find(({ storage }) => storage) ?? current.at(-1))?.name;
  // Listing every custom resource of a live cluster costs too much.
  if ((stale.length === 0 && !world.partial) || !replacement) return [];
  const versionOf = (use: Use): (typeof versions)[number] | undefined =>
    versions.find(({ name }) => use.apiVersion === `${group}/${name}`);
  return objectsOf(world, { group, kind: names?.kind ?? '' }, namespace).flatMap((object): Lapse[] => {
    // The version of a served object is the reader's choice. That of a manifest is its author's.
    const uses = usesOf(object).filter((use) => {
      const version = versionOf(use);
      if (!use.past && !isManifest(object)) return false;
      return version ? stale.includes(version) : groupOf(use.apiVersion) === group;
    });
    const first = uses.find((use) => !versionOf(use)?.served) ?? uses[0];
    if (!first) return [];
    const [ref, served] = [refOf(object), versionOf(first)?.served];
    return [
      {
        cause: 'deprecated-crd-version',
        object: ref,
        severity: served ? 'info' : 'warning',
        title: `${describeRef(ref)} ${first.past ? 'was' : 'is'} written as ${first.apiVersion}, which is ${served ? 'deprecated' : 'no longer served'}`,
        explanation: `That version of ${ref.kind} is used by ${listOf(uses.map(({ by }) => by))}. A manifest in it cannot be applied once its CustomResourceDefinition stops serving it.`,
        evidence: citeUses(object, uses),
        remedy: { summary: `Move the manifest or client to ${group}/${replacement}.`, commands: [] },
      },
    ];
  });
}

export function deprecatedCustomVersions(world: World, namespace: string): Lapse[] {
  return world.optional(() => {
    const definitions = objectsOf(world, { group: 'apiextensions.k8s.io', kind: 'CustomResourceDefinition' }, '');
    return (definitions as Definition[]).flatMap((each) => staleVersions(world, each, namespace));
  });
}
