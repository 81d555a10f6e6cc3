// lane: last
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { largestEntryBytes } from '../../src/domain/memory.ts';
import { MINUTE } from '../../src/incidents/testing/desk.ts';
import { openEstate } from '../../src/incidents/testing/estate.ts';

async function flap(estate, name) {
  for (let n = 0; n < 4; n++) {
    await estate.fire(name);
    await estate.pass(MINUTE);
    await estate.resolve(name);
    await estate.pass(2 * MINUTE);
  }
}

/** Each plays one incident. Those that yield a cause were fixed by a change. */
const stories = {
  async fixed(estate, name) {
    await estate.starve(name);
    await estate.mend(name);
    return 'oom-killed';
  },
  async fixedAtTheSecondTry(estate, name) {
    await estate.starve(name);
    estate.rollOut(name, { memory: '96Mi' }, 'oom');
    await estate.pass(5 * MINUTE);
    await estate.mend(name);
    return 'oom-killed';
  },
  async brokenTwice(estate, name) {
    await stories.fixed(estate, name);
    await estate.pass(5 * MINUTE);
    return stories.fixed(estate, name);
  },
  async badImage(estate, name) {
    estate.rollOut(name, { image: 'shop/app:typo' }, 'pull');
    await estate.pass(MINUTE);
    await estate.fire(name);
    await estate.pass(MINUTE);
    await estate.mend(name, { image: 'shop/app:1' });
    return 'image-not-found';
  },
  async degraded(estate, name) {
    estate.obstacle = 'failed';
    await estate.starve(`${name}-unread`);
    await estate.mend(`${name}-unread`, undefined, { learn: false });
    estate.obstacle = undefined;
    await estate.learn();
    estate.remove(`${name}-unread`);
  },
  async clearsByItself(estate, name) {
    await estate.starve(`${name}-spiky`);
    await estate.resolve(`${name}-spiky`);
    estate.remove(`${name}-spiky`);
  },
  async flapsWithACause(estate, name) {
    estate.suffer(`${name}-flaky`, 'oom');
    await flap(estate, `${name}-flaky`);
    estate.remove(`${name}-flaky`);
  },
  flapsForNothing: flap,
};

it('a month of 200 incidents leaves one entry for each cause that was fixed, and nothing else', async () => {
  const estate = await openEstate();
  const from = Date.now();
  const incident = fc.tuple(fc.constantFrom(...Object.keys(stories)), fc.constantFrom('api', 'cart', 'mail', 'web'));
  const expected = {};
  for (const [story, name] of fc.sample(incident, { seed: 7, numRuns: 200, unbiased: true })) {
    const cause = await stories[story](estate, name);
    if (cause) expected[`${name} ${cause}`] = (expected[`${name} ${cause}`] ?? 0) + 1;
    await estate.pass(210 * MINUTE);
  }

  const { store } = estate.desk;
  const { items } = await store.incidents.list({ limit: 1000, state: 'resolved' });
  expect(items).toHaveLength(200);
  const degraded = estate.desk.sent.filter(({ event, report }) => event === 'report' && report.status === 'degraded');
  expect(degraded.length).toBeGreaterThan(10);
  expect(items.filter(({ episodes }) => episodes >= 4).length).toBeGreaterThan(20);
  const history = await store.history.since('prod', from);
  expect(history.reduce((sum, { times }) => sum + times, 0)).toBe(items.reduce((sum, each) => sum + each.episodes, 0));

  const entries = await estate.entries();
  const learnt = entries.map(({ object, cause, count }) => [`${object.name} ${cause}`, count]);
  expect(learnt.sort()).toEqual(Object.entries(expected).sort());
  for (const entry of entries) {
    expect(entry.recovery).toMatch(/^Recovered 40 s after the (memory limit|image) went \S+ -> (256Mi|shop\/app:1)$/);
    expect(entry.evidence).toMatch(/OOMKilled|not found/);
    expect(entry.fixes.reduce((sum, { worked }) => sum + worked, 0)).toBe(entry.count);
    expect(entry.fixes.filter(({ summary, worked }) => summary.endsWith('96Mi') && worked > 0)).toEqual([]);
    expect(Buffer.byteLength(JSON.stringify(entry))).toBeLessThanOrEqual(largestEntryBytes);
  }
});
