import { expect, it, vi } from 'vitest';
import { reasonFor } from '../domain/gap-kinds.ts';
import { finding, MINUTE, openDesk } from './testing/desk.ts';
import { firing, resolved, testPipeline } from './testing/pipeline.ts';

const [api, web] = [firing(), firing({ deployment: 'web' })];

it('merges incidents with one root cause, and takes later alerts to the survivor', async () => {
  const desk = await openDesk();
  desk.found = () => ({ findings: [finding('db')] });
  const [survivor] = await desk.send(api);
  const [merged] = await desk.send(web);
  const later = firing({ deployment: 'web', alertname: 'Slow' });
  expect(await desk.send(later)).toEqual([survivor]);
  expect(await desk.incidents()).toMatchObject([{ id: survivor, mergedInto: null, alertCount: 3 }]);
  await desk.send(resolved(api), resolved(later));
  expect(await desk.store.incidents.get(merged)).toMatchObject({ id: merged, mergedInto: survivor, state: 'open' });
  await desk.send(resolved(web));
  expect((await desk.store.incidents.get(merged)).state).toBe('resolved');
  expect(desk.events()).toEqual(['report', 'resolved']);
});

it.each([
  ['a note', { findings: [finding('same', { severity: 'info' })] }],
  ['a rule', { findings: [finding('same', { object: { kind: 'AlertRule' } })] }],
  [
    'a fault near subjects that are gone',
    { findings: [finding('same')], gaps: [{ source: 'kubernetes', reason: reasonFor('subject-gone', '') }] },
  ],
])('does not merge on %s', async (_case, found) => {
  const desk = await openDesk();
  desk.found = () => found;
  await desk.send(api, web);
  expect(desk.events()).toEqual(['report', 'report']);
});

it('tells of the end of an incident that was told before it merged', async () => {
  const desk = await openDesk();
  desk.found = () => ({ status: 'degraded' });
  const ids = await desk.send(api, web);
  desk.found = () => ({ findings: [finding('db')] });
  await desk.pass(MINUTE);
  await desk.send(resolved(api), resolved(web));
  expect(desk.events()).toEqual(['report', 'report', 'report', 'resolved', 'resolved']);
  expect(new Set(desk.sent.slice(3).map(({ incident }) => incident.id))).toEqual(new Set(ids));
});

it.each([
  ['wording', { findings: [finding('db', { title: '7 restarts' })] }, [1]],
  ['cause', { findings: [finding('cache')] }, [1, 2]],
  ['severity', { findings: [finding('db', { severity: 'warning' })] }, [1, 2]],
  ['change', { findings: [finding('db', { change: { revision: '8', fields: [] } })] }, [1, 2]],
  ['status', { findings: [finding('db')], status: 'inconclusive' }, [1, 2]],
])('after a new %s, has sent the revisions that it should', async (_case, found, revisions) => {
  const desk = await openDesk();
  desk.found = () => ({ findings: [finding('db')] });
  await desk.send(api);
  desk.found = () => found;
  await desk.send(firing({ alertname: 'Slow' }));
  expect(desk.sent.map(({ report }) => report.revision)).toEqual(revisions);
  expect(await desk.incidents()).toMatchObject([{ investigations: 2, report: { revision: revisions.length } }]);
});

it('tries a degraded report again, ever more rarely, and tells only of the recovery', async () => {
  const desk = await openDesk();
  desk.found = () => ({ status: 'degraded' });
  await desk.send(api);
  for (let n = 0; n < 8; n++) await desk.pass(15_000);
  expect(desk.requests).toHaveLength(4);
  desk.found = () => ({});
  for (let n = 0; n < 3; n++) await desk.pass(10 * MINUTE);
  expect(desk.requests).toHaveLength(5);
  expect(desk.sent.map(({ report }) => report.status)).toEqual(['degraded', 'concluded']);
});

const change = { revision: '2', fields: [] };
const awaitingCommit = {
  findings: [finding('db', { change })],
  gaps: [{ source: 'git', reason: reasonFor('commit-late', '2 s') }],
};

it('tells of a commit that Git was too slow to name, once', async () => {
  const desk = await openDesk();
  desk.found = () => awaitingCommit;
  await desk.send(api);
  desk.found = () => ({ findings: [finding('db', { change: { ...change, source: { commit: 'abc' } } })] });
  await desk.pass(15_000);
  expect(desk.sent.map(({ report }) => report.findings[0].change.source)).toEqual([undefined, { commit: 'abc' }]);
  desk.found = () => awaitingCommit;
  await desk.send(firing({ alertname: 'Slow' }));
  expect(await desk.incidents()).toMatchObject([{ report: { revision: 2 } }]);
});

it('stops looking for the commit while Git stays slow', async () => {
  const desk = await openDesk();
  desk.found = () => awaitingCommit;
  await desk.send(api);
  for (let n = 0; n < 6; n++) await desk.pass(10 * MINUTE);
  expect([desk.requests.length, desk.sent.length]).toEqual([4, 1]);
});

it('holds the deadline against an investigation that ignores its signal', async () => {
  const investigate = vi.fn(() => new Promise(() => {}));
  const { pipeline, sent } = await testPipeline({ investigate, deadlines: { investigation: 50 } });
  await pipeline.start();
  await pipeline.receive([api]);
  await vi.waitFor(() => expect(sent).toHaveLength(1), { timeout: 10_000 });
  expect(sent[0].report).toMatchObject({ status: 'degraded', summary: expect.stringContaining('passed its deadline') });
  expect(investigate.mock.calls[0][1].signal.aborted).toBe(true);
});

it('reports a job that keeps failing, and sets it aside', async () => {
  const { pipeline, store, sent } = await testPipeline({ investigate: () => Promise.reject(new Error('bad')) });
  await pipeline.receive([api]);
  await pipeline.admit();
  for (const _ of [1, 2]) await store.transact(({ queue }) => queue.claim({ limit: 1, now: Date.now(), until: 0 }));
  await pipeline.start();
  await vi.waitFor(() => expect(sent[0]?.report.status).toBe('degraded'), { timeout: 10_000 });
  expect(await store.backlog()).toMatchObject({ jobs: 0, jobsSetAside: 1 });
});
