import type { KubeObject } from '../../../domain/objects.ts';
import { compact, maxBy } from '../../collections.ts';
import type { Condition } from '../../conditions.ts';
import { ageOf, MINUTE, timeOf } from '../../time.ts';
import { type Fields, fieldsIn, itemsIn, textIn } from './fields.ts';

/** What an object's own status says is wrong with it. */
export interface Complaint {
  /** "Ready=False", "phase Failed" */
  state: string;
  reason?: string;
  message?: string;
  condition?: Condition;
  since?: number;
  /** Why it may be no fault. Undefined for a failure. */
  excuse?: 'in progress' | 'out of date' | 'suspended';
}

const goodWhenTrue =
  /^(Ready|Available|Accepted|Synced|Healthy|Programmed|ResolvedRefs|Reconciled|Established|Succeeded|Valid|Admitted|Released|Installed|Deployed|ReconcileSuccess)$/;
const badWhenTrue =
  /^(?!No[A-Z])(NotReady|Unhealthy|Unavailable|Stalled|Conflicted|Denied|Invalid\w*|\w*(Degraded|Failed|Failing|Failure|Errors?|Errored))$/;
const failedWord = /^(\w*Fail(ed|ure|ing)|\w*Error(ed)?|Degraded|Unhealthy|Invalid|Red|CrashLoopBackOff)$/i;
const workingWord =
  /Progress|Pending|Creating|Provisioning|Initiali[sz]|Reconciling|Issuing|Waiting|Starting|Updating|Upgrading|Installing|Deploying|Deleting|Scaling|Running|DoesNotExist|DependencyNotReady/i;
const failureText = /fail|error|denied|forbidden|invalid|unable|cannot|exceeded|timed out/i;
const restingWord =
  /^(\w*(Suspended|Paused|Disabled|Hibernated|Completed)|Stopped|Succeeded|ScaledToZero|NoTraffic|VMINotExists|\w*Cancell?ed)$/;
const PATIENCE = 15 * MINUTE;

/** Reads the usual conventions. A condition whose name does not show its polarity says nothing. */
export function complaintOf(object: KubeObject, now: number): Complaint | undefined {
  const status = fieldsIn(object.status);
  const nested = ['parents', 'ancestors', 'listeners'].flatMap((key) => itemsIn(status[key]));
  const complaints = compact<Complaint>([
    ...[status, ...nested].flatMap((holder) =>
      itemsIn(holder.conditions).map((condition) => fromCondition(object, condition, placeOf(holder, status), now)),
    ),
    fromPhase(status),
  ]);
  const worst = maxBy(
    complaints,
    ({ excuse, message, condition }) => (excuse ? 0 : 4) + (message ? 2 : 0) + Number(condition?.type === 'Ready'),
  );
  const spec = fieldsIn(object.spec);
  return worst && (spec.suspend === true || spec.paused === true || status.phase === 'Paused')
    ? { ...worst, excuse: 'suspended' }
    : worst;
}

function placeOf(holder: Fields, status: Fields): string {
  if (holder === status) return '';
  const parent = textIn(fieldsIn(holder.parentRef ?? holder.ancestorRef).name);
  return parent ? ` for parent ${parent}` : ` on listener ${textIn(holder.name) ?? '?'}`;
}

function fromCondition(object: KubeObject, fields: Fields, place: string, now: number): Complaint | undefined {
  const [type = '', reason, message, lastTransitionTime] = [
    fields.type,
    fields.reason,
    fields.message,
    fields.lastTransitionTime,
  ].map(textIn);
  const status = String(fields.status).toLowerCase();
  const bad = goodWhenTrue.test(type)
    ? status === 'false' || status === 'unknown'
    : status === 'true' && badWhenTrue.test(type);
  if (!bad || restingWord.test(reason ?? '')) return undefined;
  const own = fieldsIn(object.status);
  const observed = Number(fields.observedGeneration ?? own.observedGeneration);
  const stale = observed > 0 && observed < (object.metadata?.generation ?? 0);
  const stage = `${reason} ${type === 'Ready' || type === 'Healthy' || type === 'Available' ? textIn(own.phase)?.replace('Running', '') : ''}`;
  const working = (status === 'unknown' || workingWord.test(stage)) && !failureText.test(`${reason} ${message}`);
  const young = ageOf(lastTransitionTime ?? object.metadata?.creationTimestamp, now) < PATIENCE;
  // A task that runs to completion is Succeeded=Unknown for as long as it takes.
  const inProgress = working && (young || type === 'Succeeded');
  return {
    state: `${type}=${String(fields.status)}${place}`,
    reason,
    message,
    condition: { type, status: String(fields.status), reason, message, lastTransitionTime },
    since: timeOf(lastTransitionTime),
    excuse: stale ? 'out of date' : inProgress ? 'in progress' : undefined,
  };
}

function fromPhase(status: Fields): Complaint | undefined {
  const health = fieldsIn(status.health);
  const [label, word] =
    Object.entries({
      phase: status.phase,
      state: status.state,
      status: status.status,
      health: health.status ?? status.health,
    }).find(([, value]) => failedWord.test(textIn(value) ?? '')) ?? [];
  const message = [
    status.message,
    health.message,
    status.failureMessage,
    status.failureReason,
    status.error,
    status.reason,
  ]
    .map(textIn)
    .find(Boolean);
  return label ? { state: `${label} ${word}`, message } : undefined;
}
