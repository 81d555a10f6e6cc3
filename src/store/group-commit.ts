import { DatabaseUnavailable } from '../domain/work.ts';
import type { Database } from './schema.ts';

type Work<T> = (transaction: Database) => Promise<T>;

interface Waiting {
  /** Does the work, and returns what tells the caller once it is committed. */
  run: Work<() => void>;
  reject(error: unknown): void;
}

export interface Committer {
  transact<T>(work: Work<T>): Promise<T>;
  /** Resolves when nothing is waiting. */
  idle(): Promise<void>;
}

const largestGroup = 200;

/** A disk syncs a few thousand times a second at best, so work that arrives together shares one commit. */
export function groupCommits(db: Database): Committer {
  const waiting: Waiting[] = [];
  let draining: Promise<void> | undefined;

  async function commit(group: Waiting[]): Promise<void> {
    let working: Waiting | undefined;
    try {
      const confirmations = await db.transaction().execute(async (transaction) => {
        const done: (() => void)[] = [];
        for (working of group) done.push(await working.run(transaction));
        working = undefined;
        return done;
      });
      for (const confirm of confirmations) confirm();
    } catch (error) {
      if (working && !(error instanceof DatabaseUnavailable)) {
        // One caller's failure must not fail the others. Splitting there runs none of them more than twice.
        const at = group.indexOf(working);
        if (at > 0) await commit(group.slice(0, at));
        working.reject(error);
        waiting.unshift(...group.slice(at + 1));
        return;
      }
      // Those who queued behind a hung server would each wait as long again.
      const behind = error instanceof DatabaseUnavailable ? waiting.splice(0) : [];
      for (const member of [...group, ...behind]) member.reject(error);
    }
  }

  async function drain(): Promise<void> {
    do {
      await new Promise(setImmediate);
      await commit(waiting.splice(0, largestGroup));
    } while (waiting.length > 0);
    draining = undefined;
  }

  return {
    transact: (work) =>
      new Promise((resolve, reject) => {
        waiting.push({ run: (transaction) => work(transaction).then((result) => () => resolve(result)), reject });
        draining ??= drain();
      }),
    idle: async () => draining,
  };
}
