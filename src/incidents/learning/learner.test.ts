import { expect, it } from 'vitest';
import { MINUTE } from '../testing/desk.ts';
import { DAY, openEstate } from '../testing/estate.ts';

const limit = (from, to) => `containers[app].resources.limits.memory: ${from} -> ${to}`;
const recovery = 'Recovered 40 s after the memory limit went 64Mi -> 256Mi';
const worked = { summary: limit('64Mi', '256Mi'), worked: 1, failed: 0 };

async function fixedOnce(options?) {
  const estate = await openEstate(options);
  await estate.starve('api');
  await estate.mend('api');
  return estate;
}

it('learns the cause and the change at recovery, and the incident carries it', async () => {
  const estate = await fixedOnce();
  const [incident] = await estate.desk.incidents();
  const expiresAt = new Date(Date.now() + 180 * DAY).toISOString();
  expect(await estate.entries()).toMatchObject([
    { cause: 'oom-killed', count: 1, recovery, fixes: [worked], expiresAt, incident: incident.id },
  ]);
  expect((await estate.entries())[0].evidence).toContain('OOMKilled');
  expect(incident.recovery).toBe(recovery);
});

it('keeps the first cause when a failed fix broke something else, and says what did not help', async () => {
  const estate = await openEstate();
  await estate.starve('api');
  estate.rollOut('api', { image: 'shop/app:2' }, 'pull');
  await estate.fire('api', 'KubePodNotReady');
  expect(estate.desk.sent.at(-1).report.findings[0].cause).toMatch(/^image/);
  await estate.pass(5 * MINUTE);
  await estate.mend('api');
  const failed = { summary: 'containers[app].image: shop/app:1 -> shop/app:2', worked: 0, failed: 1 };
  expect(await estate.entries()).toMatchObject([{ cause: 'oom-killed', fixes: [worked, failed] }]);
});

it.each([
  ['nothing changed', () => {}, MINUTE],
  ['another workload changed', (estate) => estate.rollOut('web', { memory: '1Gi' }), MINUTE],
  [
    'the log level changed',
    (estate) => estate.rollOut('api', { env: [{ name: 'LOG_LEVEL', value: 'debug' }] }),
    MINUTE,
  ],
  ['the change was hours before', (estate) => estate.rollOut('api', { memory: '1Gi' }), 180 * MINUTE],
  ['the workload was deleted', (estate) => estate.remove('api'), MINUTE],
])('learns nothing when %s', async (_case, act, ms) => {
  const estate = await openEstate();
  await estate.starve('api');
  act(estate);
  await estate.pass(ms);
  await estate.resolve('api');
  expect(await estate.entries()).toEqual([]);
});

it('learns nothing from an alert that expired', async () => {
  const estate = await openEstate({ live: false });
  await estate.starve('api');
  await estate.pass(2 * DAY);
  expect(await estate.desk.incidents()).toMatchObject([{ state: 'resolved' }]);
  expect(await estate.entries()).toEqual([]);
});

it.each([true, false])('tells at once of a second break, with what fixed it (learnt in time: %s)', async (learn) => {
  const estate = await openEstate();
  await estate.starve('api');
  await estate.mend('api', undefined, { learn });
  await estate.desk.pass(MINUTE);
  estate.rollOut('api', { memory: '64Mi' }, 'oom');
  await estate.desk.pass(MINUTE);
  await estate.fire('api');
  await estate.pass(0);
  expect(estate.desk.events()).toEqual(['report', 'resolved', 'report', ...(learn ? [] : ['report'])]);
  expect(estate.desk.sent.at(-1).report.recalled).toMatchObject([{ role: 'precedent', recovery }]);
  await estate.pass(MINUTE);
  await estate.mend('api');
  expect(await estate.entries()).toMatchObject([{ count: 1, fixes: [worked] }]);
});

it('counts a fix as failed when the fault returns by itself, and stays quiet until that lasts', async () => {
  const estate = await fixedOnce();
  await estate.pass(3 * MINUTE);
  estate.suffer('api', 'oom');
  await estate.fire('api');
  const refuted = { count: 1, recovery: null, fixes: [{ ...worked, worked: 0, failed: 1 }] };
  expect(await estate.entries()).toMatchObject([refuted]);
  expect(estate.desk.events()).toEqual(['report', 'resolved']);
  await estate.pass(10 * MINUTE);
  expect(estate.desk.sent[2].report.recalled).toMatchObject([refuted]);
});

