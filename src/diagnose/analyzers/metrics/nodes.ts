import { type KubeObject, nameOf, type Objects, refOf } from '../../../domain/objects.ts';
import type { Series } from '../../../domain/signals.ts';
import { maxBy } from '../../collections.ts';
import type { Fault } from '../../fault.ts';
import { citeSeries, formatPercent, latest } from '../../series.ts';
import type { World } from '../../world.ts';
import { screen, toldOf } from './ask.ts';
import { gpuExpressions, gpuFaults, usesGpu, withGpuReadings } from './gpu.ts';

const tables = {
  conntrack: {
    expr: 'node_nf_conntrack_entries / (node_nf_conntrack_entries_limit > 0) > 0.9',
    cause: 'conntrack-exhausted',
    name: 'connection tracking table',
    effect: 'When it is full the kernel drops new connections, which pods see as timeouts and failed DNS lookups.',
    fix: 'Find what opens so many connections, or raise net.netfilter.nf_conntrack_max.',
    felt: /time[ds]? ?out|deadline exceeded|name resolution|EAI_AGAIN/i,
  },
  files: {
    expr: 'node_filefd_allocated / (node_filefd_maximum > 0) > 0.9',
    cause: 'descriptors-exhausted',
    name: 'table of open files',
    effect: 'When it is full, no process on the node can open a file or a connection.',
    fix: 'Find the process that holds so many, or raise fs.file-max.',
    felt: /too many open files|ENFILE/i,
  },
};

function nodeScreen(world: World) {
  return world.memo('metrics of nodes', () =>
    screen(world, { conntrack: tables.conntrack.expr, files: tables.files.expr, ...gpuExpressions }),
  );
}

/** Exporters name their node in one of several labels, or only by its address. */
export function isOf(node: Objects['Node'], { labels }: Pick<Series, 'labels'>): boolean {
  const names = [nameOf(node), ...(node.status?.addresses ?? []).map(({ address }) => address)];
  const host = labels.instance?.replace(/:\d+$/, '').replace(/^\[|\]$/g, '');
  return [labels.node, labels.kubernetes_node, labels.Hostname, labels.hostname, host].some(
    (name) => name && names.includes(name),
  );
}

export function nodeMetrics(object: KubeObject, world: World): Fault[] {
  const found = nodeScreen(world);
  const on = (check: keyof typeof found): Series[] =>
    found[check]?.filter((series) => isOf(object as Objects['Node'], series)) ?? [];
  const full = (['conntrack', 'files'] as const).flatMap((check): Fault[] => {
    const series = maxBy(on(check), latest);
    if (!series) return [];
    const { expr, cause, name, effect, fix } = tables[check];
    const symptom = `has its ${name} ${formatPercent(latest(series))} full`;
    return [
      {
        cause,
        object: refOf(object),
        severity: latest(series) >= 0.99 ? 'critical' : 'warning',
        confidence: 'high',
        title: `Node ${nameOf(object)} ${symptom}`,
        explanation: effect,
        symptom,
        evidence: [citeSeries(expr, [series], formatPercent)],
        remedy: { summary: fix, commands: [] },
      },
    ];
  });
  return [...full, ...gpuFaults(refOf(object), on)];
}

/** Leads from a pod to its node, where the node's metrics show what the pod complains of. */
export function explainByNode(fault: Fault, world: World): Fault {
  const pod = fault.site?.pod;
  if (!pod?.spec?.nodeName || fault.severity === 'info') return fault;
  const told = toldOf(fault);
  const gpu = usesGpu(pod) && /cuda|nccl|nvml|gpu|xid|\becc\b/i.test(told);
  const felt = Object.values(tables).flatMap(({ felt, cause }) => (felt.test(told) ? cause : []));
  if (!gpu && felt.length === 0) return fault;
  const name = pod.spec.nodeName;
  const node = Object.keys(nodeScreen(world)).length
    ? world.optional(() => world.get('Node', '', name).value)
    : undefined;
  const leads = (node ? nodeMetrics(node, world) : [])
    .filter(({ cause, severity }) =>
      cause === 'gpu-fault' ? gpu && !/out of memory/i.test(told) : felt.includes(cause) && severity === 'critical',
    )
    .map((cause) => ({ link: `runs on node ${name}`, fault: cause }));
  if (leads.length) return { ...fault, leads: [...(fault.leads ?? []), ...leads] };
  return gpu ? withGpuReadings(fault, pod, world) : fault;
}
