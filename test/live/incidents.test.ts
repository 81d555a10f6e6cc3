// lane: side
import { afterAll, beforeAll, expect, it } from 'vitest';
import { present } from '../../src/domain/reads.ts';
import { reconcile } from '../../src/incidents/reconcile.ts';
import { finding, MINUTE, openDesk } from '../../src/incidents/testing/desk.ts';
import { firing } from '../../src/incidents/testing/pipeline.ts';
import { startPostgres } from './testing/postgres.ts';

let postgres;
beforeAll(async () => {
  postgres = await startPostgres();
});
afterAll(() => postgres?.stop());

it('samples, merges, reconciles, expires and reopens on PostgreSQL', async () => {
  const desk = await openDesk({ url: await postgres.createDatabase() });
  const pods = Array.from({ length: 30 }, (_, n) => firing({ deployment: '', alertname: 'PodDown', pod: `db-${n}` }));
  async function list(alerts) {
    await desk.pass(MINUTE);
    const alertmanager = async () => present({ run: 'one', startedAt: 0, alerts });
    await reconcile({ cluster: 'prod', alertmanager }, new AbortController().signal, desk.options);
  }
  desk.found = () => ({ findings: [finding('db')] });
  const [survivor] = await desk.send(...pods);
  const [merged] = await desk.send(firing());
  expect(desk.sent.map(({ incident }) => [incident.alerts.length, incident.alertCount])).toEqual([[20, 30]]);
  expect(await desk.store.incidents.get(merged)).toMatchObject({ mergedInto: survivor, alertCount: 31 });

  await list(pods);
  await list([]);
  const [{ alerts }] = await desk.incidents();
  expect(alerts.filter(({ status }) => status === 'firing')).toEqual([firing()]);
  await desk.pass(25 * 60 * MINUTE);
  expect(desk.events()).toEqual(['report', 'resolved']);
  expect(await desk.send(desk.begin(firing()))).toEqual([survivor]);
  expect(await desk.incidents()).toMatchObject([{ state: 'open', episodes: 2 }]);
});
