import { refTo } from '../../../domain/kinds.ts';
import { type KubeEvent, type Pod, refOf } from '../../../domain/objects.ts';
import { clip, sentence } from '../../../domain/text.ts';
import { touching } from '../../changes/touches.ts';
import { citeEvents } from '../../cite.ts';
import { isTrue } from '../../conditions.ts';
import { eventsOf, firstSeen, timesSeen } from '../../events.ts';
import type { Fault } from '../../fault.ts';
import { containersOf } from '../../graph/containers.ts';
import { peekNode } from '../../graph/nodes.ts';
import type { Workload } from '../../graph/workloads.ts';
import { kubectlOn } from '../../kubectl.ts';
import { ageOf, SECOND } from '../../time.ts';
import type { World } from '../../world.ts';
import { inPod } from '../pods/in-pod.ts';
import { ailmentsOf, networkAgents } from './node-health.ts';
import { toNode } from './stranded.ts';

/** It has a node, and has got no further than its volumes and its sandbox. */
export function isBeingSetUp(pod: Pod): boolean {
  return (
    Boolean(pod.spec?.nodeName) &&
    pod.status?.phase === 'Pending' &&
    !isTrue(pod, 'PodReadyToStartContainers') &&
    containersOf(pod).every(
      ({ status: { state } }) => !state || /^(ContainerCreating|PodInitializing)$/.test(state.waiting?.reason ?? ''),
    )
  );
}

/** The kubelet cannot create the pod's sandbox: its network, or its runtime. */
export function sandbox(pod: Pod, workload: Workload, world: World): Fault[] {
  if (!isBeingSetUp(pod)) return [];
  const events = eventsOf(world, pod, 'FailedCreatePodSandBox', 'NetworkNotReady');
  const [event] = events;
  const repeated = events.length > 1 || (event && timesSeen(event) > 1);
  if (!event || (!repeated && ageOf(pod.metadata?.creationTimestamp, world.now) < 30 * SECOND)) return [];
  const said = clip((event.message ?? '').replace(/^.*?desc = /, '').replace(/ "[0-9a-f]{32,}"/g, ''), 400);
  const handler = /no runtime for "([^"]+)"|RuntimeHandler "([^"]+)"|runtime handler (\S+)/
    .exec(said)
    ?.slice(1)
    .join('');
  const ofNetwork = /network|cni|\bIP/i.test(said) && !/network-?attachment|sysctl|hostport|sandbox image/i.test(said);
  const fault = inPod(pod, workload, {
    cause: handler ? 'runtime-handler-missing' : 'sandbox-failed',
    symptom: 'cannot start',
    problem: handler
      ? `RuntimeClass ${pod.spec?.runtimeClassName ?? handler} needs handler ${handler}, which node ${pod.spec?.nodeName} lacks`
      : `its sandbox cannot be created: ${clip(said.split(': ').slice(-2).join(': '), 120)}`,
    explanation: `The kubelet on ${pod.spec?.nodeName} cannot create the pod's sandbox: ${sentence(said)}`,
    evidence: citeEvents(event),
    remedy: {
      summary: handler
        ? 'Use another runtimeClassName, or install the handler and keep the class to nodes that have it.'
        : "Correct what the runtime's message names.",
      commands: [kubectlOn(refOf(pod), 'describe')],
    },
    touches: touching([/runtimeClassName|sysctls|hostUsers|cni\.cncf|hostPort|seccomp/, 2]),
  });
  if (handler || !ofNetwork) return [fault];
  const node = pod.spec?.nodeName ?? '';
  const link = `needs a pod network on ${node}`;
  const sick = ailmentsOf(peekNode(world, node).value)[0]?.disabling;
  return [{ ...fault, leads: [sick ? toNode(node, link) : { link, fault: networkFault(node, said, event, world) }] }];
}

function networkFault(node: string, said: string, event: KubeEvent, world: World): Fault {
  const exhausted =
    /no IP addresses available|failed to assign an IP|range is full|no (more |available |free )+(IP|address)|InsufficientFreeAddresses|exhausted/i.test(
      said,
    );
  const object = refTo('Node', '', node);
  return {
    cause: exhausted ? 'pod-ips-exhausted' : 'cni-failing',
    object,
    severity: 'warning',
    confidence: 'high',
    title: `Node ${node} ${exhausted ? 'has no IP address left for new pods' : 'cannot set up pod networks: its CNI plugin fails'}`,
    explanation: `New pods there stay in ContainerCreating: ${sentence(said)}`,
    symptom: 'cannot give pods a network',
    since: firstSeen(event),
    evidence: citeEvents(event),
    remedy: {
      summary: exhausted
        ? 'Enlarge the pod range or subnet, free leaked addresses, or move pods to other nodes.'
        : 'Repair the network plugin on this node, and cordon it until then.',
      commands: [kubectlOn(object, 'describe')],
    },
    leads: networkAgents(world, node),
  };
}
