import { compact, groupBy } from '../diagnose/collections.ts';
import { builtIn } from '../domain/kinds.ts';
import { describeRef, type KubeObject, type Objects, type PodSpec, type Ref, refOf } from '../domain/objects.ts';
import type { Read } from '../domain/reads.ts';
import type { Gap } from '../domain/report.ts';
import { compareText, count, listOf } from '../domain/text.ts';
import type { Sighting } from '../domain/tools.ts';
import type { Gate } from '../evidence/gate.ts';
import type { Inventory } from './question-inventory-words.ts';
import type { Reply } from './question-reply.ts';

/** One container, and the image that it is set to run. */
interface Use {
  object: Ref;
  container: string;
  image: string;
  /** Words on whether it really runs: " (scaled to 0)". */
  caveat: string;
}

const kinds = ['Deployment', 'StatefulSet', 'DaemonSet', 'CronJob', 'Pod'] as const;
const mostRows = 200;

function podSpecOf(object: KubeObject): PodSpec | undefined {
  if (object.kind === 'Pod') return (object as Objects['Pod']).spec;
  if (object.kind === 'CronJob') return (object as Objects['CronJob']).spec?.jobTemplate?.spec?.template?.spec;
  return (object as Objects['Deployment']).spec?.template?.spec;
}

function usesOf(object: KubeObject, caveat: string): Use[] {
  const { containers = [], initContainers = [] } = podSpecOf(object) ?? {};
  return [...containers, ...initContainers].flatMap(({ name = '', image }) =>
    image ? { object: refOf(object), container: name, image, caveat } : [],
  );
}

function isOf(pod: KubeObject, { kind, namespace, name }: Ref): boolean {
  const owner = pod.metadata?.ownerReferences?.[0];
  if (!owner || pod.metadata?.namespace !== namespace) return false;
  if (owner.kind === kind) return owner.name === name;
  const made = { Deployment: 'ReplicaSet', CronJob: 'Job' }[kind];
  return owner.kind === made && owner.name?.replace(/-[^-]+$/, '') === name;
}

/** What workloads are set to run, what their older pods still run, and the pods that no listed workload has. */
function allUses(objects: readonly KubeObject[]): Use[] {
  const isOver = (pod: KubeObject): boolean => /Succeeded|Failed/.test((pod as Objects['Pod']).status?.phase ?? '');
  const pods = objects.filter((each) => each.kind === 'Pod' && !isOver(each));
  const ownerOf = (pod: KubeObject): string => pod.metadata?.ownerReferences?.[0]?.name ?? '';
  const byOwner = groupBy(pods, ownerOf);
  const byStem = groupBy(pods, (pod) => ownerOf(pod).replace(/-[^-]+$/, ''));
  const told = new Set<KubeObject>();
  const set = objects
    .filter(({ kind }) => kind !== 'Pod')
    .flatMap((workload) => {
      const object = refOf(workload);
      const near = [...(byOwner.get(object.name) ?? []), ...(byStem.get(object.name) ?? [])];
      const own = near.filter((pod) => isOf(pod, object));
      for (const pod of own) told.add(pod);
      const wanted = usesOf(workload, (workload as Objects['Deployment']).spec?.replicas === 0 ? ' (scaled to 0)' : '');
      const others = own
        .flatMap((pod) => usesOf(pod, ''))
        .filter((use) => !wanted.some(({ image }) => image === use.image));
      const caveat = ' (in its pods, not its template)';
      return [...wanted, ...new Map(others.map((use) => [use.image, { ...use, object, caveat }])).values()];
    });
  return [...set, ...pods.filter((pod) => !told.has(pod)).flatMap((pod) => usesOf(pod, ''))];
}

function partsOf(image: string): { repository: string; tag: string } {
  const [, repository = '', tag = ''] = /^(.*?)(?::([^:/@]+))?(?:@.*)?$/.exec(image.toLowerCase()) ?? [];
  return { repository, tag: tag || (image.includes('@') ? '' : 'latest') };
}

/** 1.25 is 1.25.3 and v1.25-alpine, and not 1.250. */
function isVersion(tag: string, version: string): boolean {
  const bare = tag.replace(/^v(?=\d)/, '');
  return bare.startsWith(version) && !/^[a-z\d]/.test(bare.slice(version.length));
}

/** An image of that name, else any container of a workload of that name, else an image with that word in its name. */
function usesNamed(uses: readonly Use[], name: string, version: string | undefined): Use[] {
  const repository = ({ image }: Use): string => `/${partsOf(image).repository}`;
  const ofImage = uses.filter((use) => repository(use).endsWith(`/${name}`));
  const ofWorkload = uses.filter(({ object }) => [object.name, `${object.namespace}/${object.name}`].includes(name));
  const exact = [...new Set(version && ofImage.length > 0 ? ofImage : [...ofWorkload, ...ofImage])];
  return exact.length > 0
    ? exact
    : uses.filter((use) => `${repository(use).replace(/[/_]/g, '-')}-`.includes(`-${name}-`));
}

