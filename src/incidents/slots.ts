import type { Claim, Job, Transaction } from '../domain/work.ts';

/** Of investigations that run at once. */
const sharedSlots = 16;
const mostForOneCluster = 8;

interface Slots {
  concurrency: number;
  /** Call it for one claim at a time, and `hold` each job before the next. */
  claim(tx: Transaction, claim: Claim): Promise<Job[]>;
  /** Counts the job against its cluster until `running` settles. */
  hold(job: Job, running: Promise<void>): Promise<void>;
}

/**
 * An only cluster has all the slots. One of several takes at most half, and one that has nothing running may start a
 * job even when none is free, so that no number of hanging clusters can shut it out.
 */
export function createSlots(clusters: number): Slots {
  if (clusters < 2) {
    return { concurrency: sharedSlots, claim: ({ queue }, claim) => queue.claim(claim), hold: (_, running) => running };
  }
  const clusterOf = new WeakMap<Job, string>();
  const held = new Set<Job>();

  function full(jobs: readonly Job[]): string[] {
    const counts = new Map<string, number>();
    for (const cluster of jobs.map((job) => clusterOf.get(job) ?? ''))
      counts.set(cluster, (counts.get(cluster) ?? 0) + 1);
    const most = jobs.length < sharedSlots ? mostForOneCluster : 1;
    return [...counts].filter(([, count]) => count >= most).map(([cluster]) => cluster);
  }

  return {
    concurrency: sharedSlots + clusters,
    async claim({ queue, incidents }, claim) {
      const jobs: Job[] = [];
      while (jobs.length < claim.limit) {
        const [job] = await queue.claim({ ...claim, limit: 1, exceptClusters: full([...held, ...jobs]) });
        if (!job) break;
        clusterOf.set(job, (await incidents.head(job.incidentId))?.cluster ?? '');
        jobs.push(job);
      }
      return jobs;
    },
    hold(job, running) {
      held.add(job);
      return running.finally(() => held.delete(job));
    },
  };
}
