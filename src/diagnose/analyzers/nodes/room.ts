import { describeRef, nameOf, type Pod, qualifiedName, type Ref, refKey } from '../../../domain/objects.ts';
import { formatQuantity, parseQuantity } from '../../../domain/quantity.ts';
import { duration, listOf } from '../../../domain/text.ts';
import { touching } from '../../changes/touches.ts';
import { citeEvents, citeObject } from '../../cite.ts';
import { compact, groupBy, maxBy } from '../../collections.ts';
import { lastSeen } from '../../events.ts';
import type { Fault, Lead } from '../../fault.ts';
import { type Node, podsOn } from '../../graph/nodes.ts';
import { ownerOf } from '../../graph/owners.ts';
import { requestOf } from '../../graph/resources.ts';
import { isActive } from '../../graph/workloads.ts';
import { kubectlOn } from '../../kubectl.ts';
import { earliest, HOUR, timeOf } from '../../time.ts';
import { podEvents } from './evictions.ts';
import type { Placement, Reading } from './placement.ts';

/** A workload's share of one resource on one node. */
interface Holder {
  owner: Ref;
  pods: Pod[];
  node: string;
  resource: string;
  amount: number;
}

/** The pod's requests against what the nodes have, and who holds the rest. */
export function lackOfRoom(placement: Placement): Reading {
  const { refusals, pod, open } = placement;
  const nodes = open.length ? open : placement.nodes;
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
  const crowded = facts.every(({ wanted, room }) => wanted <= room) ? facts[0] : undefined;
  const holders = crowded?.largest ? holdersOf(placement, crowded.largest, crowded.resource) : [];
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
    detail: compact([
      ...details,
      holders.length && `The most is held by ${listOf(holders.slice(0, 3).map(describeHolder))}.`,
    ]).join(' '),
    leads: preemption(placement) ?? (crowded && newcomer(placement, holders[0], crowded.wanted, crowded.room)),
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

function holdersOf({ world }: Placement, node: Node, resource: string): Holder[] {
  const residents = podsOn(world, nameOf(node)).filter((pod) => isActive(pod) && requestOf(pod.spec, resource) > 0);
  return [...groupBy(residents, (pod) => refKey(ownerOf(world, pod))).values()]
    .map((pods) => ({
      owner: ownerOf(world, pods[0] as Pod),
      pods,
      node: nameOf(node),
      resource,
      amount: pods.reduce((sum, pod) => sum + requestOf(pod.spec, resource), 0),
    }))
    .sort((a, b) => b.amount - a.amount);
}

function describeHolder({ owner, resource, amount, node }: Holder): string {
  return `${describeRef(owner)} (${formatQuantity(resource, amount)} on ${node})`;
}

/** Another workload that took most of the node lately, while this one asks for no more than it did. */
function newcomer(
  { pod, workload, world }: Placement,
  holder: Holder | undefined,
  wanted: number,
  room: number,
): Lead[] {
  if (!holder || refKey(holder.owner) === refKey(workload.ref)) return [];
  const { owner, pods, node, resource, amount } = holder;
  const arrived = earliest(pods.map(({ metadata }) => timeOf(metadata?.creationTimestamp))) ?? 0;
  const established = (timeOf(workload.object?.metadata?.creationTimestamp) ?? arrived) < arrived;
  const lately = (timeOf(pod.metadata?.creationTimestamp) ?? world.now) - arrived < 6 * HOUR;
  const raised = workload.pods.some(({ spec }) => requestOf(spec, resource) < wanted);
  if (!established || !lately || raised || amount < room / 2 || amount <= wanted) return [];
  const share = `${formatQuantity(resource, amount)} of the ${formatQuantity(resource, room)} ${resource} on ${node}`;
  const fault: Fault = {
    cause: 'capacity-taken',
    object: owner,
    severity: 'warning',
    confidence: 'medium',
    title: `${qualifiedName(owner)} crowds out other pods: it requests ${share}`,
    explanation: `Its pods arrived ${duration(world.now - arrived)} ago and reserve ${share}. ${describeRef(workload.ref)} was there first, and now finds no ${formatQuantity(resource, wanted)} free (Insufficient ${resource}).`,
    symptom: `holds most of the ${resource}`,
    since: arrived,
    evidence: pods.slice(0, 1).map((each) =>
      citeObject(each, {
        nodeName: node,
        [`requests ${resource}`]: formatQuantity(resource, requestOf(each.spec, resource)),
      }),
    ),
    remedy: { summary: 'Lower its requests or replicas, or add a node.', commands: [kubectlOn(owner, 'describe')] },
    touches: touching([/resources\.requests|replicas/, 2]),
  };
  return [{ link: `needs ${resource} that ${owner.name} holds`, fault }];
}

/** The workload whose higher priority pushed this one's pods out. */
function preemption({ pod, workload, world }: Placement): Lead[] | undefined {
  const event = maxBy(podEvents(workload, 'Preempted', world), lastSeen);
  if (!event || lastSeen(event) < (timeOf(pod.metadata?.creationTimestamp) ?? 0) - HOUR) return undefined;
  const [, who, node = ''] = /by (?:a )?(?:pod )?(\S*) ?on node (\S+)/.exec(event.message ?? '') ?? [];
  const residents = node ? podsOn(world, node) : [];
  const winner = residents.find(
    ({ metadata: { uid, namespace, name } = {} }) =>
      who === uid ||
      who === `${namespace}/${name}` ||
      (name === event.related?.name && namespace === event.related?.namespace),
  );
  const owner = winner && ownerOf(world, winner);
  if (!winner || !owner || refKey(owner) === refKey(workload.ref)) return undefined;
  const { priorityClassName, priority = 0 } = winner.spec ?? {};
  const requests = ['cpu', 'memory']
    .filter((each) => requestOf(winner.spec, each) > 0)
    .map((each) => `${formatQuantity(each, requestOf(winner.spec, each))} ${each}`);
  const fault: Fault = {
    cause: 'preemption',
    object: owner,
    severity: 'warning',
    confidence: 'high',
    title: `${qualifiedName(owner)} preempted other pods on ${node}: it has priority ${priorityClassName ?? priority}`,
    explanation: `Pod ${nameOf(winner)} has priority ${priority}${requests.length ? ` and requests ${listOf(requests)}` : ''}. To fit it, the scheduler removed pods of ${describeRef(workload.ref)} (priority ${pod.spec?.priority ?? 0}), which now find no room.`,
    symptom: 'preempts other pods',
    since: lastSeen(event),
    evidence: [...citeEvents(event), citeObject(winner, { priorityClassName, priority })],
    remedy: {
      summary: "Lower its priority or requests, raise its victims' priority, or add a node.",
      commands: [kubectlOn(owner, 'describe')],
    },
    touches: touching([/priorityClassName|resources\.requests|replicas/, 2]),
  };
  return [{ link: `was preempted by ${owner.name}`, fault }];
}
