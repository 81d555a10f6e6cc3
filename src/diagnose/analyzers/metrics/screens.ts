import { nameOf } from '../../../domain/objects.ts';
import type { Series } from '../../../domain/signals.ts';
import type { Workload } from '../../graph/workloads.ts';
import { promLabel, promLiteral } from '../../series.ts';
import type { World } from '../../world.ts';
import { screen } from './ask.ts';

/** `matchers` is the inside of a selector. `offset` follows the selectors of shares, and `by` starts their groupings. */
export function expressionsFor(matchers: string, { offset = '', by = '' } = {}) {
  const [byContainer, byClaim] = [`max by (${by}pod, container)`, `max by (${by}persistentvolumeclaim)`];
  const containers = `${matchers}, container!="", container!="POD"`;
  const requested = `kube_pod_container_resource_limits{${containers}, resource="memory"}`;
  const limit = `${byContainer} (${requested}) or ${byContainer} (container_spec_memory_limit_bytes{${containers}} > 0)`;
  const share = (grouping: string, part: string, whole: string): string =>
    `${grouping} (${part}{${matchers}}${offset} / (${whole}{${matchers}}${offset} > 0))`;
  return {
    memory: `${byContainer} (container_memory_rss{${containers}}${offset}) / (${limit})`,
    bytes: `1 - ${share(byClaim, 'kubelet_volume_stats_available_bytes', 'kubelet_volume_stats_capacity_bytes')}`,
    inodes: share(byClaim, 'kubelet_volume_stats_inodes_used', 'kubelet_volume_stats_inodes'),
    descriptors: share('max by (pod)', 'process_open_fds', 'process_max_fds'),
    up: `max_over_time(up{${matchers}, pod!=""}[1m])`,
  };
}

export function inNamespace(namespace: string): string {
  return `namespace=${promLabel(namespace)}`;
}

/** What is near a limit in a namespace, from one query. */
export function namespaceScreen(world: World, namespace: string) {
  return world.memo(`metrics in ${namespace}`, () => {
    const { memory, bytes, inodes, descriptors, up } = expressionsFor(inNamespace(namespace));
    return screen(world, {
      memory: `${memory} > 0.6`,
      bytes: `${bytes} > 0.85`,
      inodes: `${inodes} > 0.85`,
      descriptors: `${descriptors} > 0.9`,
      up: `${up} == 0`,
    });
  });
}

export function ofPods(series: readonly Series[] | undefined, { pods }: Workload): Series[] {
  if (!series) return [];
  const names = new Set(pods.map(nameOf));
  return series.filter(({ labels }) => names.has(labels.pod ?? ''));
}

const podSuffixes: Record<string, string> = {
  Deployment: '-[a-z0-9]{5,10}-[a-z0-9]{5}',
  StatefulSet: '-[0-9]+',
  Pod: '',
};

/** Matchers for the workload's pods, past and present. */
export function podsMatching({ ref }: Workload): string {
  const pattern = promLiteral(ref.name) + (podSuffixes[ref.kind] ?? '(-[0-9]+)?-[a-z0-9]{5}');
  return `${inNamespace(ref.namespace)}, pod=~${promLabel(pattern)}`;
}
