import { expect, it } from 'vitest';
import { breachText, surveyIdentity } from './identity.ts';
import { reviewPaths } from './paths.ts';
import { answerReviews, namespaceObjects } from './testing/fake-reviews.ts';
import { fakeApi, openWith, readContext } from './testing/harness.ts';
import { Transport } from './transport.ts';

const rule = (verb, resource, group = '') => ({ verbs: [verb], apiGroups: [group], resources: [resource] });

async function survey(rights, requests = 100) {
  const api = await fakeApi({ objects: namespaceObjects('a', 'b', 'shop'), intercept: answerReviews(rights) });
  const cluster = await openWith({ server: api.url });
  return { api, ...(await surveyIdentity(cluster, cluster.reviews, { requests }, readContext())) };
}

it("passes reads and everyone's self reviews, and posts nothing but those", async () => {
  const { api, value } = await survey({ everywhere: [rule('get', 'pods'), rule('list', '*', 'apps')] });
  expect([breachText(value), value.limits]).toEqual([undefined, []]);
  const posted = api.requests.filter(({ method }) => method !== 'GET').map(({ url }) => url);
  expect(new Set(posted)).toEqual(new Set(Object.values(reviewPaths)));
});

it.each([
  [{ everywhere: [rule('get', '*')] }, 'cluster-wide it has access to Secrets; exec, attach and proxy'],
  [{ everywhere: [rule('create', 'subjectaccessreviews', 'authorization.k8s.io')] }, 'create on subjectaccessreviews'],
  [{ byNamespace: { shop: [rule('patch', 'widgets', 'example.com')] } }, 'in namespace shop it has patch on widgets'],
  [
    { byNamespace: { b: [{ ...rule('get', 'secrets'), resourceNames: ['x'] }] } },
    'namespace b it has access to Secrets',
  ],
  [{ webhook: ({ verb }) => verb === 'delete' }, 'cluster-wide it has delete on pods'],
  [{ webhook: ({ namespace, resource }) => namespace === 'a' && resource === 'secrets' }, 'namespace a it has get on'],
])('finds the breach %#', async (rights, breach) => {
  expect(breachText((await survey(rights)).value)).toContain(breach);
});

it('says what it could not cover', async () => {
  const { value } = await survey({ webhook: () => false }, 15);
  expect(value.limits).toEqual(['Only 3 of 5 namespaces were checked.', expect.stringContaining('cannot list')]);
});

it('takes no answer for no proof', async () => {
  expect(await survey({ down: true })).toMatchObject({ state: 'unknown', reason: expect.stringContaining('503') });
});

it('refuses to post a review anywhere else', async () => {
  const api = await fakeApi();
  const transport = new Transport({ server: new URL(api.url), identity: {} }, 1000);
  for (const kind of ['SelfSubjectAccessReview', 'Pod']) {
    const exchange = { path: '/api/v1/namespaces/shop/pods', review: { kind, spec: {} }, ...readContext() };
    await expect(transport.send(exchange)).rejects.toThrow('Lookout never sends such a request');
  }
  expect(api.requests).toEqual([]);
});
