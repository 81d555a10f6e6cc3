import { expect, test } from 'vitest';
import { NOW } from '../../diagnose/testing/cluster.ts';
import { temporaryStore } from '../../store/testing/temporary.ts';
import { createTaskDesk } from '../board/desk.ts';
import { createPlanner } from '../work/planner.ts';
import { recordingAudits } from './record.ts';
import { takeAuditSlots } from './schedule.ts';
import { audited, clusterOf, privileged } from './testing/audits.ts';

const DAY = 86_400_000;
const { signal } = new AbortController();

async function scheduled() {
  const { store } = await temporaryStore();
  const desk = createTaskDesk({ store, redact: [], planner: createPlanner({ clusters: ['eu', 'us'], agents: [] }) });
  const take = (now) => store.transact((tx) => takeAuditSlots(tx, { policy: { schedule: '0 6 * * *' }, desk }, now));
  const cards = async () => (await desk.list({ limit: 10 })).items;
  await take(NOW);
  return { store, desk, take, cards };
}

test('missed slots give one card, however many replicas look', async () => {
  const { take, cards } = await scheduled();
  expect(await cards()).toEqual([]);
  const [first] = await Promise.all([take(NOW + 3 * DAY), take(NOW + 3 * DAY)]);
  expect(new Date(first.dueAt).toISOString()).toBe('2026-03-05T06:00:00.000Z');
  expect(await cards()).toMatchObject([{ kind: 'audit', clusters: ['eu', 'us'], requestedBy: '(schedule)' }]);
});

test('a scheduled audit is recorded and told once, and an asked one does not use up its news', async () => {
  const { store, desk, take, cards } = await scheduled();
  const report = await audited([clusterOf('eu', [privileged('api')]), 'us']);
  const routes = new Map([['eu-only', { match: { clusters: ['eu'] } }]]);
  const perform = recordingAudits(async () => ({ outcome: 'done', result: { summary: '', report } }), {
    ...{ store, scheduled: true, channels: ['all', 'eu-only'], routes },
  });
  const tally = async (task) => (await perform({ task, step: 0 }, signal)).result.summary.split(',')[0];
  expect(await tally(await desk.add({ request: 'audit' }, { name: 'sre', can: ['ask'] }))).toBe('1 new');
  await take(NOW + DAY);
  const card = (await cards()).find(({ requestedBy }) => requestedBy === '(schedule)');
  expect([await tally(card), await tally(card)]).toEqual(['1 new', '1 new']);
  expect((await store.backlog()).messages).toBe(1);
  expect(await tally({ ...card, id: 'next' })).toBe('0 new');
  expect((await store.audits.list({ limit: 1 })).items).toMatchObject([{ id: 'next', open: 1, status: 'degraded' }]);
});

test('a cluster that stays down is a gap of a scheduled audit, and blocks only an asked one', async () => {
  const perform = recordingAudits(async () => ({ outcome: 'retry', reason: 'It is down.' }), {});
  const child = { kind: 'audit', parent: 'p', steps: [{}, {}], requestedBy: '(schedule)', attempts: 4 };
  const outcome = (more) => perform({ task: { ...child, ...more }, step: 1 }, signal);
  expect(await outcome({})).toEqual({ outcome: 'done', result: { summary: 'It is down.' } });
  expect((await outcome({ attempts: 3 })).outcome).toBe('retry');
  expect((await outcome({ requestedBy: 'sre' })).outcome).toBe('retry');
});
