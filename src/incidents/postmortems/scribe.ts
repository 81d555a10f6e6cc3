import { setTimeout as sleep } from 'node:timers/promises';
import { stoppable } from '../../domain/abort.ts';
import { messageOf } from '../../domain/errors.ts';
import type { PostmortemJob, PostmortemWriter } from '../../domain/postmortems.ts';
import type { ProposalState } from '../../domain/proposals.ts';
import type { Store } from '../../domain/work.ts';
import { flapsAfter } from '../flapping.ts';
import { isOneOff } from '../special-alerts.ts';
import { composePostmortem } from './compose.ts';
import { type IncidentRecord, recordOf } from './record.ts';

export interface Destination {
  name: string;
  write: PostmortemWriter;
  /** How long one attempt may take. */
  timeoutMs: number;
}

export interface ScribeOptions {
  store: Store;
  /** `alerts.reopenWithin` */
  reopenWithin: number;
  /** With a reason if it was not written. */
  tell(attempt: { destination: string; incident?: string; reason?: string }): void;
}

const minute = 60_000;
const day = 1440 * minute;
const restMs = 2000;
const recheckMs = 5000;
/** Also lets a page that a failed request made appear in a search, before the next attempt looks for it. */
const firstRetryMs = minute;
const unsettled: ProposalState[] = ['awaiting-approval', 'publishing', 'open', 'verifying'];

/** Not a sweep, a test, or an alert of which all that is known is that it was true. */
function deserves({ incident, cause, proposals }: IncidentRecord): boolean {
  if (!cause || incident.alerts.some(isOneOff)) return false;
  return cause.finding.object.kind !== 'AlertRule' || proposals.some(({ merged }) => merged);
}

/** A flapper waits until it can no longer reopen, and a proposal that nobody settles holds things up for a day. */
function readyAt({ incident, proposals }: IncidentRecord, endedAt: number, now: number, reopenWithin: number): number {
  if (incident.episodes >= flapsAfter && now < endedAt + reopenWithin) return endedAt + reopenWithin;
  const waits = proposals.some(({ state }) => unsettled.includes(state)) && now < endedAt + day;
  return waits ? now + Math.min(5 * minute, Math.max(recheckMs, (now - endedAt) / 10)) : now;
}

async function attend(job: PostmortemJob, destination: Destination, options: ScribeOptions, stopping: AbortSignal) {
  const { store, reopenWithin, tell } = options;
  const settle = (done: PostmortemJob, dueAt: number | null): Promise<void> =>
    store.transact((tx) => tx.postmortems.settle(done, dueAt && Math.round(dueAt)));
  const record = await recordOf(store, job.incidentId);
  const resolvedAt = record?.incident.id === job.incidentId && record.incident.resolvedAt;
  if (!record || !resolvedAt) return settle(job, null);
  const current = { ...job, endedAt: Date.parse(resolvedAt) };
  if (!deserves(record)) return settle(current, null);
  const now = Date.now();
  const ready = readyAt(record, current.endedAt, now, reopenWithin);
  if (ready > now) return settle(current, ready);

  const signal = AbortSignal.any([stopping, AbortSignal.timeout(destination.timeoutMs)]);
  const delivery = await destination.write(composePostmortem(record), job.place, signal);
  const placed = { ...current, place: delivery.place ?? job.place };
  tell({
    destination: destination.name,
    incident: job.incidentId,
    ...('reason' in delivery && { reason: delivery.reason }),
  });
  if (delivery.outcome === 'sent') return settle({ ...placed, failures: 0 }, null);
  // A refusal is tried again too, since a person can mend the token, the sharing or the folder.
  const backOff = delivery.outcome === 'retry' ? Math.min(60 * minute, firstRetryMs * 2 ** job.failures) : 60 * minute;
  const asked = delivery.outcome === 'retry' ? Math.min(delivery.afterMs ?? 0, day) : 0;
  return settle({ ...placed, failures: job.failures + 1 }, Date.now() + Math.max(backOff, asked));
}

/** Attends to one postmortem that is due. True if there was one. Incidents that ended over a day ago are not taken up. */
export async function writeDue(
  destination: Destination,
  options: ScribeOptions,
  stopping: AbortSignal,
): Promise<boolean> {
  const { name, timeoutMs } = destination;
  const now = Date.now();
  if (!(await options.store.postmortems.anyDue(name, now - day, now))) return false;
  const claim = { limit: 1, now, until: now + timeoutMs * 1.5 };
  const [job] = await options.store.transact((tx) => tx.postmortems.claim(name, now - day, claim));
  if (job) await attend(job, destination, options, stopping);
  return job !== undefined;
}

/** Writes the postmortems of ended incidents, until stopped. Every replica may run it. */
export function keepWriting(destination: Destination, options: ScribeOptions): { stop(): Promise<void> } {
  return stoppable(async (signal) => {
    while (!signal.aborted) {
      const busy = await writeDue(destination, options, signal).catch((error: unknown) =>
        options.tell({ destination: destination.name, reason: messageOf(error) }),
      );
      await sleep(busy ? 100 : restMs, undefined, { signal }).catch(() => undefined);
    }
  });
}
