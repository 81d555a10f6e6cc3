// lane: side
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest';
import { startFleet } from './testing/crash-fleet.ts';
import { startPostgres } from './testing/postgres.ts';

const seed = Number(process.env.FC_SEED ?? 1);
const timeout = 900_000;
const patience = { timeout: 300_000, interval: 500 };

/** Moments are counted in the server's own progress where they can be, so the load is the same on any machine. */
function moments(count, run) {
  const moment = fc.record({
    during: fc.constantFrom('start', 'delivery', 'delivery', 'load', 'load', 'load', 'load', 'load'),
    alerts: fc.integer({ min: 1, max: 40 }),
    ms: fc.integer({ min: 0, max: 500 }),
  });
  return fc.sample(fc.noBias(moment), { numRuns: count, seed: seed * 10 + run });
}

async function reach(life, { during, alerts, ms }) {
  if (during === 'start') return Promise.race([sleep(ms * 2), life.url]);
  await life.after('acknowledged', alerts);
  if (during === 'load') return sleep(ms % 20);
  life.withhold();
  return Promise.race([life.after('withheld'), life.after('acknowledged', 20)]);
}

/** Starts a replica and kills it, again and again, until the moments are used up. Replicas share the list. */
async function killAt(fleet, remaining) {
  let kills = 0;
  for (let moment = remaining.shift(); moment; moment = remaining.shift()) {
    const life = fleet.launch();
    await reach(life, moment);
    expect(await life.end('SIGKILL'), life.log()).toBe('SIGKILL');
    kills++;
  }
  return kills;
}

async function killAmongThree(fleet, remaining) {
  const kills = await Promise.all([1, 2, 3].map(() => killAt(fleet, remaining)));
  return kills.reduce((sum, count) => sum + count);
}

/** Kills a replica that is holding a message, and then starts nothing: the two others must take its work over. */
async function loseOneOfThree(fleet) {
  const doomed = fleet.launch();
  doomed.withhold();
  await Promise.all([doomed.after('withheld'), doomed.after('acknowledged', 20).then(doomed.hush)]);
  const survivors = [fleet.launch(0), fleet.launch(0)];
  await Promise.all(survivors.map(({ url }) => url));
  expect(await doomed.end('SIGKILL'), doomed.log()).toBe('SIGKILL');
  return survivors;
}

async function backlogOf(fleet, life) {
  const metrics = await (await fleet.get(life, '/metrics')).text();
  const gauges = metrics.matchAll(/^lookout_(\w+_(?:depth|set_aside)) (\S+)$/gm);
  return Object.fromEntries([...gauges].map(([, name, value]) => [name, Number(value)]));
}

/** By id: the incidents that the API lists, and those that the receiver was told of or that others merged into. */
async function incidentsOf(fleet, life) {
  // On a busy machine a page can pass the server's deadline for the database, and is then refused.
  const read = (route) =>
    vi.waitFor(async () => {
      const response = await fleet.get(life, `/api/v1/incidents${route}`);
      expect(response.status, route).toBe(200);
      return response.json();
    }, patience);
  const incidents = new Map();
  for (let cursor = ''; cursor !== null; ) {
    const { items, next } = await read(`?limit=50${cursor && `&cursor=${cursor}`}`);
    for (const incident of items) incidents.set(incident.id, incident);
    cursor = next;
  }
  const ids = new Set([...incidents.keys(), ...fleet.received.map(({ notification }) => notification.incident.id)]);
  for (const id of ids) {
    if (!incidents.has(id)) incidents.set(id, await read(`/${id}`));
    if (incidents.get(id).mergedInto) ids.add(incidents.get(id).mergedInto);
  }
  return incidents;
}

/** What a reader would learn from a message. One more alert of a known kind is no news. */
function gistOf({ event, incident, report }) {
  const findings = report.findings.map(({ cause, object }) => [cause, object?.name]);
  const kinds = new Set(incident.alerts.map(({ labels }) => `${labels.alertname} ${labels.severity}`));
  return JSON.stringify([incident.id, event, incident.state, report.status, findings, [...kinds].sort()]);
}

/** The groups of messages that agree in `shared`, and not in `same`. */
function disagreeing(messages, shared, same) {
  const groups = new Map();
  for (const message of messages)
    groups.set(shared(message), (groups.get(shared(message)) ?? new Set()).add(same(message)));
  return [...groups].filter(([, values]) => values.size > 1).map(([group]) => group);
}

