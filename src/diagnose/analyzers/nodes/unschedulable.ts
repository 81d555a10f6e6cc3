import { nearest } from '../../../domain/near.ts';
import { nameOf, namespaceOf, type Objects, type Pod } from '../../../domain/objects.ts';
import { meets } from '../../../domain/selectors.ts';
import { clip, listOf } from '../../../domain/text.ts';
import { touching } from '../../changes/touches.ts';
import { citeCondition, citeObject } from '../../cite.ts';
import { compact, maxBy } from '../../collections.ts';
import { conditionOf } from '../../conditions.ts';
import type { Fault } from '../../fault.ts';
import { requestOf } from '../../graph/resources.ts';
import type { Workload } from '../../graph/workloads.ts';
import { kubectl } from '../../kubectl.ts';
import { formatQuantity, parseQuantity } from '../../quantity.ts';
import type { World } from '../../world.ts';
import { inPod, type PodFault } from '../pods/in-pod.ts';
import { type Obstacle, parseRefusals, type Refusal } from './scheduler-message.ts';

type Node = Objects['Node'];
type Reading = Pick<PodFault, 'cause' | 'problem' | 'touches'> & {
  fix: string;
  detail?: string;
  evidence?: Fault['evidence'];
};

const plain: Record<
  Exclude<Obstacle, 'resources' | 'selector'>,
  [cause: string, problem: string, fix: string, fields: RegExp]
> = {
  cordon: ['node-cordoned', 'the nodes are cordoned', 'Uncordon a node, or add one.', /^$/],
  taint: [
    'untolerated-taint',
    'the nodes have a taint that it does not tolerate',
    'Add the toleration, or remove the taint.',
    /tolerations/,
  ],
  ports: [
    'host-port-taken',
    'its host port is taken on every node',
    'Use another hostPort, or none.',
    /hostPort|hostNetwork|ports/,
  ],
  claim: ['pvc-unbound', 'its volume claim is not bound', 'Fix the PersistentVolumeClaim.', /volumes/],
  volume: [
    'volume-placement-conflict',
    'its volume cannot be used on any free node',
    'Add a node where the volume is, or move the data.',
    /volumes|nodeSelector|nodeAffinity/,
  ],
  spread: [
    'topology-spread-unsatisfiable',
    'its spread constraints cannot be met',
    'Add nodes in the missing domains, or use ScheduleAnyway.',
    /topologySpread/,
  ],
  'pod-affinity': [
    'pod-affinity-unsatisfiable',
    'its pod affinity rules cannot be met',
    'Add nodes, or make the rule a preference.',
    /podA(ntiA)?ffinity/,
  ],
  other: ['unschedulable', 'no node fits', "Act on the scheduler's message.", /^$/],
};

export function unschedulable(pod: Pod, workload: Workload, world: World): Fault[] {
  const condition = conditionOf(pod, 'PodScheduled');
  if (pod.spec?.nodeName || condition?.status !== 'False' || condition.reason === 'SchedulingGated') return [];
  const refusals = parseRefusals(condition.message ?? '');
  const nodes = world.list('Node').value ?? [];
  const { fix, detail = '', evidence = [], ...reading } = read(refusals, pod, nodes);
  const said = refusals.map(({ nodes: n, text }) => (n ? `${n} ${text}` : text)).join(', ');
  return [
    inPod(pod, workload, {
      ...reading,
      symptom: 'cannot be scheduled',
      explanation: `No node can take the pod (${clip(said, 300)}).${detail && ` ${detail}`}`,
      evidence: [citeCondition(pod, condition), ...evidence],
      remedy: { summary: fix, commands: [kubectl(namespaceOf(pod), 'describe', 'pod', nameOf(pod))] },
    }),
  ];
}

