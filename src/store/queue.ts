import { randomUUID } from 'node:crypto';
import { type Severity, severities } from '../domain/report.ts';
import { type Job, type JobClaim, LeaseLost, type Queue } from '../domain/work.ts';

export interface StoredJob {
  state: 'waiting' | 'claimed' | 'set-aside';
  /** Lowest first. */
  priority: number;
  requests: number;
  attempts: number;
  /** Names the claim. Null unless claimed. */
  lease: string | null;
  createdAt: number;
  /** When it may next be claimed. For a claimed job, the end of the lease. */
  dueAt: number;
  /** Why it was set aside. */
  reason: string | null;
}

export interface JobCounts {
  live: number;
  setAside: number;
  /** When the oldest live job was created. */
  oldest: number | null;
}

/** Where a database keeps its jobs. Transactions run one at a time, so a job that was read may be written back. */
export interface Jobs {
  get(incidentId: string): Promise<StoredJob | undefined>;
  insert(incidentId: string, job: StoredJob): Promise<void>;
  update(incidentId: string, job: StoredJob): Promise<void>;
  delete(incidentId: string): Promise<void>;
  /** Puts the jobs whose lease has ended back in their old place, and then claims. */
  claim(claim: JobClaim, lease: string): Promise<Job[]>;
  count(): Promise<JobCounts>;
}

function fresh(priority: number, now: number): StoredJob {
  return {
    state: 'waiting',
    priority,
    requests: 1,
    attempts: 0,
    lease: null,
    createdAt: now,
    dueAt: now,
    reason: null,
  };
}

/** The queue's rules, the same on both databases. Make one for each transaction. */
export function queueOver(jobs: Jobs): Queue {
  /** The leases of the jobs that this transaction dropped. A worker may drop its own job and then complete it. */
  const dropped = new Map<string, string | null>();

  async function held({ incidentId, lease }: Job): Promise<StoredJob | undefined> {
    const stored = await jobs.get(incidentId);
    return stored?.lease === lease ? stored : undefined;
  }

  async function putBack(job: Job, dueAt: number, attempts: number): Promise<void> {
    const stored = await held(job);
    if (stored) await jobs.update(job.incidentId, { ...stored, state: 'waiting', lease: null, dueAt, attempts });
  }

  async function finish(job: Job, now: number, reason?: string): Promise<void> {
    const { incidentId } = job;
    if (dropped.get(incidentId) === job.lease) return;
    const stored = await held(job);
    if (!stored) throw new LeaseLost();
    if (stored.requests !== job.requests) return jobs.update(incidentId, fresh(stored.priority, now));
    if (reason === undefined) return jobs.delete(incidentId);
    return jobs.update(incidentId, { ...stored, state: 'set-aside', lease: null, reason });
  }

  async function enqueue(incidentId: string, severity: Severity, now: number): Promise<void> {
    const wanted = fresh(severities.indexOf(severity), now);
    const stored = await jobs.get(incidentId);
    if (!stored) return jobs.insert(incidentId, wanted);
    if (stored.state === 'set-aside') return jobs.update(incidentId, wanted);
    return jobs.update(incidentId, {
      ...stored,
      requests: stored.requests + 1,
      priority: Math.min(stored.priority, wanted.priority),
    });
  }

  return {
    enqueue,
    has: async (incidentId) => ((await jobs.get(incidentId))?.state ?? 'set-aside') !== 'set-aside',
    async drop(incidentId) {
      const stored = await jobs.get(incidentId);
      if (!stored) return;
      dropped.set(incidentId, stored.lease);
      await jobs.delete(incidentId);
    },
    claim: (claim) => jobs.claim(claim, randomUUID()),
    async renew(job, until) {
      const stored = await held(job);
      if (stored) await jobs.update(job.incidentId, { ...stored, dueAt: until });
      return stored !== undefined;
    },
    complete: (job, now) => finish(job, now),
    setAside: (job, reason, now) => finish(job, now, reason),
    retry: (job, at) => putBack(job, at, job.attempt),
    release: (job, now) => putBack(job, now, job.attempt - 1),
  };
}
