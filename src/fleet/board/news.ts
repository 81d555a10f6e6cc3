import type { Tasks } from '../../domain/task-queue.ts';
import type { Store, Transaction } from '../../domain/work.ts';
import type { Activity } from '../../incidents/activity.ts';
import { tellingAfterCommit } from '../../incidents/after-commit.ts';

/** By the transaction's own `tasks`, which is still the same when the transaction has been wrapped. */
const noted = new WeakMap<Tasks, Activity[]>();

export function note({ tasks }: Transaction, activity: Activity): void {
  noted.get(tasks)?.push(activity);
}

function listen(tx: Transaction, activities: Activity[]): Transaction {
  noted.set(tx.tasks, activities);
  return tx;
}

/** Cards change within others' transactions too. This hands over what was noted in each, once it is committed. */
export function observingTasks(store: Store, onNews: (activities: Activity[]) => void): Store {
  return tellingAfterCommit(store, listen, onNews);
}
