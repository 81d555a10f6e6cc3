import { nearest } from '../../../domain/near.ts';
import { nameOf, namespaceOf, type Pod, refOf } from '../../../domain/objects.ts';
import { listOf } from '../../../domain/text.ts';
import { mentions } from '../../changes/touches.ts';
import { citeCommand, citeCondition, citeObject } from '../../cite.ts';
import { conditionOf } from '../../conditions.ts';
import type { Fault } from '../../fault.ts';
import type { Workload } from '../../graph/workloads.ts';
import { kubectl } from '../../kubectl.ts';
import type { World } from '../../world.ts';
import { inPod } from '../pods/in-pod.ts';
import { claimHealth } from './claim-health.ts';
import { type Claim, claimNames } from './claims.ts';

/** The claims that keep a pending pod from starting. */
export function blockedByClaims(pod: Pod, workload: Workload, world: World): Fault[] {
  if (pod.status?.phase !== 'Pending') return [];
  const said = conditionOf(pod, 'PodScheduled')?.message ?? '';
  return claimNames(pod).flatMap((name) => {
    const read = world.get('PersistentVolumeClaim', namespaceOf(pod), name);
    if (read.value) return waitsFor(read.value, pod, workload, world);
    const gone = read.state === 'absent' || said.includes(`persistentvolumeclaim "${name}" not found`);
    return gone ? [missing(name, pod, workload, world)] : [];
  });
}

function waitsFor(claim: Claim, pod: Pod, workload: Workload, world: World): Fault[] {
  if (claim.status?.phase === 'Bound' && !claim.metadata?.deletionTimestamp) return [];
  const [trouble] = claimHealth(claim, world);
  if (!trouble) return [];
  const name = nameOf(claim);
  return [
    inPod(pod, workload, {
      cause: 'pvc-unbound',
      part: name,
      ...(trouble.severity === 'info' && { severity: 'info' }),
      symptom: 'is waiting for its volume',
      problem: `claim ${name} ${trouble.symptom}`,
      explanation: `The pod cannot start until claim ${name} is usable.`,
      evidence: [citeObject(claim, { phase: claim.status?.phase })],
      remedy: trouble.remedy,
      leads: [{ link: `mounts claim ${name}`, to: refOf(claim) }],
    }),
  ];
}

function missing(name: string, pod: Pod, workload: Workload, world: World): Fault {
  const namespace = namespaceOf(pod);
  const names = (world.optional(() => world.list('PersistentVolumeClaim', namespace).value) ?? []).map(nameOf);
  const near = nearest(name, names);
  const condition = conditionOf(pod, 'PodScheduled');
  return inPod(pod, workload, {
    cause: 'pvc-missing',
    part: name,
    symptom: 'cannot start',
    problem: `PersistentVolumeClaim ${name} does not exist`,
    explanation: `The pod mounts claim ${name}, which is not in namespace ${namespace}.${names.length ? ` There is ${near ?? listOf(names)}.` : ''}`,
    evidence: [
      condition?.message ? citeCondition(pod, condition) : citeCommand(namespace, ['get', 'pvc', name], 'not found'),
    ],
    remedy: {
      summary: near ? `Refer to ${near} instead, or create the claim.` : 'Create the claim, or correct claimName.',
      commands: [kubectl(namespace, 'get', 'pvc')],
    },
    touches: ({ path, to }) => (path.includes('volumes') && mentions(to ?? '', name) ? 2 : 0),
  });
}
