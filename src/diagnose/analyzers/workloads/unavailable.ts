import { nameOf, type Pod, qualifiedName } from '../../../domain/objects.ts';
import { clip, listOf } from '../../../domain/text.ts';
import { citeCondition, citeEvents, citeObject } from '../../cite.ts';
import { compact } from '../../collections.ts';
import { conditionOf } from '../../conditions.ts';
import { eventsOf } from '../../events.ts';
import type { Fault } from '../../fault.ts';
import { configReferences } from '../../graph/config-references.ts';
import { containersOf } from '../../graph/containers.ts';
import { asKind, isActive, isReady, severityOf, type Workload } from '../../graph/workloads.ts';
import { kubectlOn } from '../../kubectl.ts';
import { ageOf, MINUTE } from '../../time.ts';
import type { World } from '../../world.ts';

/** Long enough to pull a large image and start. */
const PATIENCE = 5 * MINUTE;

/** The last resort: pods are missing and nothing has explained it. That is never called healthy. */
export function unavailable(workload: Workload, world: World, found: readonly Fault[]): Fault[] {
  const { ref, object, desired, ready } = workload;
  const failed = ref.kind === 'Pod' && workload.pods[0]?.status?.phase === 'Failed';
  const progress = conditionOf(object, 'Progressing');
  const stalled = progress?.status === 'False';
  const stuck = workload.pods.find(
    (pod) => failed || (isActive(pod) && (workload.batch ? pod.status?.phase === 'Pending' : !isReady(pod))),
  );
  // In a rollout the old pods may all be ready while a new one is stuck.
  const surge = workload.podsKnown
    ? stuck !== undefined
    : Boolean(asKind(workload, 'Deployment')?.status?.unavailableReplicas);
  const short = surge || (!workload.batch && (ready < desired || stalled));
  // A note on a pod that is not ready says why it may take a while, until the rollout's own deadline passes.
  const explains = ({ severity, site }: Fault): boolean =>
    severity !== 'info' || (!stalled && site !== undefined && !isReady(site.pod));
  const hasStatus = Object.keys((object ?? stuck)?.status ?? {}).length > 0;
  if (!short || !hasStatus || found.some(explains)) return [];
  const condition = stalled ? progress : (conditionOf(object, 'Available') ?? conditionOf(stuck, 'Ready'));
  const age = ageOf(
    stuck?.metadata?.creationTimestamp ?? condition?.lastTransitionTime ?? object?.metadata?.creationTimestamp,
    world.now,
  );
  const warning =
    stuck && eventsOf(world, stuck).find(({ type, reason }) => type === 'Warning' && reason !== 'FailedScheduling');
  const overdue =
    failed ||
    stalled ||
    !workload.podsKnown ||
    world.alerts.length > 0 ||
    age > PATIENCE ||
    (warning && age > MINUTE / 2);
  const state = failed
    ? 'has failed'
    : workload.batch
      ? 'has a pod that does not start'
      : ready >= desired
        ? 'has a new pod that is not ready'
        : `has ${ready} of ${desired} pods ready`;
  const said = warning?.message ?? stuck?.status?.message;
  return [
    {
      cause: overdue ? 'workload-unavailable' : 'starting',
      object: ref,
      severity: overdue ? severityOf(workload) : 'info',
      confidence: 'low',
      title: `${qualifiedName(ref)} ${state}${overdue ? '' : ' so far'}`,
      explanation: overdue
        ? `${whatIsKnown(workload, stuck)}${said ? ` The last word on it is "${clip(said, 300)}".` : ''} No cause is proven.`
        : 'Its pods are new, and nothing suggests that they will not start.',
      symptom: state,
      evidence: compact([
        ...citeEvents(warning),
        object && condition && citeCondition(object, condition),
        stuck && citeObject(stuck, { phase: stuck.status?.phase, reason: stuck.status?.reason }),
        object && !condition && citeObject(object, { status: object.status }),
      ]),
      remedy: overdue
        ? { summary: 'Look at its pods and their events.', commands: [kubectlOn(ref, 'describe')] }
        : { summary: 'Nothing to do unless it stays this way.', commands: [] },
      site: stuck && { workload, pod: stuck, clues: compact([said]) },
    },
  ];
}

function whatIsKnown({ podsKnown }: Workload, stuck: Pod | undefined): string {
  if (stuck) {
    const state = containersOf(stuck).find(({ status }) => status.state?.waiting)?.status.state?.waiting?.reason;
    const secrets = configReferences(stuck.spec).filter(({ kind, optional }) => kind === 'Secret' && !optional);
    const names = state === 'ContainerCreating' ? listOf([...new Set(secrets.map(({ name }) => name))]) : '';
    const unchecked = names && ` It needs Secret ${names}, which Lookout cannot check.`;
    return `Pod ${nameOf(stuck)} is ${state ?? stuck.status?.phase ?? 'without a status'} and not ready.${unchecked}`;
  }
  return podsKnown ? 'The missing pods have not been created.' : 'Its pods could not be read.';
}
