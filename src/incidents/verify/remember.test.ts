import { expect, it } from 'vitest';
import { createMemoryDesk } from '../../knowledge/memory/curate.ts';
import { trackRecord } from './remember.ts';
import { mergedFix } from './testing/merged.ts';

const recordOf = ({ store, proposal }) =>
  store.transact((tx) => trackRecord(tx, { ...proposal, kind: 'revert-field' }));

it.each([
  ['worked', 'before'],
  ['worked', 'after'],
  ['did-not-help', 'before'],
  ['did-not-help', 'after'],
])('counts a fix that %s once, %s the learner', async (state, when) => {
  const fix = await mergedFix({ to: '0.25Gi' });
  const { estate, settle } = fix;
  if (when === 'before') await settle(state);
  await estate.mend('api');
  await settle(state);
  const worked = Number(state === 'worked');
  const [entry] = await estate.entries();
  expect(entry.fixes).toEqual([
    { summary: 'containers[app].resources.limits.memory: 64Mi -> 0.25Gi', worked, failed: 1 - worked },
  ]);
  expect([entry.count, entry.recovery !== null]).toEqual([1, state === 'worked']);
  expect(await recordOf(fix)).toEqual({ matches: 1, successes: worked });
});

it.each(['before', 'after'])('keeps no success of a diagnosis called wrong %s, and outlives the rest', async (when) => {
  const fix = await mergedFix();
  const { estate, store, incident, settle } = fix;
  const desk = createMemoryDesk({ store, redact: [], observe: () => undefined });
  await estate.mend('api');
  if (when === 'after') await settle('worked');
  const { id } = await desk.judge(incident, false, 'sam');
  await settle('worked');
  await desk.forget(id, 'sam');
  await store.prune(Date.now() + 1, 100);
  expect(await store.incidents.head(incident.id)).toBeUndefined();
  expect(await recordOf(fix)).toEqual({ matches: 1, successes: 0 });
});
