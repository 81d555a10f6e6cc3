import type { Tasks } from '../../domain/task-queue.ts';
import type { Store, Transaction } from '../../domain/work.ts';
import type { Activity } from '../../incidents/activity.ts';

/** By the transaction's own `tasks`, which is still the same when the transaction has been wrapped. */
const noted = new WeakMap<Tasks, Activity[]>();

export function note({ tasks }: Transaction, activity: Activity): void {
  noted.get(tasks)?.push(activity);
}

/** Cards change within others' transactions too. This hands over what was noted in each, once it is committed. */
export function observingTasks(store: Store, onNews: (activities: Activity[]) => void): Store {
  return {
    ...store,
    async transact(work) {
      let activities: Activity[] = [];
      const result = await store.transact((tx) => {
        activities = [];
        noted.set(tx.tasks, activities);
        return work(tx);
      });
      if (activities.length > 0) onNews(activities);
      return result;
    },
  };
}
