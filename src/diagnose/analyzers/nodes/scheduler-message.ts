export type Obstacle =
  'cordon' | 'taint' | 'selector' | 'ports' | 'resources' | 'claim' | 'volume' | 'spread' | 'pod-affinity' | 'other';

/** Why some of the nodes were refused. */
export interface Refusal {
  obstacle: Obstacle;
  nodes: number;
  text: string;
}

/** In the order of the scheduler's filters. A node is counted under the first one that it fails. */
const filters: [Obstacle, RegExp][] = [
  ['other', /^$/],
  ['cordon', /unschedulable/],
  ['taint', /taint/],
  ['selector', /Pod's node affinity|node selector|satisfy plugin\(s\) \[NodeAffinity/],
  ['ports', /free ports/],
  ['resources', /^Insufficient|^Too many pods/],
  [
    'volume',
    /volume (node affinity|zone|count)|PersistentVolume's node affinity|available persistent volumes|free storage|ReadWriteOncePod|available disk/,
  ],
  ['spread', /topology spread/],
  ['pod-affinity', /pod (anti-)?affinity|pods anti-affinity/],
  ['claim', /persistentvolumeclaim|PersistentVolumeClaim/],
];

/**
 * Reads "0/5 nodes are available: 2 Insufficient cpu, 3 node(s) had untolerated taint {a: b}. preemption: ...".
 * The refusal that came latest in the filters is first: those nodes were the nearest to fitting.
 */
export function parseRefusals(message: string): Refusal[] {
  const reasons = message
    .replace(/^.*?nodes are available: /, '')
    .replace(/\.? (preemption:|no new claims to deallocate).*$/s, '')
    .replace(/\.$/, '');
  const refusals = reasons.split(/, (?=\d+ )/).map((part) => {
    const [, nodes = '0', text = ''] = /^(?:(\d+) )?(.*)$/s.exec(part) ?? [];
    const order = Math.max(
      0,
      filters.findIndex(([, says]) => says.test(text)),
    );
    return { order, refusal: { obstacle: filters[order]?.[0] ?? 'other', nodes: Number(nodes), text } };
  });
  return refusals.sort((a, b) => b.order - a.order).map(({ refusal }) => refusal);
}
