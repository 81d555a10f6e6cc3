import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { finding, MINUTE, openDesk } from './testing/desk.ts';
import { firing, resolved } from './testing/pipeline.ts';

const api = firing();
const podAlert = (n) =>
  firing({ alertname: 'KubePodNotReady', deployment: '', pod: `api-7d9f8b6c54-${String(n).padStart(5, 'x')}` });

async function cycle(desk, alert, firesMs, restsMs) {
  const begun = desk.begin(alert);
  await desk.send(begun);
  await desk.pass(firesMs);
  await desk.send(desk.end(begun));
  await desk.pass(restsMs);
}

describe('deliveries', () => {
  it('end in the right state in any order, with any copies', async () => {
    const desk = await openDesk();
    const history = fc.record({ ended: fc.integer({ min: 0, max: 3 }), ongoing: fc.boolean() });
    const order = fc.infiniteStream(fc.nat(99));
    let run = 0;
    const property = fc.asyncProperty(
      fc.array(history, { minLength: 1, maxLength: 3 }),
      order,
      async (given, random) => {
        const histories = given.map(({ ended, ongoing }) => ({ ended, ongoing: ongoing || ended === 0 }));
        const deployment = `app-${run++}`;
        const deliveries = histories.flatMap(({ ended, ongoing }, n) => {
          const at = (episode) =>
            firing({ deployment, alertname: `Rule${n}` }, { startsAt: `2026-01-01T09:${episode}0:00.000Z` });
          const past = Array.from({ length: ended }, (_, episode) => [at(episode), resolved(at(episode))]).flat();
          return ongoing ? [...past, at(ended)] : past;
        });
        const shuffled = deliveries
          .flatMap((alert) => (random.next().value < 40 ? [alert, alert] : [alert]))
          .map((alert) => [random.next().value, alert])
          .sort(([a], [b]) => a - b)
          .map(([, alert]) => alert);
        const ids = new Set();
        while (shuffled.length) ids.add(...(await desk.send(...shuffled.splice(0, 1 + (random.next().value % 3)))));

        const incident = await desk.store.incidents.get([...ids][0]);
        expect(ids.size).toBe(1);
        expect(incident.state).toBe(histories.some(({ ongoing }) => ongoing) ? 'open' : 'resolved');
        expect(incident.report).not.toBeNull();
        expect(Object.fromEntries(incident.alerts.map(({ labels, status }) => [labels.alertname, status]))).toEqual(
          Object.fromEntries(histories.map(({ ongoing }, n) => [`Rule${n}`, ongoing ? 'firing' : 'resolved'])),
        );
      },
    );
    await fc.assert(property, { numRuns: 40 });
  });

  it('make one incident, and a small message, of 500 pods and their Deployment', async () => {
    const desk = await openDesk();
    await desk.send(...Array.from({ length: 500 }, (_, n) => podAlert(n)), api);
    expect((await desk.incidents()).map(({ subject, alerts }) => [subject, alerts.length])).toEqual([
      ['Deployment shop/api', 501],
    ]);
    expect(desk.sent.map(({ incident }) => [incident.alerts.length, incident.alertCount])).toEqual([[20, 501]]);
    expect(desk.requests[0].alerts).toContainEqual(api);
  });

  it('of more pods under one rule are looked at together', async () => {
    const desk = await openDesk();
    for (let n = 0; n < 10; n++) await desk.send(podAlert(n));
    await desk.pass(MINUTE);
    expect(desk.requests.map(({ alerts }) => alerts.length)).toEqual([1, 10]);
    expect(desk.events()).toEqual(['report']);
  });
});

describe('a re-fire', () => {
  it('opens a new incident after reopenWithin', async () => {
    const desk = await openDesk();
    await cycle(desk, api, MINUTE, 61 * MINUTE);
    await desk.send(desk.begin(api));
    expect((await desk.incidents()).map(({ state }) => state)).toEqual(['open', 'resolved']);
    expect(desk.events()).toEqual(['report', 'resolved', 'report']);
  });

  it('is told once it has lasted', async () => {
    const desk = await openDesk();
    await cycle(desk, api, MINUTE, MINUTE);
    await desk.send(desk.begin(api));
    expect(await desk.incidents()).toMatchObject([{ state: 'open', episodes: 2 }]);
    expect(desk.events()).toEqual(['report', 'resolved']);
    await desk.pass(5 * MINUTE);
    expect(desk.sent[2]).toMatchObject({ event: 'report', incident: { state: 'open' }, report: { revision: 1 } });
  });

  it.each([
    ['after a long outage', 20 * MINUTE, []],
    ['with a new cause', MINUTE, [finding('other')]],
  ])('is told at once %s', async (_case, firesMs, findings) => {
    const desk = await openDesk();
    await cycle(desk, api, firesMs, MINUTE);
    desk.found = () => ({ findings });
    await desk.send(desk.begin(api));
    expect(desk.events()).toEqual(['report', 'resolved', 'report']);
  });
});

