import { expect, it, onTestFinished, vi } from 'vitest';
import { temporaryStore } from '../../store/testing/temporary.ts';
import { createBoard } from './board.ts';
import { ops, planner } from './testing/bench.ts';

const until = (check) => vi.waitFor(check, { timeout: 10_000, interval: 5 });

function started(store, performer, more = {}) {
  const news = [];
  const board = createBoard({ store, planner, performer, redact: [], observe: (each) => news.push(each), ...more });
  onTestFinished(() => board.stop(0));
  board.start();
  const reaches = (id, shape) => until(async () => expect(await board.desk.get(id)).toMatchObject(shape));
  return { ...board, news, reaches };
}

it('goes on after a clean shutdown from the stored step, with no try counted', async () => {
  const { store } = await temporaryStore();
  const signals = [];
  const first = started(store, async ({ step }, signal) => {
    if (step === 0) return { outcome: 'done', kept: 'the key' };
    return new Promise(() => signals.push(signal));
  });
  const { id } = await first.desk.add({ request: 'Why?' }, ops);
  await until(() => expect(signals).toHaveLength(1));
  await first.stop(0);
  expect(signals[0].aborted).toBe(true);
  await first.reaches(id, { state: 'queued', attempts: 0, steps: [{ done: true }, { done: false }] });

  const second = started(store, async ({ step, kept }) => ({
    outcome: 'done',
    result: { summary: `${step}: ${kept}` },
  }));
  await second.reaches(id, { state: 'done', attempts: 0, result: { summary: '1: the key' } });
  expect([...first.news, ...second.news].map(({ state, by }) => [state, by])).toEqual([
    ['queued', 'ops'],
    ['queued', null],
    ['done', null],
  ]);
});

it('counts a step that throws or hangs as a try, and stores no secret from it', async () => {
  const { store } = await temporaryStore();
  const secret = `ghp_${'aB3d'.repeat(9)}`;
  const performer = ({ task }) =>
    task.clusters[0] === 'eu' ? Promise.reject(new Error(`Bad ${secret}`)) : new Promise(() => {});
  const { desk, reaches, news } = started(store, performer, { stepDeadlineMs: 1 });
  const { id } = await desk.add({ request: `Is ${secret} valid?`, clusters: ['eu', 'us'] }, ops);
  const retrying = (words) => ({ state: 'queued', attempts: 1, retry: { reason: expect.stringContaining(words) } });
  await reaches(id, { children: [retrying('Bad'), retrying('did not end within')] });
  expect(JSON.stringify([news, await desk.get(id)])).not.toContain(secret);
});

it('answers for a live cluster behind twenty that hang', async () => {
  const { store } = await temporaryStore();
  const performer = ({ task, reaching }) =>
    task.clusters[0] === 'live'
      ? Promise.resolve({ outcome: 'done', result: { summary: 'Fine.' } })
      : reaching(new Promise(() => {}));
  const { desk, reaches } = started(store, performer, { patienceMs: 1 });
  const hanging = Array.from({ length: 20 }, (_, at) => `c${at}`);
  const { id } = await desk.add({ request: 'Why?', clusters: [...hanging, 'live'] }, ops);
  await reaches(id, { children: [...hanging.map(() => ({ state: 'running' })), { state: 'done' }] });
});
