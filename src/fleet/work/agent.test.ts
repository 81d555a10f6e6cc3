import { expect, it } from 'vitest';
import { newRun } from '../../engines/testing/runs.ts';
import { ended } from '../../incidents/runs/withdraw.ts';
import { temporaryStore } from '../../store/testing/temporary.ts';
import { agentPerformer } from './agent.ts';

const task = { id: 'card', agent: 'automation', request: 'Draft it.', replies: [], requestedBy: 'ops' };
const call = { id: 'c1', name: 'n8n__create', arguments: '{}' };
const { signal } = new AbortController();

/** The card's run has failed after these steps, and its step is then done again. */
async function afterFailure(steps) {
  const { store } = await temporaryStore();
  const { kept } = await agentPerformer({ store })({ task, step: 0 }, signal);
  const work = { task, step: 1, kept };
  const crash = () => expect.fail('killed');
  await expect(agentPerformer({ store, onQueued: crash })(work, signal)).rejects.toThrow('killed');
  const [run] = await store.runs.unfinished();
  const trajectory = { ...newRun(), writers: [call.name], steps };
  await store.transact(({ runs }) => runs.save(ended(run, 'failed', 'The model is down.'), 1, { trajectory }));
  const outcome = await agentPerformer({ store })(work, signal);
  expect((await store.runs.list({ limit: 9 })).items).toMatchObject([{ agent: 'automation', task: 'card' }]);
  return { outcome, run };
}

it('offers a new run when one failed before any write', async () => {
  const { outcome, run } = await afterFailure([]);
  expect(outcome.needs).toEqual({
    text: 'Nothing was written. The agent did not finish: The model is down. Reply to try again.',
  });
  expect(outcome.kept.run).not.toBe(run.id);
});

it('ends the card when its run failed after an approval', async () => {
  const { outcome } = await afterFailure([{ type: 'approval', call, approved: true, by: 'ops', at: '' }]);
  expect(outcome.result.summary).toBe(
    '1 write may have happened. Not confirmed, so check by hand: n8n__create, approved by ops. It was cut short. The agent did not finish: The model is down.',
  );
});
