import { nameOf, namespaceOf, type Pod } from '../../../domain/objects.ts';
import { parseQuantity } from '../../../domain/quantity.ts';
import { clip } from '../../../domain/text.ts';
import { touching } from '../../changes/touches.ts';
import { citeCondition, citeEvents } from '../../cite.ts';
import { compact } from '../../collections.ts';
import { conditionOf } from '../../conditions.ts';
import { eventsOf } from '../../events.ts';
import type { Fault, Lead } from '../../fault.ts';
import { requestOf } from '../../graph/resources.ts';
import type { Workload } from '../../graph/workloads.ts';
import { kubectl } from '../../kubectl.ts';
import { ageOf, MINUTE } from '../../time.ts';
import type { World } from '../../world.ts';
import { inPod } from '../pods/in-pod.ts';
import { blockedByClaims } from '../storage/pod-claims.ts';
import { closedNodes, tainted } from './closed-nodes.ts';
import { affinityUnmet, portTaken, unspreadable } from './neighbours.ts';
import { noSuchNode } from './node-selector.ts';
import { barriers, isEligible, matchesTerms, type Placement, type Reading } from './placement.ts';
import { lackOfRoom } from './room.ts';
import { type Obstacle, parseRefusals } from './scheduler-message.ts';
import { volumeOutOfReach, volumeTerms } from './volume-placement.ts';

const readers: Record<Obstacle, (placement: Placement) => Reading> = {
  cordon: tainted,
  taint: tainted,
  selector: noSuchNode,
  ports: portTaken,
  resources: lackOfRoom,
  volume: volumeOutOfReach,
  spread: unspreadable,
  'pod-affinity': affinityUnmet,
  claim: () => ({
    cause: 'pvc-unbound',
    problem: 'its volume claim is not bound',
    fix: 'Fix the PersistentVolumeClaim.',
    touches: touching([/volumes/, 2]),
  }),
  other: () => ({ cause: 'unschedulable', problem: 'no node fits', fix: "Act on the scheduler's message." }),
};

export function unschedulable(pod: Pod, workload: Workload, world: World): Fault[] {
  const condition = conditionOf(pod, 'PodScheduled');
  if (pod.spec?.nodeName || condition?.status === 'True' || condition?.reason === 'SchedulingGated') return [];
  if (!condition && pod.status?.phase !== 'Pending') return [];
  const events = world.optional(() => eventsOf(world, pod));
  const refusal = condition?.message ? undefined : events.find(({ reason }) => reason === 'FailedScheduling');
  if ((!condition && !refusal) || blockedByClaims(pod, workload, world).length) return [];
  const refusals = parseRefusals(condition?.message ?? refusal?.message ?? '');
  const nodes = world.list('Node').value ?? [];
  const eligible = nodes.filter((node) => isEligible(node, pod.spec));
  const open = eligible.filter((node) => barriers(node, pod.spec).length === 0);
  const placement = { pod, workload, world, refusals, nodes, eligible, open };
  const { fix, detail, evidence = [], leads = [], ...reading } = readers[obstacleOf(placement)](placement);
  const said = refusals.map(({ nodes: n, text }) => (n ? `${n} ${text}` : text)).join(', ');
  const scaler = events.find(({ reason = '' }) =>
    /^(TriggeredScaleUp|Nominated|NotTriggerScaleUp|FailedScaleUp)$/.test(reason),
  );
  const promised =
    /^(TriggeredScaleUp|Nominated)$/.test(scaler?.reason ?? '') || Boolean(pod.status?.nominatedNodeName);
  const underWay = promised && ageOf(pod.metadata?.creationTimestamp, world.now) < 10 * MINUTE;
  const fault = inPod(pod, workload, {
    ...reading,
    symptom: 'cannot be scheduled',
    explanation: compact([
      `No node can take the pod${said && ` (${clip(said, 300)})`}.`,
      detail,
      scaler && `The autoscaler says "${clip(scaler.message ?? '', 200)}".`,
    ]).join(' '),
    evidence: [...(condition ? [citeCondition(pod, condition)] : []), ...citeEvents(refusal, scaler), ...evidence],
    remedy: { summary: fix, commands: [kubectl(namespaceOf(pod), 'describe', 'pod', nameOf(pod))] },
    leads: leads.length ? leads : lostPlaces(placement),
  });
  if (!underWay) return [fault];
  return [
    {
      ...fault,
      cause: 'awaiting-capacity',
      severity: 'info',
      title: fault.title.replace('cannot be scheduled', 'is waiting for room that is on its way'),
      remedy: { summary: 'Nothing to do unless it stays this way.', commands: [] },
    },
  ];
}

/** The scheduler counts a tainted node under its taint alone, even if it is the only one that the pod's selector allows. */
function obstacleOf({ refusals, eligible, open }: Placement): Obstacle {
  const told = refusals[0]?.obstacle ?? 'other';
  return (told === 'selector' || told === 'other') && eligible.length > 0 && open.length === 0 ? 'taint' : told;
}

/** Closed nodes are to blame only if the pod would fit there. */
function lostPlaces(placement: Placement): Lead[] {
  const { pod, eligible, open, world, workload, refusals } = placement;
  if (
    eligible.length === open.length ||
    refusals.some(({ text }) => /missing required label|match pod affinity rules|ReadWriteOncePod/.test(text))
  )
    return [];
  const terms = volumeTerms(pod, world);
  const resources = ['cpu', 'memory', ...refusals.flatMap(({ text }) => /^Insufficient (\S+)/.exec(text)?.[1] ?? [])];
  // A pod that asks for more than its running siblings is its own trouble.
  const raised = workload.pods.some(({ spec }) =>
    resources.some((each) => requestOf(spec, each) < requestOf(pod.spec, each)),
  );
  if (raised && open.length > 0) return [];
  const exclusive = ['pod-affinity', 'ports'].includes(refusals[0]?.obstacle ?? '');
  const fitting = eligible.filter((node) => {
    const { allocatable } = node.status ?? {};
    const occupied = workload.pods.some(
      (each) => each.spec?.nodeName === nameOf(node) && !each.metadata?.deletionTimestamp,
    );
    return (
      !(exclusive && occupied) &&
      terms.every((each) => matchesTerms(node, each)) &&
      (!allocatable || resources.every((each) => requestOf(pod.spec, each) <= parseQuantity(allocatable[each])))
    );
  });
  return closedNodes(placement, fitting);
}
