import {
  describeRef,
  type KubeObject,
  namespaceOf,
  type Objects,
  type Pod,
  type PodSpec,
  refOf,
} from '../../domain/objects.ts';
import type { Obstacle } from '../../domain/reads.ts';
import { listOf } from '../../domain/text.ts';
import type { ClusterReads } from '../locate/reads.ts';

/** One image or chart in one workload. */
export interface Use {
  cluster: string;
  /** Never a generated name, which would change from one look to the next. */
  workload: string;
  type: 'image' | 'chart';
  name: string;
  version: string;
  digest?: string | undefined;
  /** Whether it was seen running or deployed, and not only asked for. */
  running: boolean;
}

export interface Inventory {
  uses: Use[];
  /** In fixed words: an error's own text can differ each time, and can hold an address. */
  gaps: string[];
}

type Found = Omit<Use, 'cluster' | 'workload'>;

interface ArgoSource {
  chart?: string;
  repoURL?: string;
  targetRevision?: string;
}

interface Sourced {
  source?: ArgoSource;
  sources?: ArgoSource[];
  revision?: string;
  revisions?: string[];
}

/** `nginx`, `library/nginx` and `docker.io/library/nginx` are one repository. */
export function repositoryOf(name: string): string {
  return name
    .toLowerCase()
    .replace(/^oci:\/\//, '')
    .replace(/^(?:(?:index\.|registry-1\.)?docker\.io|registry\.hub\.docker\.com)\//, '')
    .replace(/^library\//, '');
}

function image(reference: string, running: boolean, pulled?: string): Found {
  const [tagged = '', digest] = reference.split('@');
  const colon = tagged.lastIndexOf(':');
  const hasTag = colon > tagged.lastIndexOf('/');
  const version = hasTag ? tagged.slice(colon + 1) : digest ? '' : 'latest';
  const name = repositoryOf(hasTag ? tagged.slice(0, colon) : tagged);
  return { type: 'image', name, version, digest: digest ?? pulled?.split('@')[1], running };
}

function chart(name: unknown, version: unknown, running: boolean): Found[] {
  if (typeof name !== 'string') return [];
  return [{ type: 'chart', name: name.split('/').at(-1) ?? '', version: String(version ?? '*'), running }];
}

function containersOf(spec: PodSpec | undefined): NonNullable<PodSpec['containers']> {
  return [...(spec?.initContainers ?? []), ...(spec?.containers ?? [])];
}

function inWorkload(object: KubeObject): Found[] {
  const { spec } = object as Objects['CronJob'];
  const template = (spec?.jobTemplate?.spec ?? (object as Objects['Deployment']).spec)?.template;
  const labels = object.metadata?.labels;
  const [, name, version] = /^(.+?)-(v?\d+\.\d.*)$/.exec(labels?.['helm.sh/chart'] ?? '') ?? [];
  return [
    ...containersOf(template?.spec).map((container) => image(container.image ?? '', false)),
    ...chart(name, version?.replace('_', '+'), (object as Objects['Deployment']).spec?.replicas !== 0),
  ];
}

/** A container that has never started runs nothing. */
function inPod({ spec, status }: Pod): Found[] {
  if (status?.phase === 'Succeeded' || status?.phase === 'Failed') return [];
  const statuses = [...(status?.initContainerStatuses ?? []), ...(status?.containerStatuses ?? [])];
  return containersOf(spec).map((container) => {
    const seen = statuses.find(({ name }) => name === container.name);
    const started = Boolean(seen?.state?.running ?? seen?.state?.terminated ?? seen?.lastState?.terminated);
    return image(container.image ?? '', started, seen?.imageID);
  });
}

function inApplication({ spec, status }: KubeObject): Found[] {
  function charts({ source, sources = [source ?? {}], revision, revisions }: Sourced, running: boolean): Found[] {
    return sources.flatMap(({ chart: name, repoURL, targetRevision }, at) => {
      const version = revisions?.[at] ?? revision ?? targetRevision;
      return chart(name ?? (repoURL?.startsWith('oci://') ? repoURL : undefined), version, running);
    });
  }
  const deployed = (status as { history?: Sourced[] } | undefined)?.history?.at(-1);
  return [...charts(spec ?? {}, false), ...charts(deployed ?? {}, true)];
}

function inHelmRelease({ spec, status }: KubeObject): Found[] {
  type Entry = { chartName?: string; chartVersion?: string; status?: string };
  const wanted = (spec as { chart?: { spec?: { chart?: string; version?: string } } } | undefined)?.chart?.spec;
  const history = (status as { history?: Entry[] } | undefined)?.history;
  const deployed = history?.find((entry) => entry.status === 'deployed');
  return [...chart(wanted?.chart, wanted?.version, false), ...chart(deployed?.chartName, deployed?.chartVersion, true)];
}

/** Pods that run to an end come and go, so they are left out. A CronJob is known by its template. */
function workloadOf(pod: Pod): string | undefined {
  const { ownerReferences, labels = {} } = pod.metadata ?? {};
  const owner = ownerReferences?.find(({ controller }) => controller) ?? ownerReferences?.[0];
  const namespace = namespaceOf(pod);
  if (owner?.kind === 'Job' || (pod.spec?.restartPolicy ?? 'Always') !== 'Always') return undefined;
  if (!owner) return `Pods without a controller in ${namespace}`;
  if (owner.kind === 'Node') return `Static pods in ${namespace}`;
  const { kind, name = '' } = owner;
  const hashes = { Deployment: labels['pod-template-hash'], Rollout: labels['rollouts-pod-template-hash'] };
  const [parent, hash] = Object.entries(hashes).find(([, each]) => each && name.endsWith(`-${each}`)) ?? [];
  if (kind === 'ReplicaSet' && hash) return `${parent} ${namespace}/${name.slice(0, -hash.length - 1)}`;
  return `${kind} ${namespace}/${name}`;
}

const kinds: [group: string, kind: string, find: (object: KubeObject) => Found[]][] = [
  ['apps', 'Deployment', inWorkload],
  ['apps', 'StatefulSet', inWorkload],
  ['apps', 'DaemonSet', inWorkload],
  ['batch', 'CronJob', inWorkload],
  ['', 'Pod', (object) => inPod(object as Pod)],
  ['argoproj.io', 'Application', inApplication],
  ['helm.toolkit.fluxcd.io', 'HelmRelease', inHelmRelease],
];

function gapOf(cluster: string, unread: ReadonlyMap<string, Obstacle>): string {
  const what = unread.size === kinds.length ? '' : `: ${listOf([...unread.keys()], kinds.length)}`;
  const forbidden = [...unread.values()].every((obstacle) => obstacle === 'forbidden');
  return `Cluster ${cluster} could not be read${what}${forbidden ? ' (not permitted)' : ''}.`;
}

/** Every image and chart in a cluster, from one list of each kind. */
export async function takeInventory(cluster: string, read: Pick<ClusterReads, 'list'>): Promise<Inventory> {
  const uses = new Map<string, Use>();
  const unread = new Map<string, Obstacle>();
  for (const [group, kind, find] of kinds) {
    const listed = await read.list({ group, kind });
    if (listed.state === 'unknown') unread.set(`${kind}s`, listed.obstacle);
    for (const object of listed.value ?? []) {
      const workload = kind === 'Pod' ? workloadOf(object as Pod) : describeRef({ ...refOf(object), kind });
      if (!workload) continue;
      for (const found of find(object)) uses.set(JSON.stringify([workload, found]), { cluster, workload, ...found });
    }
  }
  return { uses: [...uses.values()], gaps: unread.size > 0 ? [gapOf(cluster, unread)] : [] };
}