it('counts a known fault that clears by itself, but does not keep it longer', async () => {
  const estate = await fixedOnce();
  const [{ expiresAt }] = await estate.entries();
  await estate.pass(DAY);
  estate.suffer('api', 'oom');
  await estate.fire('api');
  await estate.pass(MINUTE);
  await estate.resolve('api');
  expect(await estate.entries()).toMatchObject([{ count: 2, recovery, fixes: [worked], expiresAt }]);
});

it.each(['confirmed', 'corrected', 'wrong'])('leaves the words of an entry that is %s', async (standing) => {
  const estate = await fixedOnce();
  const [entry] = await estate.entries();
  const reviewed = { standing, text: 'The cache is unbounded.', cause: null, by: 'on-call', expiresAt: null };
  await estate.desk.store.transact(({ memory }) => memory.put({ ...entry, ...reviewed }));
  await estate.pass(DAY);
  await estate.starve('api');
  await estate.mend('api', { memory: '1Gi' });
  expect(await estate.entries()).toMatchObject([{ ...reviewed, id: entry.id, count: 2, recovery }]);
});

it.each([
  ['files', false, undefined],
  ['a role that hides rollouts', true, 'forbidden'],
])('with %s, keeps the cause and claims no fix, until it proves to flap', async (_case, live, obstacle) => {
  const estate = await openEstate({ live });
  estate.obstacle = obstacle;
  await estate.starve('api');
  await estate.resolve('api');
  expect(await estate.entries()).toMatchObject([{ cause: 'oom-killed', recovery: null, fixes: [] }]);
  for (let n = 0; n < 4; n++) {
    await estate.pass(2 * MINUTE);
    await estate.fire('api');
    await estate.pass(MINUTE);
    await estate.resolve('api');
  }
  await estate.pass(MINUTE);
  expect(await estate.entries()).toEqual([]);
});

it('tries again after a failed read or a crash, and a replica that was overtaken adds nothing', async () => {
  const estate = await openEstate();
  await estate.starve('api');
  estate.obstacle = 'failed';
  await estate.mend('api');
  estate.obstacle = undefined;
  await estate.desk.pass(MINUTE);
  const { store } = estate.desk;
  const claim = { limit: 1, now: Date.now(), until: Date.now() + MINUTE };
  const [stalled] = await store.transact(({ lessons }) => lessons.claim(claim));
  expect([await estate.learn(), await estate.entries()]).toEqual([false, []]);
  await estate.desk.pass(MINUTE);
  await Promise.all([estate.learn(), estate.learn()]);
  expect(await store.transact(({ lessons }) => lessons.complete(stalled))).toBe(false);
  expect(await estate.entries()).toMatchObject([{ count: 1, recovery, fixes: [worked] }]);
});

it('stores no secret that a fix changed', async () => {
  const estate = await openEstate();
  const secret = ['hunter', '2-8812-x'].join('');
  await estate.starve('api');
  await estate.mend('api', { env: [{ name: 'DB_PASSWORD', value: secret }] });
  const [entry] = await estate.entries();
  expect(entry.recovery).toContain('DB_PASSWORD');
  expect(JSON.stringify(entry)).not.toContain(secret);
});

it('keeps what fired in the history, with or without a cause', async () => {
  const estate = await openEstate();
  const from = Date.now();
  for (let n = 0; n < 3; n++) {
    await estate.fire('web');
    await estate.pass(MINUTE);
    if (n < 2) await estate.resolve('web');
    await estate.pass(MINUTE);
  }
  const since = (time, cluster = 'prod') => estate.desk.store.history.since(cluster, time);
  expect(await since(from)).toMatchObject([
    { alertname: 'KubeDeploymentReplicasMismatch', times: 3, firingMs: 4 * MINUTE, lastAt: from + 4 * MINUTE },
  ]);
  expect(await since(from + 150_000)).toMatchObject([{ times: 2, firingMs: 150_000, firstAt: from + 2 * MINUTE }]);
  expect(await since(from, 'other')).toEqual([]);
});
