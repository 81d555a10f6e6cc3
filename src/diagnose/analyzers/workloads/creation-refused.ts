import { nearest } from '../../../domain/near.ts';
import type { KubeObject } from '../../../domain/objects.ts';
import { nameOf, qualifiedName } from '../../../domain/objects.ts';
import { clip, listOf } from '../../../domain/text.ts';
import { touching } from '../../changes/touches.ts';
import { citeObject } from '../../cite.ts';
import { respelling } from '../../edits.ts';
import type { Fault } from '../../fault.ts';
import { severityOf, type Workload } from '../../graph/workloads.ts';
import { kubectl, kubectlOn } from '../../kubectl.ts';
import type { World } from '../../world.ts';
import { withQuota } from './quota.ts';
import { refusalOf } from './refusal.ts';
import { withWebhook } from './webhooks.ts';

interface Reason {
  cause: string;
  says: RegExp;
  /** `$1` and `$2` stand for what `says` captured. */
  problem: string;
  fix: string;
  fields?: RegExp;
  /** The kind that the message is about. */
  see?: 'ResourceQuota' | 'LimitRange' | 'ServiceAccount' | 'PriorityClass' | 'RuntimeClass';
  /** `$1` names an object of that kind that does not exist. */
  absent?: true;
  deepen?: (fault: Fault, said: string, workload: Workload, world: World) => Fault;
}

const reasons: Reason[] = [
  {
    cause: 'admission-denied',
    says: /admission webhook "([^"]+)" denied the request:?\s*(.*)/s,
    problem: 'admission webhook $1 denies them: $2',
    fix: 'Make the template comply with the policy, or ask its owner for an exception.',
  },
  {
    cause: 'admission-denied',
    says: /ValidatingAdmissionPolicy '([^']+)'.*? denied request:\s*(.*)/s,
    problem: 'ValidatingAdmissionPolicy $1 denies them: $2',
    fix: 'Make the template comply with the policy, or ask its owner for an exception.',
  },
  {
    cause: 'webhook-unavailable',
    says: /failed calling (?:admission )?webhook "([^"]+)"/,
    problem: 'the call to admission webhook $1 fails',
    fix: 'Restore the webhook, or remove its configuration.',
    deepen: withWebhook,
  },
  {
    cause: 'quota-exceeded',
    says: /exceeded quota: ([^,\s]+)/,
    problem: 'ResourceQuota $1 is used up',
    fix: 'Raise the quota, or ask for less.',
    fields: /resources/,
    see: 'ResourceQuota',
    deepen: withQuota,
  },
  {
    cause: 'quota-exceeded',
    says: /failed quota: ([^:\s]+)(?:: must specify ([^\s;]+))?/,
    problem: 'ResourceQuota $1 demands requests or limits that are not set ($2)',
    fix: 'Set them on every container, or give defaults in a LimitRange.',
    fields: /resources|ontainers\[[^\]]+\]$/,
    see: 'ResourceQuota',
  },
  {
    cause: 'limit-range-violated',
    says: /((?:m(?:ax|in)imum \S+ usage|\S+ max limit to request ratio) per.*?)(?:, m(?:ax|in)imum|\]|$)/,
    problem: 'they are outside the LimitRange: $1',
    fix: 'Bring requests and limits within the LimitRange.',
    fields: /resources/,
    see: 'LimitRange',
  },
  {
    // A template like this is itself refused, so the limit was filled in later.
    cause: 'limit-range-violated',
    says: /Invalid value: "([^"]+)": must be less than or equal to (\S+ limit(?: of [\w.]+)?)/,
    problem: "a request of $1 is above the LimitRange's default $2",
    fix: 'Set a limit of its own on the container, or lower the request.',
    fields: /resources/,
    see: 'LimitRange',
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
    see: 'ServiceAccount',
    absent: true,
  },
  {
    cause: 'priority-class-missing',
    says: /no PriorityClass with name (\S+) was found/,
    problem: 'PriorityClass $1 does not exist',
    fix: 'Create the PriorityClass, or correct priorityClassName.',
    fields: /priorityClassName/,
    see: 'PriorityClass',
    absent: true,
  },
  {
    cause: 'runtime-class-missing',
    says: /RuntimeClass "([^"]+)" not found/,
    problem: 'RuntimeClass $1 does not exist',
    fix: 'Create the RuntimeClass, or correct runtimeClassName.',
    fields: /runtimeClassName/,
    see: 'RuntimeClass',
    absent: true,
  },
];

/** The workload is short of pods because the API server refuses to create them. */
export function creationRefused(workload: Workload, world: World): Fault[] {
  const refusal = refusalOf(workload, world);
  if (!refusal) return [];
  const { ref } = workload;
  const made = /^Error creating job/.test(refusal.message) ? 'Jobs' : 'pods';
  const said = refusal.message.replace(
    /^.*?(is forbidden|Error creating(?: job)?|failed error): ([\w.]+ "[^"]*" is forbidden: )?/,
    '',
  );
  const reason = reasons.find(({ says }) => says.test(said));
  const captured = reason?.says.exec(said) ?? [];
  const problem = reason?.problem.replace(/\$(\d)/g, (_, index) => captured[Number(index)] ?? '').replace(' ()', '');
  const see = reason?.see;
  const existing = (see && world.optional(() => world.list(see, ref.namespace).value)) || [];
  const near = reason?.absent && nearest(captured[1] ?? '', existing.map(nameOf));
  const ranges = see === 'LimitRange' ? existing : [];
  const more = near
    ? ` There is a ${see} ${near}.`
    : ranges.length
      ? ` The bounds come from LimitRange ${listOf(ranges.map(nameOf))}.`
      : '';
  const fault: Fault = {
    cause: reason?.cause ?? 'pod-creation-refused',
    object: ref,
    severity: severityOf(workload),
    confidence: 'high',
    title: `${qualifiedName(ref)} cannot create ${made}: ${clip(problem ?? said, 180)}`,
    explanation: `The API server refuses its ${made}: ${clip(said, 600).replace(/\.$/, '')}.${more}`,
    symptom: `cannot create ${made}`,
    evidence: [
      ...refusal.evidence,
      ...ranges.slice(0, 3).map((range: KubeObject) => citeObject(range, { spec: range.spec })),
    ],
    remedy: {
      summary: reason?.fix ?? 'Correct what the message names.',
      commands: [see ? kubectl(ref.namespace, 'describe', see.toLowerCase()) : kubectlOn(ref, 'describe')],
      ...(near &&
        respelling(
          workload.object,
          captured[1] ?? '',
          existing.map(nameOf),
          (path) => reason?.fields?.test(path) === true,
        )),
    },
    since: refusal.since,
    touches: reason?.fields ? touching([reason.fields, 2]) : touching([/\.template\.spec\.|\.labels\./, 1]),
  };
  return [reason?.deepen?.(fault, said, workload, world) ?? fault];
}