describe('a flapper', () => {
  it.each([
    [4 * MINUTE, 36 * MINUTE, 'with "for: 5m" it would have fired 0 times, not 36'],
    [MINUTE, 3 * MINUTE, 'with "keep_firing_for: 5m" it would have fired 1 time, not 36'],
    [300, 200, 'with "keep_firing_for: 5m" it would have fired 1 time, not 36'],
  ])('that fires for %i ms and rests for %i ms makes 3 messages and a rule fix', async (firesMs, restsMs, fix) => {
    const desk = await openDesk();
    for (let n = 0; n < 36; n++) await cycle(desk, api, firesMs, restsMs);
    await desk.pass(60 * MINUTE);
    expect(await desk.incidents()).toMatchObject([{ state: 'resolved', episodes: 36, investigations: 2 }]);
    expect(desk.events()).toEqual(['report', 'resolved', 'resolved']);
    const title = `KubeDeploymentReplicasMismatch flaps: ${fix}`;
    expect(desk.sent[2].report).toMatchObject({ revision: 2, findings: [{ cause: 'rule-flapping', title }] });
  });

  it('gets its rule fix when its last end is admitted together with its next firing', async () => {
    const desk = await openDesk();
    for (let n = 0; n < 3; n++) await cycle(desk, api, MINUTE, 3 * MINUTE);
    const fourth = desk.begin(api);
    await desk.send(fourth);
    await desk.pass(MINUTE);
    const ended = desk.end(fourth);
    await desk.pass(3 * MINUTE);
    await desk.send(ended, desk.begin(api));
    expect(await desk.incidents()).toMatchObject([
      { state: 'open', report: { findings: [{ cause: 'rule-flapping' }] } },
    ]);
  });

  it('is not told while it ends within the wait, until it has a rule fix', async () => {
    const desk = await openDesk({ policy: { wait: 5 * MINUTE } });
    for (let n = 0; n < 3; n++) await cycle(desk, api, MINUTE, 10 * MINUTE);
    expect(desk.requests).toEqual([]);
    await cycle(desk, api, MINUTE, 60 * MINUTE);
    expect(desk.events()).toEqual(['report', 'resolved']);
    expect(desk.sent[1].report.findings).toMatchObject([{ cause: 'rule-flapping' }]);
  });
});

it('waits with a warning, but not with a critical alert', async () => {
  const desk = await openDesk({ policy: { wait: 5 * MINUTE } });
  await desk.send(api, firing({ deployment: 'db', severity: 'page' }));
  expect(desk.sent.map(({ incident }) => incident.subject)).toEqual(['Deployment shop/db']);
  await desk.pass(5 * MINUTE);
  expect(desk.sent[1].incident.subject).toBe('Deployment shop/api');
});

it("runs each day's sweep anew, over the whole cluster, and closes it", async () => {
  const desk = await openDesk();
  desk.found = () => ({ findings: [finding('db')] });
  await desk.send(api);
  const sweep = firing({ alertname: 'ScheduledHealthSweep' });
  for (let day = 0; day < 2; day++) {
    const today = desk.begin(sweep);
    for (const copy of [today, today, desk.end(today)]) await desk.send(copy);
    await desk.pass(10 * MINUTE);
  }
  expect(desk.requests.slice(1)).toEqual([1, 2].map(() => ({ targets: [{ type: 'cluster' }], alerts: [] })));
  expect(desk.events()).toEqual(['report', 'report', 'report']);
  expect((await desk.incidents()).map(({ state }) => state)).toEqual(['resolved', 'resolved', 'open']);
});

it('sweeps only the namespace that a sweep alert names', async () => {
  const desk = await openDesk();
  await desk.send(firing({ alertname: 'ScheduledHealthSweep', sweep_namespace: 'shop' }));
  expect(desk.requests).toEqual([{ targets: [{ type: 'namespace', namespace: 'shop' }], alerts: [] }]);
  expect(await desk.incidents()).toMatchObject([{ subject: 'Scheduled sweep of shop', state: 'resolved' }]);
});

it.each([
  [{ alertname: 'DatasourceNoData' }, 'open', /could not evaluate "Disk full", because its query returned no data/],
  [{ alertname: 'DatasourceError' }, 'open', /because its data source failed/],
  [{ alertname: 'TestAlert', instance: 'Grafana' }, 'resolved', /test notification arrived/],
])("does not take Grafana's %o for a fault of what it names", async (labels, state, summary) => {
  const desk = await openDesk();
  await desk.send(api);
  await desk.send(firing({ rulename: 'Disk full', ...labels }, { annotations: { summary: 'The disk is full' } }));
  expect(desk.requests).toHaveLength(1);
  expect(desk.sent[1]).toMatchObject({ incident: { state, alertCount: 1 }, report: { findings: [] } });
  expect(desk.sent[1].report.summary).toMatch(summary);
});

describe('an alert that no finding explains', () => {
  const note = firing({ alertname: 'Quota', severity: 'info' });
  const outage = firing({ alertname: 'PaymentsDown', severity: 'critical' });

  it('is told once when it joins an open incident', async () => {
    const desk = await openDesk();
    await desk.send(note);
    await desk.send(outage);
    await desk.send(outage);
    await desk.pass(30 * MINUTE);
    expect(desk.events()).toEqual(['report', 'report']);
    expect(desk.sent[1].report.alerts.map(({ labels }) => labels.alertname)).toContain('PaymentsDown');
  });

  it('is not taken for a flap of another rule', async () => {
    const desk = await openDesk();
    await cycle(desk, note, MINUTE, MINUTE);
    await desk.send(desk.begin(outage));
    expect(desk.events()).toEqual(['report', 'resolved', 'report']);
  });

  it('is reported when its end overtakes it in one batch', async () => {
    const desk = await openDesk();
    await desk.send(resolved(outage), outage);
    expect(desk.events()).toEqual(['report', 'resolved']);
  });
});

it('says nothing of a further rule that the cause already told explains', async () => {
  const desk = await openDesk();
  desk.found = () => ({ findings: [finding('cause')] });
  await desk.send(firing({ alertname: 'Slow', severity: 'warning' }));
  await desk.send(firing({ alertname: 'Down', severity: 'critical' }));
  expect(desk.events()).toEqual(['report']);
});