function inWords(uses: readonly Use[]): string {
  const images = [...groupBy(uses, ({ image, caveat }) => image + caveat)].sort(([a], [b]) => compareText(a, b));
  const users = (group: Use[]): string => listOf([...new Set(group.map(({ object }) => describeRef(object)))], 3);
  const said = images.slice(0, 6).map(([image, group]) => `${image} in ${users(group)}`);
  return [...said, ...(images.length > 6 ? [count(images.length - 6, 'more image')] : [])].join('; ');
}

function gapsIn(reads: readonly Read<unknown>[]): Pick<Reply, 'gaps' | 'failed'> {
  const unread = reads.filter((read) => read.state === 'unknown');
  const gaps = [...new Set(unread.map(({ reason }) => reason))].map(
    (reason): Gap => ({ source: 'kubernetes', reason }),
  );
  return { gaps, failed: unread.some(({ obstacle }) => obstacle === 'failed') };
}

function table(rows: readonly string[]): string {
  const more = rows.length - mostRows;
  return [...rows.toSorted(compareText).slice(0, mostRows), ...(more > 0 ? [`(${more} more)`] : [])].join('\n');
}

async function images(gate: Gate, asked: Inventory, given: string | undefined): Promise<Reply | undefined> {
  const spaces = asked.place
    ? await gate.read({ type: 'list', group: '', kind: 'Namespace', namespace: '' })
    : undefined;
  if (spaces?.value?.length && !spaces.value.some(({ metadata }) => metadata?.name === asked.place)) return undefined;
  const namespace = asked.place ?? given ?? '';
  const reads = await Promise.all(
    kinds.map((kind) => gate.read({ type: 'list', group: builtIn[kind].group, kind, namespace })),
  );
  if (reads.every(({ state }) => state === 'unknown')) return undefined;
  const uses = allUses(reads.flatMap(({ value = [] }) => value));
  const { name, version } = asked;
  const named = name === undefined ? uses : usesNamed(uses, name, version);
  // "Which clusters have problems?" has the shape of an inventory question, and names no software.
  if (named.length === 0 && !asked.sure) return undefined;
  const matching = named.filter(({ image }) => !version || isVersion(partsOf(image).tag, version));
  const unread = gapsIn(reads);
  const where = namespace ? ` in namespace ${namespace}` : '';
  const what = [name ?? 'an image', version].filter(Boolean).join(' ');
  const none = `${unread.gaps.length ? 'Nothing that could be read' : 'Nothing'}${where} runs ${what}.`;
  const rows = named.map(
    ({ object, container, image, caveat }) => `${describeRef(object)} ${container} ${image}${caveat}`,
  );
  const seen: Sighting = {
    source: 'kubernetes',
    query: `kubectl get deployments,statefulsets,daemonsets,cronjobs,pods ${namespace ? `-n ${namespace}` : '-A'} -o wide`,
    excerpt:
      table(rows) || `Of ${count(uses.length, 'container')}, none has that image or is in a workload of that name.`,
  };
  return {
    subject: `images${where}`,
    summary: matching.length
      ? `Runs ${inWords(matching)}.`
      : `${none}${named.length ? ` It has ${inWords(named)}.` : ''}`,
    seen: [seen],
    proven: matching.length > 0 || unread.gaps.length === 0,
    ...unread,
  };
}

async function kubernetes(gate: Gate): Promise<Reply | undefined> {
  const [server, nodes] = await Promise.all([
    gate.read({ type: 'version' }),
    gate.read({ type: 'list', group: '', kind: 'Node', namespace: '' }),
  ]);
  const kubelets = ((nodes.value ?? []) as Objects['Node'][]).flatMap(({ metadata, status }) =>
    status?.nodeInfo?.kubeletVersion ? { node: metadata?.name, version: status.nodeInfo.kubeletVersion } : [],
  );
  if (kubelets.length === 0 && !server.value) return undefined;
  const versions = [...groupBy(kubelets, ({ version }) => version).keys()].sort(compareText);
  const excerpt = table(kubelets.map(({ node, version }) => `Node ${node} kubelet ${version}`));
  return {
    subject: 'the Kubernetes version',
    summary: compact([
      server.value && `The API server runs Kubernetes ${server.value}.`,
      versions.some((version) => version !== server.value) && `The nodes run Kubernetes ${listOf(versions)}.`,
    ]).join(' '),
    seen: compact([
      server.value && { source: 'kubernetes', query: 'kubectl version', excerpt: `Server Version: ${server.value}` },
      excerpt && { source: 'kubernetes', query: 'kubectl get nodes', excerpt },
    ]),
    proven: true,
    ...gapsIn(gate.cluster.live ? [server, nodes] : [nodes]),
  };
}

/** Undefined when the cluster shows that the question is not about its inventory, or shows nothing. */
export function takeInventory(gate: Gate, asked: Inventory, namespace: string | undefined): Promise<Reply | undefined> {
  return asked.name === 'kubernetes' ? kubernetes(gate) : images(gate, asked, namespace);
}
