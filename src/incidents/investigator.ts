import { messageOf } from '../domain/errors.ts';
import type { Claim, Job, Transaction } from '../domain/work.ts';
import { type AttemptOptions, alertsPerInvestigation, attemptReport } from './attempt.ts';
import { conclude } from './conclude.ts';
import { type FleetSweepOptions, gatherSweeps, isFleetSweep } from './morning/fleet.ts';
import { sweepJobFor } from './morning/job.ts';
import { announceEnd } from './notify.ts';
import type { ModelPolicy } from './runs/schedule.ts';
import { createSlots } from './slots.ts';
import { claimSuspectsApart, isSuspect } from './suspects.ts';
import { keepUp, type UpkeepOptions } from './upkeep.ts';
import { backoffMs, createWorker, insist, renewEach, type Worker } from './worker.ts';

export interface InvestigatorOptions extends AttemptOptions, UpkeepOptions, FleetSweepOptions {
  /** How many of `wanted` investigations may start now. */
  share(wanted: number): number;
  fleet?: boolean;
  modelPolicy?: ModelPolicy | undefined;
  /** Called when messages or runs may have been stored. */
  onReport(): void;
}

/** For an incident that was reported and has since ended, or that is no longer there to report. */
async function skip(tx: Transaction, job: Job, options: InvestigatorOptions): Promise<void> {
  const now = Date.now();
  await tx.queue.complete(job, now);
  const head = await tx.incidents.head(job.incidentId);
  if (!head || head.mergedInto || head.resolvedAt === null) return;
  await announceEnd(tx, head, { ...options, now });
  await tx.incidents.save(head, now);
}

async function runJob(job: Job, stopping: AbortSignal, options: InvestigatorOptions): Promise<void> {
  const { store, observe } = options;
  const { incidentId } = job;
  const started = Date.now();
  const incident = await store.incidents.get(incidentId, alertsPerInvestigation);
  if (!incident || incident.mergedInto || (incident.state === 'resolved' && incident.report)) {
    await store.transact((tx) => skip(tx, job, options));
    return options.onReport();
  }
  if (isFleetSweep(incident)) {
    await store.transact((tx) => gatherSweeps(tx, job, incident, { ...options, now: Date.now() }));
    return options.onReport();
  }
  const sweep = sweepJobFor(incident, options);
  const looking = sweep ? { ...options, investigate: sweep.investigate } : options;
  const { report, givenUp, investigated } = await attemptReport(incident, job.attempt, stopping, looking);
  const now = Date.now();
  // A report cut short by shutdown would blame the cluster for the reads that were abandoned.
  if (stopping.aborted) return store.transact(({ queue }) => queue.release(job, now));
  if (!report) return store.transact(({ queue }) => queue.retry(job, now + backoffMs(job.attempt)));

  const model = investigated ? options.modelPolicy : undefined;
  const finish = async (tx: Transaction): Promise<void> => {
    if (await sweep?.yieldIfOvertaken(tx, job, now)) return;
    await (givenUp ? tx.queue.setAside(job, givenUp, now) : tx.queue.complete(job, now));
    if (sweep) return sweep.conclude(tx, report, { ...options, now });
    await conclude(tx, { incidentId, report, retry: !givenUp, model }, { ...options, now });
  };
  await insist(() => store.transact(finish), stopping);
  options.onReport();
  observe({ type: 'investigated', incident: incidentId, status: report.status, ms: now - started });
}

/** Turns each job into a stored report and its messages, in one transaction, and keeps the incidents up to date. */
export function createInvestigator(options: InvestigatorOptions): Worker {
  const { store, observe } = options;
  let runningSuspects = 0;
  const slots = createSlots(options.clusters.length);
  const worker = createWorker<Job>({
    concurrency: slots.concurrency,
    async claim(claim) {
      const limit = options.share(claim.limit);
      if (limit === 0) return [];
      return store.transact((tx) => {
        const queue = { ...tx.queue, claim: (wanted: Claim) => slots.claim(tx, wanted) };
        return claimSuspectsApart(queue, { ...claim, limit }, runningSuspects > 0);
      });
    },
    renew: renewEach(store, ({ queue }, job, until) => queue.renew(job, until)),
    run(job, stopping) {
      const running = slots.hold(job, runJob(job, stopping, options));
      if (!isSuspect(job)) return running;
      runningSuspects++;
      return running.finally(() => runningSuspects--);
    },
    onError: (error) => observe({ type: 'storage-failed', reason: messageOf(error) }),
  });
  const stopping = new AbortController();
  let upkeep: Promise<void> | undefined;

  return {
    wake() {
      upkeep ??= keepUp(options, stopping.signal, () => {
        worker.wake();
        options.onReport();
      });
      worker.wake();
    },
    async stop(graceMs) {
      stopping.abort();
      await Promise.all([upkeep, worker.stop(graceMs)]);
    },
  };
}
