import { diff } from '../../../domain/field-paths.ts';
import { nameOf, qualifiedName, refOf } from '../../../domain/objects.ts';
import { clip } from '../../../domain/text.ts';
import { managerOf } from '../../changes/managers.ts';
import { revisionsOf } from '../../changes/revisions.ts';
import { describeField, rankFields, touching } from '../../changes/touches.ts';
import { citeObject } from '../../cite.ts';
import type { Fault } from '../../fault.ts';
import { asKind, type Workload } from '../../graph/workloads.ts';
import { kubectlOn } from '../../kubectl.ts';
import { timeOf } from '../../time.ts';
import type { World } from '../../world.ts';
import { isAlertedOn } from './alerted.ts';
import { driftOf } from './drift.ts';

/** A pause is a warning when it holds back a template that no pod runs yet. */
export function rolloutPaused(workload: Workload, world: World, found: readonly Fault[]): Fault[] {
  const deployment = asKind(workload, 'Deployment');
  if (!deployment?.spec?.paused || !deployment.status || workload.desired === 0) return [];
  const { ref, desired, ready } = workload;
  const updated = deployment.status.updatedReplicas ?? 0;
  const holding = updated === 0 || (updated < desired && isAlertedOn(world, ref));
  if (!holding && (ready < desired || found.length > 0)) return [];
  const manager = managerOf(deployment, ['spec', 'paused']);
  const running = holding ? world.optional(() => revisionsOf(world, workload))[0]?.template.spec : undefined;
  const [held] = running ? diff(running, deployment.spec.template?.spec, []) : [];
  return [
    {
      cause: 'rollout-paused',
      object: ref,
      severity: holding ? 'warning' : 'info',
      confidence: found.length ? 'medium' : 'high',
      title: `${qualifiedName(ref)} has a paused rollout: ${updated} of ${desired} pods run the current template`,
      explanation: `spec.paused is true${manager?.manager ? `, set by ${manager.manager}` : ''}, so changes to its template are not rolled out.${held ? ` Held back: ${clip(describeField(held))}.` : ''}`,
      symptom: 'has a paused rollout',
      evidence: [citeObject(deployment, { paused: true, replicas: desired, updatedReplicas: updated })],
      remedy: {
        summary: 'Resume the rollout unless it is held on purpose.',
        commands: [kubectlOn(ref, 'rollout resume')],
      },
      since: timeOf(manager?.time),
      touches: touching([/^spec\.paused$/, 3]),
    },
  ];
}

/** Says why a failed rollout became an outage, when the strategy let it remove every working pod. */
export function strategyTookAll(fault: Fault): Fault {
  const workload = fault.site?.workload;
  const deployment = workload && asKind(workload, 'Deployment');
  const revision = Number(deployment?.metadata?.annotations?.['deployment.kubernetes.io/revision']);
  if (!workload || !deployment || workload.ready > 0 || !(revision > 1) || fault.severity === 'info') return fault;
  const strategy = deployment.spec?.strategy;
  const limit = String(strategy?.rollingUpdate?.maxUnavailable ?? 0);
  const takesAll = limit.endsWith('%') ? Number.parseInt(limit, 10) >= 100 : Number(limit) >= workload.desired;
  if (strategy?.type !== 'Recreate' && !takesAll) return fault;
  const setting = strategy?.type === 'Recreate' ? 'Recreate' : `maxUnavailable: ${limit}`;
  return {
    ...fault,
    explanation: `${fault.explanation} Its rollout strategy (${setting}) removes every old pod before a new one is ready.`,
    evidence: [...fault.evidence, citeObject(deployment, { strategy })],
  };
}

/** A StatefulSet waits for a broken pod to be ready before it replaces it, so a corrected template never reaches it. */
export function stuckBehindPod(fault: Fault, world: World): Fault {
  const { site, touches } = fault;
  const set = site && asKind(site.workload, 'StatefulSet');
  if (!site || !set?.spec?.template || !touches || fault.severity === 'info') return fault;
  const { pod, workload } = site;
  const revision = pod.metadata?.labels?.['controller-revision-hash'];
  const wanted = set.status?.updateRevision;
  const onDelete = set.spec.updateStrategy?.type === 'OnDelete';
  const heldOtherwise =
    set.spec.podManagementPolicy === 'Parallel' || set.spec.updateStrategy?.rollingUpdate?.partition;
  if (!revision || !wanted || revision === wanted || (heldOtherwise && !onDelete)) return fault;
  const old = world.optional(() => revisionsOf(world, workload)).find(({ record }) => nameOf(record) === revision);
  const changes = old
    ? diff(old.template.spec, set.spec.template.spec, ['spec', 'template', 'spec'])
    : driftOf(pod, set.spec.template).map(({ path, from, to }) => ({ path, from: to, to: from }));
  // The fault's test is for what brought it in, so each change is also tried backwards.
  const [fix] = rankFields(changes, (field) =>
    Math.max(touches(field), touches({ path: field.path, from: field.to, to: field.from })),
  ).fields;
  if (!fix) return fault;
  return {
    cause: 'statefulset-rollout-stuck',
    object: workload.ref,
    severity: fault.severity,
    confidence: 'high',
    title: `${qualifiedName(workload.ref)} is stuck: its template was changed, but broken pod ${nameOf(pod)} still runs the old revision`,
    explanation: `${onDelete ? 'With updateStrategy OnDelete a pod is replaced only when it is deleted' : 'A StatefulSet waits for a pod to be ready before it replaces it'}, so the change (${clip(describeField(fix))}) never reaches ${nameOf(pod)}. On the old revision: ${fault.title}.`,
    symptom: 'is stuck in its rollout',
    evidence: [citeObject(set, { updateRevision: wanted }), citeObject(pod, { revision }), ...fault.evidence],
    remedy: {
      summary: `Delete pod ${nameOf(pod)}; it comes back from the current template.`,
      commands: [kubectlOn(refOf(pod), 'delete')],
    },
    since: fault.since,
  };
}
