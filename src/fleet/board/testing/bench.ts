import { temporaryStore } from '../../../store/testing/temporary.ts';
import { createTaskDesk } from '../desk.ts';
import { claimTasks, settleStep } from '../queue.ts';

export const ops = { name: 'ops', can: ['ask', 'approve'] };
export const leaseMs = 10_000;

/** Two steps for each cluster, and one more to merge several. */
export function planner({ clusters = ['eu'], kind = 'question' }) {
  const steps =
    clusters.length > 1 ? { steps: ['Merge'], childSteps: ['Reach', 'Answer'] } : { steps: ['Reach', 'Answer'] };
  return { kind, agent: 'investigator', clusters, namespace: null, ...steps };
}

/** The real desk and store under a clock of the test's, which also plays the workers. */
export async function bench(given = undefined) {
  const store = given ?? (await temporaryStore()).store;
  const clock = { now: 1_000_000 };
  const desk = createTaskDesk({ store, planner, redact: [], now: () => clock.now });
  const settle = (card, outcome) => store.transact((tx) => settleStep(tx, card, outcome, clock.now));
  return {
    ...{ store, clock, desk, settle },
    add: (clusters, more = {}) => desk.add({ request: 'Why?', clusters, ...more }, ops),
    claim: (limit = 8) => claimTasks(store, { limit, now: clock.now, until: clock.now + leaseMs }),
    async finish(card, result) {
      let next = card;
      while (next.task.state === 'running') next = await settle(next, { outcome: 'done', result });
    },
  };
}
