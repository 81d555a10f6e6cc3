import { expect, it, onTestFinished } from 'vitest';
import { openStore } from '../store/store.ts';
import { tellNewcomers } from './notify.ts';
import { finding, openDesk } from './testing/desk.ts';
import { firing } from './testing/pipeline.ts';

/** Tells newcomers of an incident with 30 alerts and then `last`. Yields the audience, and the limit of each read. */
async function widen(match, last = firing()) {
  const desk = await openDesk();
  const [id] = await desk.send(...Array.from({ length: 30 }, (_, n) => firing({ alertname: `Rule${n}` })));
  await desk.pass(1000);
  await desk.admit(last);
  const routing = { channels: ['chat', 'team'], routes: new Map([['team', { match }]]) };
  const reads = [];
  const audience = await desk.store.transact(async (tx) => {
    function get(...args) {
      reads.push(args[1]);
      return tx.incidents.get(...args);
    }
    const occasion = { ...desk.options, ...routing, now: Date.now() };
    await tellNewcomers({ ...tx, incidents: { ...tx.incidents, get } }, await tx.incidents.head(id), occasion);
    return tx.threads.audience(id);
  });
  return { audience: audience.sort(), reads };
}

it('reads no alerts when no channel could join', async () => {
  expect(await widen({ minSeverity: 'critical' })).toEqual({ audience: ['chat'], reads: [] });
});

const team = 'a_"b"\\ 100%!';

it.each([
  ['a label', firing({ team }), ['chat', 'team']],
  ['a label in other letters', firing({ team: team.toUpperCase() }), ['chat']],
  ['an annotation', firing({}, { annotations: { team } }), ['chat']],
])('matches %s outside the sample as it should, and reads only the sample', async (_case, last, audience) => {
  expect(await widen({ labels: { team } }, last)).toEqual({ audience, reads: [20] });
});

it.each([
  [true, ['a', 'b']],
  [false, undefined],
])('looks for a cause in other clusters only in a fleet (%s)', async (fleet, clusters) => {
  const store = await openStore('sqlite::memory:', { fleet });
  onTestFinished(() => store.close());
  const report = { revision: 1, status: 'concluded', summary: '', alerts: [], findings: [finding('db')] };
  const open = (cluster) =>
    store.transact(async ({ incidents }) => {
      const id = await incidents.open({ key: cluster, cluster, subject: 'api' }, 1);
      await incidents.save({ ...(await incidents.head(id)), revision: 1, cause: cluster }, 1);
      await incidents.putReport(id, report, 1);
      return id;
    });
  const [id] = [await open('a'), await open('b')];
  expect((await store.incidents.get(id)).report.findings[0].clusters).toEqual(clusters);
});
