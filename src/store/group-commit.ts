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
    let began = false;
    try {
      const confirmations = await db.transaction().execute(async (transaction) => {
        began = true;
        const done: (() => void)[] = [];
        for (const { run } of group) done.push(await run(transaction));
        return done;
      });
      for (const confirm of confirmations) confirm();
    } catch (error) {
      // One caller's failure must not fail the others.
      if (began && group.length > 1) for (const member of group) await commit([member]);
      else for (const member of group) member.reject(error);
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
