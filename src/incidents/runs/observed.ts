import type { Runs } from '../../domain/run-queue.ts';
import type { Store } from '../../domain/work.ts';
import type { Activity, Observe } from '../activity.ts';
import { tellingAfterCommit } from '../after-commit.ts';

function noting(runs: Runs, endings: Activity[]): Runs {
  return {
    ...runs,
    save(head, now, contents) {
      const { id: run, state, incident, outcome, reason } = head;
      if (state === 'done' && outcome) endings.push({ type: 'run-ended', run, incident, outcome, reason });
      return runs.save(head, now, contents);
    },
  };
}

/** Runs end within many kinds of transaction. This tells of each ending, once it is committed. */
export function observingRuns(store: Store, observe: Observe): Store {
  return tellingAfterCommit<Activity>(
    store,
    (tx, endings) => ({ ...tx, runs: noting(tx.runs, endings) }),
    (endings) => {
      for (const ending of endings) observe(ending);
    },
  );
}
