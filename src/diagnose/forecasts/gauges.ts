import { refTo } from '../../domain/kinds.ts';
import { qualifiedName, type Ref, refOf } from '../../domain/objects.ts';
import { leakFix, touchingMemory } from '../analyzers/metrics/memory.ts';
import { isOf } from '../analyzers/metrics/nodes.ts';
import { expressionsFor } from '../analyzers/metrics/screens.ts';
import { volumeRemedy } from '../analyzers/metrics/volumes.ts';
import type { Fault } from '../fault.ts';
import { containersOf } from '../graph/containers.ts';
import { isActive, workloadOf } from '../graph/workloads.ts';
import { kubectlOn } from '../kubectl.ts';
import { DAY } from '../time.ts';
import type { World } from '../world.ts';

type Labels = Record<string, string>;

/** What a series measures, and how to tell of it. */
export interface Holder extends Pick<Fault, 'cause' | 'object' | 'part' | 'remedy' | 'site' | 'touches'> {
  /** How the title starts: "Volume shop/data". */
  name: string;
  /** As a predicate: "will be full". */
  fate: string;
  /** What it has a share of: "10Gi", "inodes". */
  whole: string;
  effect: string;
}

/** A share of a limit, from 0 to 1, that Prometheus knows for many objects. */
export interface Gauge {
  horizon: number;
  /** It belongs to no namespace. */
  ofNodes?: boolean;
  /** Causes that, on the same object, already tell of it. */
  toldBy: readonly string[];
  /** `matchers` is the inside of a selector, and `offset` follows each selector. */
  share(matchers: string, offset: string): string;
  /** Undefined for what is not in this cluster, or cannot run out. */
  holderOf(labels: Labels, world: World): Holder | undefined;
}

const WEEK = 7 * DAY;
const noInodes = 'Each file takes an inode, so no new file can be made at 100%, however much space is free.';

function claims(what: 'bytes' | 'inodes'): Gauge {
  return {
    horizon: WEEK,
    toldBy: ['volume-full'],
    share: (matchers, offset) => expressionsFor(matchers, { offset, by: 'namespace, ' })[what],
    holderOf({ namespace = '', persistentvolumeclaim = '' }, world) {
      const claim = world.get('PersistentVolumeClaim', namespace, persistentvolumeclaim).value;
      if (!claim || claim.spec?.accessModes?.every((mode) => mode === 'ReadOnlyMany')) return undefined;
      const object = refOf(claim);
      return {
        cause: 'volume-filling',
        object,
        name: `Volume ${qualifiedName(object)}`,
        remedy: volumeRemedy(object, what),
        ...wordsFor(what, claim.status?.capacity?.storage ?? 'space', 'Writes fail once it is full.'),
      };
    },
  };
}

function wordsFor(what: 'bytes' | 'inodes', size: string, effect: string): Pick<Holder, 'fate' | 'whole' | 'effect'> {
  return what === 'bytes'
    ? { fate: 'will be full', whole: size, effect }
    : { fate: 'will run out of inodes', whole: 'inodes', effect: noInodes };
}

/** The volumes of pods are mounted on the node too, and are forecast as claims. */
const ownDisks = 'fstype=~"ext.|xfs|btrfs|zfs", mountpoint!~".*/(kubelet/(pods|plugins)|containerd|docker)/.+"';

function disks(what: 'bytes' | 'inodes'): Gauge {
  const [free, size] = what === 'bytes' ? ['avail_bytes', 'size_bytes'] : ['files_free', 'files'];
  return {
    horizon: WEEK,
    ofNodes: true,
    toldBy: ['node-disk-pressure'],
    share(matchers, offset) {
      const of = (metric: string): string => `node_filesystem_${metric}{${ownDisks}, ${matchers}}${offset}`;
      return `1 - min by (instance, node, kubernetes_node, device) (${of(free)} / (${of(size)} > 0))`;
    },
    holderOf(labels, world) {
      const node = world.list('Node').value?.find((each) => isOf(each, { labels }));
      if (!node) return undefined;
      const object = refOf(node);
      return {
        cause: 'node-disk-filling',
        object,
        part: labels.device,
        name: `Disk ${labels.device ?? ''} of Node ${object.name}`,
        remedy: { summary: 'Find what grows on the disk, or enlarge it.', commands: [kubectlOn(object, 'describe')] },
        ...wordsFor(what, 'space', 'If the kubelet uses this disk, it evicts pods sooner: by default at 90%.'),
      };
    },
  };
}

const memory: Gauge = {
  horizon: 3 * DAY,
  toldBy: ['oom-killed'],
  share: (matchers, offset) => expressionsFor(matchers, { offset, by: 'namespace, ' }).memory,
  holderOf({ namespace = '', pod: podName = '', container: name }, world) {
    const pod = world.get('Pod', namespace, podName).value;
    const limit = pod && containersOf(pod).find((each) => each.name === name)?.spec.resources?.limits?.memory;
    if (!pod || !name || !limit || !isActive(pod)) return undefined;
    const workload = workloadOf(world, pod);
    if (workload.batch) return undefined;
    return {
      cause: 'memory-leak',
      object: workload.ref,
      part: name,
      site: { workload, pod, container: name },
      touches: touchingMemory(name),
      name: `${qualifiedName(workload.ref)}: container ${name}`,
      fate: 'will reach its memory limit',
      whole: `${limit}`,
      effect: 'It has not levelled off: probably a leak. At the limit it is OOMKilled.',
      remedy: { summary: leakFix, commands: [] },
    };
  },
};

export function quotaHolder(object: Ref, resource: string, hard: string): Holder {
  return {
    cause: 'quota-filling',
    object,
    part: resource,
    name: `ResourceQuota ${qualifiedName(object)}`,
    fate: `will run out of ${resource}`,
    whole: hard,
    effect: 'Once it is used up, whatever asks for more is refused.',
    remedy: {
      summary: `Raise ${resource} in the quota, or free some of it.`,
      commands: [kubectlOn(object, 'describe')],
    },
  };
}

export const quotas: Gauge = {
  horizon: WEEK,
  toldBy: ['quota-exceeded'],
  share(matchers, offset) {
    const of = (type: string): string =>
      `max by (namespace, resourcequota, resource) (kube_resourcequota{${matchers}, type="${type}"}${offset})`;
    return `${of('used')} / (${of('hard')} > 0)`;
  },
  holderOf({ namespace = '', resourcequota = '', resource = '' }, world) {
    const hard = world.get('ResourceQuota', namespace, resourcequota).value?.spec?.hard?.[resource];
    return hard ? quotaHolder(refTo('ResourceQuota', namespace, resourcequota), resource, `${hard}`) : undefined;
  },
};

export const gauges = [claims('bytes'), claims('inodes'), disks('bytes'), disks('inodes'), memory, quotas];
