import { nameOf, type Pod, refKey, refOf } from '../../../domain/objects.ts';
import { clip, count, duration, listOf, sentence } from '../../../domain/text.ts';
import { citeCondition, citeObject } from '../../cite.ts';
import { compact, uniqueBy } from '../../collections.ts';
import { type Condition, conditionOf } from '../../conditions.ts';
import type { Fault, Lead } from '../../fault.ts';
import { type Node, podsOn } from '../../graph/nodes.ts';
import { controllerOf, ownerOf } from '../../graph/owners.ts';
import { isActive, isReady } from '../../graph/workloads.ts';
import { kubectl, kubectlOn } from '../../kubectl.ts';
import { ageOf, MINUTE, timeOf } from '../../time.ts';
import type { World } from '../../world.ts';

export interface Ailment {
  cause: string;
  state: string;
  fix: string;
  /** What a pod that suffers from it says. */
  echo: RegExp;
  /** Whether it alone keeps pods from being ready. */
  disabling?: boolean;
}

const lost: Ailment = {
  cause: 'node-lost',
  state: 'is lost',
  fix: 'Check the machine, its network and its kubelet. If it is gone for good, delete the Node so that its pods and volumes move.',
  echo: /^$/,
  disabling: true,
};

const notReady: Ailment = {
  cause: 'node-not-ready',
  state: 'is not ready',
  fix: "Fix what the kubelet's message names, or drain and replace the node.",
  echo: /runtime|rpc error|deadline exceeded|network/i,
  disabling: true,
};

const problem: Ailment = {
  cause: 'node-problem',
  state: 'has a system fault',
  fix: 'Drain the node, then repair or replace it.',
  echo: /read-only file system|input\/output error|rpc error|deadline exceeded/i,
  disabling: true,
};

export const pressures: Record<string, Ailment> = {
  DiskPressure: {
    cause: 'node-disk-pressure',
    state: 'is short of disk',
    fix: "Free or enlarge the node's disk, and give the pods that fill it an ephemeral-storage limit.",
    echo: /no space left|ENOSPC/i,
  },
  MemoryPressure: {
    cause: 'node-memory-pressure',
    state: 'is short of memory',
    fix: 'Make the memory requests of its pods match what they use, or add capacity.',
    echo: /cannot allocate memory/i,
  },
  PIDPressure: {
    cause: 'node-pid-pressure',
    state: 'is short of process ids',
    fix: "Find the pod that leaks processes, and set the kubelet's podPidsLimit.",
    echo: /fork|resource temporarily unavailable|new (native )?thread/i,
  },
};

const noNetwork: Ailment = {
  cause: 'node-network-unavailable',
  state: 'has no pod network',
  fix: 'Repair the network plugin or the routes of this node.',
  echo: /timed? ?out|no route to host|unreachable|network/i,
  disabling: true,
};

/** The conditions of node-problem-detector and its like that are known to be bad when True. Any other may mean anything. */
const knownProblems =
  /^(KernelDeadlock|Read[oO]nlyFile[sS]ystem|Frequent(Kubelet|Docker|Containerd)Restart|FrequentUnregisterNetDevice|CorruptDockerOverlay2|(ContainerRuntime|Kubelet)(Unhealthy|Problem)|FilesystemCorruptionProblem|XfsShutdown|CperHardwareErrorFatal)$/;

function ailmentOf({ type = '', status }: Condition): Ailment | undefined {
  if (type === 'Ready') return status === 'Unknown' ? lost : status === 'False' ? notReady : undefined;
  if (status !== 'True') return undefined;
  if (type === 'NetworkUnavailable') return noNetwork;
  return knownProblems.test(type) ? problem : Object.hasOwn(pressures, type) ? pressures[type] : undefined;
}

/** What is wrong with the node, the gravest first. */
export function ailmentsOf(node: Node | undefined): (Ailment & { condition: Condition })[] {
  const order = [lost, notReady, problem, noNetwork, ...Object.values(pressures)].map(({ cause }) => cause);
  return (node?.status?.conditions ?? [])
    .flatMap((condition) => compact<Ailment>([ailmentOf(condition)]).map((ailment) => ({ ...ailment, condition })))
    .sort((a, b) => order.indexOf(a.cause) - order.indexOf(b.cause));
}