async function expectNothingLost(fleet, life, { run, stops }) {
  await vi.waitFor(async () => {
    // The gauges are read one by one, so work that passes between two stages can hide from a single scrape.
    for (let scrape = 0; scrape < 3; scrape++) {
      expect(await backlogOf(fleet, life), life.log()).toMatchObject({
        inbox_depth: 0,
        queue_depth: 0,
        outbox_depth: 0,
      });
    }
  }, patience);
  const { acknowledged, answers, received } = fleet;
  const incidents = await incidentsOf(fleet, life);
  const rootOf = (incident) => (incident.mergedInto ? rootOf(incidents.get(incident.mergedInto)) : incident);
  const roots = [...new Set([...incidents.values()].map(rootOf))];
  const taken = received.filter((message) => message.taken);
  const takenKeys = new Set(taken.map(({ key }) => key));
  const told = new Set(taken.map(({ notification }) => notification.incident.id));
  const filed = roots.flatMap(({ alerts }) => alerts.map(({ labels }) => labels.serial));
  const filedOnce = new Set(filed);
  const merged = roots.filter(
    ({ alerts }) => new Set(alerts.flatMap(({ labels }) => labels.deployment ?? [])).size > 1,
  );
  console.log(
    `${run} (seed ${seed}): ${stops} stops, ${acknowledged.size} alerts acknowledged, ${answers.get(503) ?? 0} 503s, ` +
      `${roots.length} incidents (${merged.length} of several workloads), ${takenKeys.size} messages, ` +
      `${received.length - takenKeys.size} duplicates`,
  );

  const subjects = (list) => list.map(({ id, subject }) => `${id} ${subject}`);
  const keyOf = ({ key }) => key;
  const faults = {
    lostAlerts: [...acknowledged].filter((serial) => !filedOnce.has(serial)),
    withoutReport: subjects(roots.filter(({ report }) => !report)),
    givenUp: subjects(roots.filter(({ report }) => report?.gaps.some(({ source }) => source === 'lookout'))),
    neverTold: subjects(roots.filter(({ id }) => !told.has(id))),
    neverSentAgain: received.map(keyOf).filter((key) => !key || !takenKeys.has(key)),
    keysWithTwoBodies: disagreeing(received, keyOf, ({ body }) => body),
    saidTwice: disagreeing(received, ({ notification }) => gistOf(notification), keyOf),
    otherAnswers: [...answers.keys()].filter((status) => ![0, 202, 503].includes(status)),
    setAside: Object.entries(await backlogOf(fleet, life)).filter(([, count]) => count !== 0),
  };
  expect(Object.fromEntries(Object.entries(faults).filter(([, list]) => list.length > 0))).toEqual({});
  expect(filed.length, 'alerts that are in two incidents').toBe(filedOnce.size);
  expect(roots.length, 'incidents').toBeGreaterThan(acknowledged.size / 2);
  expect(merged.length, 'incidents of several workloads').toBeGreaterThan(0);
}

describe('the embedded database', { timeout }, () => {
  it('loses nothing to kill -9 at 50 random moments', async () => {
    const fleet = await startFleet();
    const stops = await killAt(fleet, moments(50, 1));
    await expectNothingLost(fleet, fleet.launch(0), { run: 'SIGKILL, embedded', stops });
  });

  it('exits with 0 on SIGTERM under load, and loses nothing', async () => {
    const fleet = await startFleet();
    const stops = 4;
    for (let stop = 1; stop <= stops; stop++) {
      const life = fleet.launch(4);
      await life.after('acknowledged', 200);
      if (stop === stops) {
        life.withhold();
        await Promise.all([life.after('withheld'), life.after('acknowledged', 100).then(life.hush)]);
      }
      expect(await life.end('SIGTERM'), life.log()).toBe(0);
    }
    await expectNothingLost(fleet, fleet.launch(0), { run: 'SIGTERM, embedded', stops });
  });
});

describe('three replicas on PostgreSQL', { timeout }, () => {
  let postgres;
  beforeAll(async () => {
    postgres = await startPostgres();
  });
  afterAll(() => postgres?.stop());

  it('lose nothing to 50 kills, and take over from one that stays dead', async () => {
    const fleet = await startFleet(await postgres.createDatabase());
    const kills = await killAmongThree(fleet, moments(49, 2));
    const [survivor] = await loseOneOfThree(fleet);
    await expectNothingLost(fleet, survivor, { run: 'SIGKILL, PostgreSQL', stops: kills + 1 });
  });

  it('stay up and lose nothing when PostgreSQL crashes in the middle', async () => {
    const fleet = await startFleet(await postgres.createDatabase());
    const before = await killAmongThree(fleet, moments(23, 3));

    const replicas = [1, 2, 3].map(() => fleet.launch(1));
    const each = (event, times) => Promise.all(replicas.map((life) => life.after(event, times)));
    await each('acknowledged', 10);
    await Promise.all([each('refused'), postgres.restart(2000)]);
    await each('acknowledged', 10);
    for (const life of replicas) expect(await life.end('SIGKILL'), life.log()).toBe('SIGKILL');

    const after = await killAmongThree(fleet, moments(23, 4));
    const [survivor] = await loseOneOfThree(fleet);
    const stops = before + replicas.length + after + 1;
    await expectNothingLost(fleet, survivor, { run: 'SIGKILL, PostgreSQL restarted', stops });
  });
});