function read(refusals: Refusal[], pod: Pod, nodes: Node[]): Reading {
  const obstacle = refusals[0]?.obstacle ?? 'other';
  if (obstacle === 'resources') return lackOfRoom(refusals, pod, nodes);
  if (obstacle === 'selector') return noSuchNode(pod, nodes);
  const [cause, problem, fix, fields] = plain[obstacle];
  return { cause, problem, fix, touches: touching([fields, 2]) };
}

function lackOfRoom(refusals: Refusal[], pod: Pod, nodes: Node[]): Reading {
  const short = refusals
    .filter(({ obstacle }) => obstacle === 'resources')
    .map(({ text }) => /^Insufficient (\S+)/.exec(text)?.[1] ?? 'pods');
  const facts = short
    .filter((resource) => resource !== 'pods')
    .map((resource) => {
      const largest = maxBy(nodes, (node) => parseQuantity(node.status?.allocatable?.[resource]));
      return {
        resource,
        wanted: requestOf(pod.spec, resource),
        largest,
        room: parseQuantity(largest?.status?.allocatable?.[resource]),
      };
    });
  const details = facts.map(({ resource, wanted, largest, room }) => {
    const asked = `It requests ${formatQuantity(resource, wanted)} ${resource}`;
    if (!largest) return `${asked}.`;
    if (room === 0) return `${asked}, which no node offers.`;
    const size = formatQuantity(resource, room);
    return wanted > room
      ? `${asked}; the largest node has ${size} in all.`
      : `${asked}; nodes have up to ${size}, but other pods' requests have taken it.`;
  });
  const wanted = listOf(facts.map((fact) => `${formatQuantity(fact.resource, fact.wanted)} ${fact.resource}`));
  return {
    cause: 'insufficient-resources',
    problem: wanted ? `no node has ${wanted} free` : 'every node runs its maximum number of pods',
    detail: details.join(' '),
    evidence: compact(
      facts.map(
        ({ resource, largest }) =>
          largest && citeObject(largest, { [`allocatable ${resource}`]: largest.status?.allocatable?.[resource] ?? 0 }),
      ),
    ),
    fix: 'Lower the requests, or add a node with room.',
    touches: ({ path, to }) =>
      short.some((resource) => `${path} ${to}`.includes(resource)) && /resources|ontainers\[[^\]]+\]$/.test(path)
        ? 2
        : 0,
  };
}

function noSuchNode(pod: Pod, nodes: Node[]): Reading {
  const terms =
    pod.spec?.affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms ?? [];
  const required = [
    ...Object.entries(pod.spec?.nodeSelector ?? {}).map(([key, value]) => ({
      key,
      operator: 'In',
      values: [value ?? ''],
    })),
    ...terms.flatMap((term) => term.matchExpressions ?? []),
  ];
  const labels = nodes.map((node) => node.metadata?.labels ?? {});
  const unmet = required.filter((requirement) => !labels.some((set) => meets(set, requirement)));
  const wanted = (unmet.length ? unmet : required).map(({ key, operator, values = [] }) =>
    operator === 'In' ? `${key}=${values.join('|')}` : `${key} ${operator} ${values.join('|')}`.trim(),
  );
  const existing = unmet.flatMap(({ key = '' }) => {
    const near = labels.some((set) => key in set) ? key : nearest(key, labels.flatMap(Object.keys));
    return [...new Set(labels.flatMap((set) => (near && near in set ? [`${near}=${set[near]}`] : [])))];
  });
  return {
    cause: 'node-selector-mismatch',
    problem: `no node it may use has ${listOf(wanted) || 'the labels it requires'}`,
    detail: existing.length ? `Nodes have ${listOf(existing)}.` : undefined,
    evidence: [
      citeObject(pod, {
        nodeSelector: pod.spec?.nodeSelector,
        'required node affinity': terms.length ? terms : undefined,
      }),
    ],
    fix: 'Correct the node selector or affinity, or label a node.',
    touches: touching([/nodeSelector|nodeAffinity\.required/, 2]),
  };
}
