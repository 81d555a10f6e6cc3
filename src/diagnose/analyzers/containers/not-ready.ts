import type { Pod } from '../../../domain/objects.ts';
import { duration } from '../../../domain/text.ts';
import { rolloutChange } from '../../changes/rollout.ts';
import { namedIn } from '../../changes/touches.ts';
import { logsCommand } from '../../cite.ts';
import { conditionOf } from '../../conditions.ts';
import { currentLog } from '../../container-logs.ts';
import { timesSeen } from '../../events.ts';
import type { Fault } from '../../fault.ts';
import { containersOf, isFailing, type PodContainer } from '../../graph/containers.ts';
import type { Workload } from '../../graph/workloads.ts';
import { ageOf, SECOND, timeOf } from '../../time.ts';
import type { World } from '../../world.ts';
import { inPod } from '../pods/in-pod.ts';
import { patienceOf, probeFailure, probeOf } from './probe-failure.ts';
import { passedBefore, readProbe } from './probe-reading.ts';

/** How long past its probe's delay a container may take to become ready, when nothing suggests that it never will. */
const GRACE = 30 * SECOND;
/** The same while the pods that it replaces still serve. */
const GRACE_IN_ROLLOUT = 120 * SECOND;

/** A container that runs and is not ready. */
export function notReady(pod: Pod, workload: Workload, world: World): Fault[] {
  // While one container keeps dying, the others are often unready for want of it.
  if (containersOf(pod).some((container) => isFailing(container, world.now))) return [];
  return containersOf(pod)
    .filter(({ role, status }) => role !== 'init' && status.state?.running && !status.ready)
    .flatMap((container) => explain(container, workload, world));
}

function explain(container: PodContainer, workload: Workload, world: World): Fault[] {
  const { pod, name, spec, status } = container;
  const kind = spec.startupProbe && !status.started ? 'startup' : 'readiness';
  const probe = probeOf(container, kind);
  if (!probe) return [];
  const failure = probeFailure(world, container, kind);
  const log = currentLog(world, container);
  const { misconfigured, fix, edit, ...reading } = readProbe(container, kind, failure, log, workload.object);
  const started = timeOf(status.state?.running?.startedAt) ?? world.now;
  const unready = timeOf(conditionOf(pod, 'Ready')?.lastTransitionTime) ?? started;
  const fault = inPod(pod, workload, {
    ...reading,
    cause: `${kind}-probe-failing`,
    confidence: misconfigured ? 'high' : 'medium',
    container: name,
    symptom: 'is not ready',
    explanation: `${reading.explanation} The pod has had no traffic for ${duration(world.now - unready)}.`,
    remedy: { summary: fix, commands: [logsCommand(log.query)], ...(edit && { edit }) },
    since: unready,
    touches: namedIn(reading.clues.join('\n'), reading.touches),
  });

  const probing = ageOf(status.state?.running?.startedAt, world.now) - (probe.initialDelaySeconds ?? 0) * SECOND;
  const failedOften = failure !== undefined && timesSeen(failure.event) >= 3;
  const proven =
    failure &&
    (misconfigured ||
      passedBefore(container, kind) ||
      (failedOften && (reading.clues.length > 0 || failure.status === 500)));
  const probeChanged = (): boolean =>
    failedOften &&
    (rolloutChange(fault, world)?.fields ?? []).some(
      ({ path, from }) => from !== null && path.includes(`${kind}Probe`) && !/Seconds|Threshold/.test(path),
    );
  // A startup probe is there to wait; when its patience ends, the restart tells.
  const grace = kind === 'startup' ? patienceOf(probe)[1] : workload.ready > 0 ? GRACE_IN_ROLLOUT : GRACE;
  const alerted = world.alerts.length > 0 && failure !== undefined;
  if (proven || alerted || probing > grace || probeChanged()) return [fault];
  return [
    inPod(pod, workload, {
      cause: 'starting',
      severity: 'info',
      container: name,
      symptom: 'is starting',
      problem: `container ${name} is not ready yet`,
      explanation: `Container ${name} started ${duration(world.now - started)} ago, and its ${kind} probe has not passed yet.`,
      evidence: reading.evidence,
      remedy: { summary: 'Nothing to do unless it stays this way.', commands: [] },
    }),
  ];
}
