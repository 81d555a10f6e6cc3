import { qualifiedName } from '../../../domain/objects.ts';
import { managerOf } from '../../changes/managers.ts';
import { touching } from '../../changes/touches.ts';
import { citeEvents, citeObject } from '../../cite.ts';
import { eventsOf, lastSeen } from '../../events.ts';
import type { Fault } from '../../fault.ts';
import { asKind, type Workload } from '../../graph/workloads.ts';
import { kubectlOn } from '../../kubectl.ts';
import { stamp, timeOf } from '../../time.ts';
import type { World } from '../../world.ts';
import { isAlertedOn } from './alerted.ts';

/** These bring the pods back when a request arrives. */
const scalesOnDemand = /keda|knative|^autoscaler$|sablier/i;

/** No replicas is a choice, until something that needs the workload fails. */
export function scaledToZero(workload: Workload, world: World): Fault[] {
  const object = asKind(workload, 'Deployment') ?? asKind(workload, 'StatefulSet');
  if (object?.spec?.replicas !== 0) return [];
  const { ref } = workload;
  const manager = managerOf(object, ['spec', 'replicas']);
  // An entry for the scale subresource has no time.
  const event =
    manager && !manager.time
      ? world.optional(() => eventsOf(world, object, 'ScalingReplicaSet', 'SuccessfulDelete'))[0]
      : undefined;
  const since = timeOf(manager?.time) ?? ((event && lastSeen(event)) || undefined);
  const who = `${manager?.manager ? ` by ${manager.manager}` : ''}${since ? ` at ${stamp(since)}` : ''}`;
  const before = /from (\d+) to 0|to 0 from (\d+)/.exec(event?.message ?? '');
  return [
    {
      cause: 'scaled-to-zero',
      object: ref,
      severity: scalesOnDemand.test(manager?.manager ?? '') ? 'info' : 'critical',
      // Scaling down ends the alerts about its pods; it does not explain them.
      onlySymptom: !isAlertedOn(world, ref, /^(?!Kube)/),
      confidence: 'high',
      title: `${qualifiedName(ref)} is scaled to zero`,
      explanation: `Its spec has replicas: 0${who ? `, set${who}` : ''}, so it runs no pods.`,
      symptom: 'is scaled to zero',
      evidence: [
        citeObject(object, { replicas: 0, 'field manager': manager?.manager }, manager?.time),
        ...citeEvents(event),
      ],
      remedy: {
        summary: 'Scale it up if it should be serving.',
        commands: [kubectlOn(ref, 'scale', `--replicas=${before?.[1] ?? before?.[2] ?? 1}`)],
      },
      since,
      touches: touching([/^spec\.replicas$/, 3]),
    },
  ];
}