/** One fault for a sick node, however many of its conditions are bad. */
export function nodeHealth(node: Node, world: World): Fault[] {
  const [worst, ...others] = ailmentsOf(node);
  if (!worst) return [];
  const { cause, state, fix, condition } = worst;
  const name = nameOf(node);
  const pods = podsOn(world, name);
  const down = condition.type === 'Ready';
  const hurt = pods.filter((pod) => (down ? isActive(pod) : pod.status?.reason === 'Evicted'));
  const expected = down || cause === noNetwork.cause ? routineAbsence(node, pods, world) : undefined;
  const lease = cause === lost.cause && world.optional(() => world.get('Lease', 'kube-node-lease', name).value);
  const renewed = lease ? lease.spec?.renewTime : undefined;
  const age = ageOf(condition.lastTransitionTime, world.now);
  const said = clip(condition.message ?? condition.reason ?? '', 300);
  const label = `${condition.type}=${condition.status}`;
  return [
    {
      cause,
      object: refOf(node),
      severity: expected ? 'info' : down && hurt.length > 0 ? 'critical' : 'warning',
      confidence: 'high',
      title: `Node ${name} ${state}: ${down && said ? clip(said, 120) : label}`,
      explanation: compact([
        sentence(
          `It has been ${down ? `NotReady (${label})` : label}${age ? ` for ${duration(age)}` : ''}${said && `: ${said}`}`,
        ),
        renewed && `Its kubelet last renewed its lease ${duration(ageOf(renewed, world.now))} ago.`,
        others.length && `It also reports ${listOf(others.map((other) => other.condition.type ?? ''))}.`,
        hurt.length &&
          (down
            ? `It holds ${count(hurt.length, 'pod')}, whose status may be stale.`
            : `It has evicted ${count(hurt.length, 'pod')}. The kubelet says "${clip(hurt[0]?.status?.message ?? '', 300)}".`),
        expected,
      ]).join(' '),
      symptom: state,
      since: timeOf(condition.lastTransitionTime),
      evidence: [
        ...[worst, ...others].map((each) => citeCondition(node, each.condition)),
        ...(lease ? [citeObject(lease, { renewTime: renewed }, renewed)] : []),
      ],
      remedy: {
        summary: expected ? 'Nothing to do unless it stays this way.' : fix,
        commands: [
          kubectlOn(refOf(node), 'describe'),
          kubectl('', 'get', 'pods', '-A', '--field-selector', `spec.nodeName=${name}`),
        ],
      },
      victims: uniqueBy(
        hurt.map((pod) => ownerOf(world, pod)),
        refKey,
      ).map((object) => ({ object, symptom: down ? `has a pod on ${name}` : `had a pod evicted from ${name}` })),
      leads: cause === noNetwork.cause || /cni|network plugin/i.test(said) ? networkAgents(world, name) : [],
    },
  ];
}

function routineAbsence(node: Node, pods: Pod[], world: World): string | undefined {
  if (pods.some((pod) => controllerOf(pod)?.kind !== 'DaemonSet' && pod.status?.phase === 'Running')) return undefined;
  const age = ageOf(node.metadata?.creationTimestamp, world.now);
  if (age > 0 && age < 5 * MINUTE && conditionOf(node, 'Ready')?.status !== 'Unknown') return 'It is still joining.';
  const retired = node.spec?.taints?.some(({ key = '' }) => /ToBeDeletedBy|karpenter\.sh\/disrupt/.test(key));
  const drained =
    node.spec?.unschedulable && ageOf(conditionOf(node, 'Ready')?.lastTransitionTime, world.now) < 30 * MINUTE;
  return retired || drained ? 'It was drained first, so this looks planned.' : undefined;
}

/** Leads to the network plugin, when its pod on this node is not ready. */
export function networkAgents(world: World, node: string): Lead[] {
  return podsOn(world, node)
    .filter((pod) => isActive(pod) && !isReady(pod) && controllerOf(pod)?.kind === 'DaemonSet')
    .filter((pod) =>
      /cni|calico|cilium|flannel|canal|weave|aws-node|antrea|ovn|kube-router|kindnet|multus/.test(nameOf(pod)),
    )
    .map((pod) => ({
      link: `gets its pod network from ${nameOf(pod)}`,
      to: ownerOf(world, pod),
      accepts: ({ confidence, cause }) => confidence !== 'low' && !/stranded|sandbox/.test(cause),
    }));
}
