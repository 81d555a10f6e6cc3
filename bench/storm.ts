// An alert storm against the built server, beside a bare Node server under the same load. See docs/performance.md.
// `tsx bench/storm.ts [PART...]` runs only some of: acknowledgement, drain, deployment, memory.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../src/domain/errors.ts';
import type { IncidentPage } from '../src/domain/incidents.ts';
import type { Notification } from '../src/domain/work.ts';
import { type Figure, percentile, publish } from './lib/figures.ts';
import { type Answer, sendAll, type Target } from './lib/load.ts';
import { bodyOf, brokenDeployment, distinctAlert, distinctWorkload } from './lib/storm-alerts.ts';
import { type Lookout, type Running, startBare, startLookout, waitFor } from './lib/storm-servers.ts';

const stormSize = 10_000;
const connections = 50;
const pairs = 5;
const middle = stormSize / 2;

const workloads = (length: number): object[] => Array.from({ length }, (_, n) => distinctWorkload(n)).flat();
const cluster = workloads(stormSize);
const storm = Array.from({ length: stormSize }, (_, n) =>
  bodyOf([distinctAlert(n, n === middle ? 'critical' : 'warning')]),
);

async function using<S extends Running, T>(starting: Promise<S>, work: (server: S) => Promise<T>): Promise<T> {
  const server = await starting;
  return work(server).finally(server.stop);
}

async function send(server: Target, bodies: readonly string[], width = connections): Promise<Answer[]> {
  const answers = await sendAll(server, bodies, width);
  assert.equal(answers.filter(({ status }) => status === 202).length, bodies.length, 'Not every answer was 202.');
  return answers;
}

async function isIdle(server: Lookout): Promise<boolean> {
  const metrics = await (await server.get('/metrics')).text();
  return ['inbox', 'queue', 'outbox'].every((name) => metrics.includes(`\nlookout_${name}_depth 0\n`));
}

async function p99Of(server: Target): Promise<number> {
  await sleep(500);
  const times = (await send(server, storm)).map(({ ms }) => ms);
  return percentile(times, 99);
}

/** Each run has a new process that is not warmed up. Alternating lets both meet the same noise. */
async function acknowledgement(): Promise<Figure[]> {
  const runs: { bare: number; lookout: number }[] = [];
  while (runs.length < pairs) {
    const bare = await using(startBare(), p99Of);
    const lookout = await using(
      startLookout(cluster, () => undefined),
      p99Of,
    );
    runs.push({ bare, lookout });
    console.error(`p99: bare ${bare.toFixed(1)} ms, Lookout ${lookout.toFixed(1)} ms`);
  }
  const median = (pick: (run: (typeof runs)[number]) => number): number => percentile(runs.map(pick), 50);
  return [
    { name: 'Bare server, p99 acknowledgement (ms)', value: median((run) => run.bare) },
    { name: 'Lookout, p99 acknowledgement (ms)', value: median((run) => run.lookout) },
    { name: `Lookout / bare, median of ${pairs} pairs`, value: median((run) => run.lookout / run.bare), atMost: 3 },
  ];
}

function drain(): Promise<Figure[]> {
  const reportedAt = new Map<string | undefined, number>();
  function note({ report }: Notification): void {
    // A fast wrong answer must not count.
    if (report?.status !== 'concluded') return;
    for (const { labels } of report.alerts) {
      if (!reportedAt.has(labels.deployment)) reportedAt.set(labels.deployment, performance.now());
    }
  }
  return using(startLookout(cluster, note), async (server) => {
    const start = performance.now();
    const sentAt = (await send(server, storm))[middle]?.at ?? Number.NaN;
    await waitFor(() => reportedAt.size === stormSize, 125);
    const times = [...reportedAt.values()];
    const criticalAt = reportedAt.get(distinctAlert(middle).deployment) ?? Number.POSITIVE_INFINITY;
    const overtaking = times.filter((at) => at > sentAt && at < criticalAt).length;
    return [
      { name: 'Alerts without a delivered root cause', value: stormSize - reportedAt.size, atMost: 0 },
      { name: 'First alert to last delivered report (s)', value: (Math.max(...times) - start) / 1000, atMost: 120 },
      { name: 'Critical alert, 202 to delivered report (ms)', value: criticalAt - sentAt },
      { name: 'Warnings delivered while the critical alert waited', value: overtaking, atMost: 0 },
    ];
  });
}

function deployment(): Promise<Figure[]> {
  const { objects, alerts: podAlerts } = brokenDeployment(500);
  const messages: Notification[] = [];
  return using(
    startLookout(objects, (message) => messages.push(message)),
    async (server) => {
      const bodies = podAlerts.map((labels) => bodyOf([labels]));
      await send(server, bodies);
      assert.ok(await waitFor(() => isIdle(server), 30), 'The pod alerts were not worked off in 30 s.');
      const { items } = (await (await server.get('/api/v1/incidents?limit=200')).json()) as IncidentPage;
      assert.equal(items[0]?.report?.findings[0]?.cause, 'oom-killed');
      const held = items.flatMap(({ alerts }) => alerts).length;
      return [
        { name: 'Incidents from 500 pod alerts of one Deployment', value: items.length, atMost: 1 },
        { name: 'Pod alerts missing from them', value: podAlerts.length - held, atMost: 0 },
        { name: 'Messages about them', value: messages.length },
      ];
    },
  );
}

/** Ten waves of 10,000 new alerts about 200 Deployments, each wave reported and delivered before the next. */
function memory(): Promise<Figure[]> {
  const group = (serial: number, wave: number): string =>
    bodyOf(Array.from({ length: 50 }, (_, shard) => ({ ...distinctAlert(serial), shard: `${wave}-${shard}` })));
  return using(
    startLookout(workloads(200), () => undefined),
    async (server) => {
      await sleep(2000);
      const idle = server.rssMb();
      const after: number[] = [];
      while (after.length < 10) {
        const bodies = Array.from({ length: 200 }, (_, n) => group(n, after.length));
        await send(server, bodies, 4);
        assert.ok(await waitFor(() => isIdle(server), 60), 'A wave was not worked off in 60 s.');
        after.push(server.rssMb());
      }
      console.error(`RSS after each wave: ${after.map(Math.round).join(', ')} MB`);
      // Garbage comes and goes, and a leak raises the floor.
      const [early, late] = [Math.min(...after.slice(1, 5)), Math.min(...after.slice(6))];
      await sleep(20_000);
      return [
        { name: 'Idle RSS (MB)', value: idle, atMost: 150 },
        { name: 'Lowest RSS after 20,000 to 50,000 alerts (MB)', value: early },
        { name: 'Lowest RSS after 70,000 to 100,000 alerts (MB)', value: late },
        { name: 'Later RSS / earlier RSS', value: late / early, atMost: 1.15 },
        { name: 'Highest RSS after a wave (MB)', value: Math.max(...after) },
        { name: 'RSS 20 s after the last wave (MB)', value: server.rssMb() },
      ];
    },
  );
}

try {
  const asked = process.argv.slice(2);
  const figures: Figure[] = [];
  for (const [name, part] of Object.entries({ acknowledgement, drain, deployment, memory })) {
    if (asked.length === 0 || asked.includes(name)) figures.push(...(await part()));
  }
  publish(figures);
} catch (error) {
  console.error(messageOf(error));
  process.exitCode = 2;
}
