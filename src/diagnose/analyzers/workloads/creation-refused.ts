import { nearest } from '../../../domain/near.ts';
import { type KubeEvent, type KubeObject, nameOf, qualifiedName } from '../../../domain/objects.ts';
import { clip } from '../../../domain/text.ts';
import type { Citation } from '../../../evidence/book.ts';
import { revisionsOf } from '../../changes/revisions.ts';
import { touching } from '../../changes/touches.ts';
import { citeCondition, citeEvents } from '../../cite.ts';
import { compact } from '../../collections.ts';
import { conditionOf } from '../../conditions.ts';
import { eventsOf, firstSeen, lastSeen } from '../../events.ts';
import type { Fault } from '../../fault.ts';
import { failureOf, isComplete, jobsOf, podsOfJob } from '../../graph/jobs.ts';
import { isActive, severityOf, type Workload } from '../../graph/workloads.ts';
import { kubectl, kubectlOn } from '../../kubectl.ts';
import { timeOf } from '../../time.ts';
import type { World } from '../../world.ts';

/** The API server's answer to a controller that tried to create a pod. */
export interface Refusal {
  message: string;
  evidence: Citation[];
  since?: number;
}

const reasons: { cause: string; says: RegExp; problem: string; fix: string; fields: RegExp; see?: string }[] = [
  {
    cause: 'quota-exceeded',
    says: /exceeded quota: ([^,\s]+)/,
    problem: 'ResourceQuota $1 is used up',
    fix: 'Raise the quota, or ask for less.',
    fields: /resources/,
    see: 'resourcequota',
  },
  {
    cause: 'quota-exceeded',
    says: /failed quota: ([^:\s]+)/,
    problem: 'ResourceQuota $1 demands requests or limits that are not set',
    fix: 'Set them on every container, or give defaults in a LimitRange.',
    fields: /resources|ontainers\[[^\]]+\]$/,
    see: 'resourcequota',
  },
  {
    cause: 'limit-range-violated',
    says: /(?:m(?:ax|in)imum \S+ usage|limit to request ratio) per/,
    problem: "its resources are outside the namespace's LimitRange",
    fix: 'Bring requests and limits within the LimitRange.',
    fields: /resources/,
    see: 'limitrange',
  },
  {
    cause: 'pod-security-denied',
    says: /violates PodSecurity "([^"]+)"/,
    problem: 'they violate Pod Security level $1',
    fix: "Set the securityContext fields that the message lists, or change the namespace's level.",
    fields: /securityContext|host(Network|PID|IPC|Path|Port)|volumes|ontainers\[[^\]]+\]$/,
  },
  {
    cause: 'service-account-missing',
    says: /serviceaccount "([^"]+)" not found/,
    problem: 'ServiceAccount $1 does not exist',
    fix: 'Create the ServiceAccount, or correct its name.',
    fields: /serviceAccountName/,
    see: 'serviceaccounts',
  },
];

/** The workload is short of pods because the API server refuses to create them. */
export function creationRefused(workload: Workload, world: World): Fault[] {
  const refusal = refusalOf(workload, world);
  if (!refusal) return [];
  const said = refusal.message.replace(
    /^.*?(is forbidden|Error creating|failed error): (pods? "[^"]*" is forbidden: )?/,
    '',
  );
  const reason = reasons.find(({ says }) => says.test(said));
  const named = reason?.says.exec(said)?.[1] ?? '';
  const { ref } = workload;
  const accounts =
    reason?.see === 'serviceaccounts'
      ? world.optional(() => world.list('ServiceAccount', ref.namespace).value)
      : undefined;
  const near = nearest(named, (accounts ?? []).map(nameOf));
  return [
    {
      cause: reason?.cause ?? 'pod-creation-refused',
      object: ref,
      severity: severityOf(workload),
      confidence: 'high',
      title: `${qualifiedName(ref)} cannot create pods: ${reason?.problem.replace('$1', () => named) ?? clip(said, 140)}`,
      explanation: `The API server refuses its pods: ${clip(said, 600).replace(/\.$/, '')}.${near ? ` There is a ServiceAccount ${near}.` : ''}`,
      symptom: 'cannot create pods',
      evidence: refusal.evidence,
      remedy: {
        summary: reason?.fix ?? 'Correct what the message names.',
        commands: [reason?.see ? kubectl(ref.namespace, 'describe', reason.see) : kubectlOn(ref, 'describe')],
      },
      since: refusal.since,
      touches: reason ? touching([reason.fields, 2]) : touching([/spec\.template\.spec\.|\.labels\./, 1]),
    },
  ];
}

export function refusalOf(workload: Workload, world: World): Refusal | undefined {
  const { object, ref } = workload;
  if (!object || ref.kind === 'Pod') return undefined;
  const condition = conditionOf(object, 'ReplicaFailure');
  if (condition?.status === 'True' && condition.reason !== 'FailedDelete') {
    return {
      message: condition.message ?? '',
      evidence: [citeCondition(object, condition)],
      since: timeOf(condition.lastTransitionTime),
    };
  }
  // A refusal from before the newest pod was created is over.
  const newestPod = Math.max(
    0,
    ...workload.pods.slice(-1000).map(({ metadata }) => timeOf(metadata?.creationTimestamp) ?? 0),
  );
  const [event] = compact<KubeEvent>(
    creatorsShortOfPods(workload, world).map((creator) => eventsOf(world, creator, 'FailedCreate')[0]),
  );
  return event && lastSeen(event) >= newestPod
    ? { message: event.message ?? '', evidence: citeEvents(event), since: firstSeen(event) }
    : undefined;
}

function creatorsShortOfPods(workload: Workload, world: World): KubeObject[] {
  if (workload.batch) {
    const running = jobsOf(world, workload).filter((job) => !isComplete(job) && !failureOf(job) && !job.spec?.suspend);
    return running.filter((job) => !podsOfJob(workload, job).some(isActive));
  }
  const existing = workload.podsKnown ? workload.pods.filter(isActive).length : workload.ready;
  if (existing >= workload.desired) return [];
  return compact([workload.ref.kind === 'Deployment' ? revisionsOf(world, workload)[0]?.record : workload.object]);
}
