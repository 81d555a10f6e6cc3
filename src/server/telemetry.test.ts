import { closeSync, existsSync, openSync, readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { pino } from 'pino';
import { afterEach, expect, it, vi } from 'vitest';
import { temporaryFolder } from '../store/testing/temporary.ts';
import { createTelemetry } from './telemetry.ts';
import { appendLines, writeLines } from './telemetry-lines.ts';
import { createLog } from './telemetry-log.ts';

afterEach(() => vi.useRealTimers());

const log = pino({ enabled: false });
const work = { jobs: 4, messages: 3, setAside: 2, jobsSetAside: 1, oldestJobMs: 1500, oldestMessageMs: 250 };

it('shows the backlog, and counters at zero', async () => {
  vi.useFakeTimers({ toFake: ['Date'], now: 100_000 });
  const inbox = { backlog: async () => ({ waiting: 7, setAside: 5, oldestAt: 91_000 }) };
  const runs = {
    unfinished: async () => [
      { state: 'queued', updatedAt: 96_000 },
      { state: 'waiting', updatedAt: 0 },
    ],
  };
  const open = [
    { state: 'blocked', cards: 5, requests: 1 },
    { state: 'queued', cards: 9, requests: 2 },
  ];
  const store = { inbox, runs, tasks: { open: async () => open }, backlog: async () => work, transact: async () => {} };
  const { text } = await createTelemetry({ log }, store, ['webhook-1']).scrape();
  expect(text.split('\n')).toEqual(
    expect.arrayContaining([
      'lookout_database_up 1',
      'lookout_inbox_depth 7',
      'lookout_inbox_oldest_seconds 9',
      'lookout_inbox_set_aside 5',
      'lookout_queue_depth 4',
      'lookout_queue_oldest_seconds 1.5',
      'lookout_queue_set_aside 1',
      'lookout_outbox_depth 3',
      'lookout_outbox_oldest_seconds 0.25',
      'lookout_outbox_set_aside 2',
      'lookout_runs_queued 1',
      'lookout_runs_oldest_seconds 4',
      'lookout_runs_running 0',
      'lookout_runs_waiting 1',
      'lookout_tasks_open 3',
      'lookout_tasks_blocked 1',
      'lookout_storage_errors_total 0',
      'lookout_investigations_total{outcome="degraded"} 0',
      'lookout_notifications_total{channel="webhook-1",outcome="rejected"} 0',
      'lookout_outside_calls_total{source="loki",outcome="unanswered"} 0',
    ]),
  );
  const manual = readFileSync('docs/operations.md', 'utf8');
  const names = [...text.matchAll(/^# TYPE (lookout_\w+)/gm)].map(([, name]) => name);
  expect(names.filter((name) => !manual.includes(`\`${name}\``))).toEqual([]);
});

it('answers each scrape while the database hangs, and asks it only once', async () => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  const hang = vi.fn(() => new Promise(() => {}));
  const store = { inbox: { backlog: hang }, runs: { unfinished: hang }, backlog: hang, transact: hang };
  const telemetry = createTelemetry({ log }, store, []);
  for (const _scrape of [1, 2]) {
    const scrape = telemetry.scrape();
    await vi.advanceTimersByTimeAsync(2000);
    expect((await scrape).text).toMatch(/^lookout_queue_depth Nan$.*^lookout_database_up 0$/ims);
  }
  expect(hang).toHaveBeenCalledTimes(4);
});

it('thins out a repeating error, and says by how much', () => {
  vi.useFakeTimers({ toFake: ['Date'], now: 0 });
  const lines = [];
  const thinned = createLog({ write: (line) => lines.push(JSON.parse(line)) });
  for (let n = 0; n < 500; n++) thinned.error({ n }, 'The database failed');
  thinned.error({}, 'Another');
  vi.setSystemTime(1000);
  thinned.error({ n: 500 }, 'The database failed');
  expect(lines.slice(19)).toMatchObject([{ n: 19, level: 'error' }, { msg: 'Another' }, { n: 500, skipped: 480 }]);
});

it.skipIf(!existsSync('/dev/full'))('counts what a full disk loses, says so once, and writes again later', async () => {
  const path = join(temporaryFolder(), 'lines');
  const descriptors = [openSync('/dev/full', 'w'), openSync(path, 'a')];
  const errors = [];
  let target = 0;
  const lines = writeLines(
    () => descriptors[target],
    (code) => errors.push(code),
  );
  for (const batch of ['a\nb\n', 'c\n', 'd\n']) {
    target = Number(batch === 'd\n');
    lines.write(batch);
    await lines.flush();
  }
  for (const descriptor of descriptors) closeSync(descriptor);
  expect([lines.lost(), errors, readFileSync(path, 'utf8')]).toEqual([3, ['ENOSPC'], 'd\n']);
});

it('holds at most 4 MiB for an output that is stuck', () => {
  const lines = writeLines(() => new Promise(() => {}));
  for (let n = 0; n < 5000; n++) lines.write(`${'x'.repeat(1023)}\n`);
  expect(lines.lost()).toBe(5000 - 4096);
});

it('goes on in a new file after a rotation', async () => {
  const path = join(temporaryFolder(), 'audit');
  const lines = appendLines(path, () => {});
  lines.write('old\n');
  await lines.flush();
  renameSync(path, `${path}.1`);
  lines.reopen();
  lines.write('new\n');
  await lines.flush();
  expect([`${path}.1`, path].map((file) => readFileSync(file, 'utf8'))).toEqual(['old\n', 'new\n']);
});
