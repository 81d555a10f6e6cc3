import { expect, it, onTestFinished, vi } from 'vitest';
import { answerReviews } from '../sources/kubernetes/testing/fake-reviews.ts';
import { fakeApi, getPod, openWith, pod } from '../sources/kubernetes/testing/harness.ts';
import { guardIdentities } from './serve-identity.ts';

const everywhere = [{ verbs: ['delete'], apiGroups: [''], resources: ['pods'] }];

async function guarded(rights, required) {
  const api = await fakeApi({ objects: [pod('api')], intercept: answerReviews(rights) });
  const guard = guardIdentities([await openWith({ server: api.url })], { required, onCall() {} });
  onTestFinished(guard.close);
  const told = [];
  guard.tellTo((level, _cluster, message) => told.push(`${level}: ${message}`));
  return { api, guard, told, cluster: guard.clusters[0] };
}

it('only warns by default', async () => {
  const { told, cluster } = await guarded({ everywhere }, false);
  await vi.waitFor(() => expect(told).toEqual([expect.stringMatching(/^warn: .* delete on pods/)]));
  expect((await getPod(cluster)).state).toBe('present');
});

it.each([
  ['reads once the proof passes', []],
  ['stops if the proof then fails', everywhere],
])('starts while the API server is down, and %s', async (_, rules) => {
  const rights = { down: true, everywhere: rules };
  const { api, guard, told, cluster } = await guarded(rights, true);
  await guard.beforeStart();
  expect(await getPod(cluster)).toMatchObject({ obstacle: 'failed', reason: expect.stringContaining('proven') });
  expect(told).toEqual([expect.stringContaining('Alerts are accepted')]);
  expect(api.requests.filter(({ method }) => method === 'GET')).toEqual([]);
  rights.down = false;
  if (rules.length > 0) expect((await guard.refusal).message).toContain('delete on pods');
  else await vi.waitFor(() => expect(told.at(-1)).toBe('info: The identity is read-only.'), 10_000);
  expect((await getPod(cluster)).state).toBe(rules.length > 0 ? 'unknown' : 'present');
});
