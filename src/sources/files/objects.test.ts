import { expect, test } from 'vitest';
import { sourceOf } from './objects.ts';
import { ask, context, getQuery, listQuery, logsQuery, pod } from './testing/files.ts';

const pods = [pod('a', { labels: { app: 'api' } }), pod('b', {}, { spec: { nodeName: 'n1' } })];

test.each([
  [getQuery('Pod', 'shop', 'a'), 'a', 'a'],
  [getQuery('Pod', 'shop', 'z'), 'absent', 'absent'],
  [getQuery('Pod', 'other', 'a'), 'left-out', 'absent'],
  [getQuery('Namespace', '', 'shop'), 'left-out', 'absent'],
  [getQuery('Secret', 'shop', 'db'), 'left-out', 'left-out'],
  [listQuery('Pod', ''), ['a', 'b'], ['a', 'b']],
  [listQuery('Pod', 'shop', { labels: { matchLabels: { app: 'api' } } }), ['a'], ['a']],
  [listQuery('Pod', '', { fields: { 'spec.nodeName': 'n1' } }), ['b'], ['b']],
  [listQuery('Pod', 'shop', { labels: { matchLabels: { app: 'db' } } }), [], []],
  [listQuery('Pod', 'other'), 'left-out', []],
  [listQuery('EndpointSlice', 'shop'), 'left-out', []],
  [listQuery('Rollout', 'shop', { group: 'argoproj.io' }), 'left-out', 'absent'],
  [logsQuery('app'), 'left-out', 'absent'],
])('%j is %j, or %j when complete', async (query, partial, complete) => {
  expect(await ask(sourceOf(pods), query)).toEqual(partial);
  expect(await ask(sourceOf(pods, { complete: true }), query)).toEqual(complete);
});

test('says what the file leaves out', async () => {
  const reason = async (query) => (await sourceOf(pods).list(query, (item) => item, context)).reason;
  expect(await reason(listQuery('EndpointSlice', 'shop'))).toBe('The file holds no EndpointSlices.');
  expect(await reason(listQuery('Pod', 'other'))).toBe('The file holds no Pods in namespace other.');
});

test('keeps the newest of duplicates, in either order', async () => {
  const versions = [pod('a', { resourceVersion: '99' }), pod('a', { resourceVersion: '100' })];
  for (const objects of [versions, versions.toReversed()]) {
    const read = await sourceOf(objects).list(
      listQuery('Pod', 'shop'),
      (item) => item.metadata.resourceVersion,
      context,
    );
    expect(read.value).toEqual(['100']);
  }
});

test('now is the newest time that has passed', () => {
  const metadata = { creationTimestamp: '2026-01-01T10:00:00Z', deletionTimestamp: '2026-01-01T12:00:00Z' };
  const status = {
    notAfter: '2027-01-01T00:00:00Z',
    containerStatuses: [{ lastState: { terminated: { finishedAt: '2026-01-01T10:05:00Z' } } }],
  };
  const objects = [pod('a', metadata, { status })];
  const logs = [{ query: logsQuery('app'), lines: [{ at: '2026-01-01T10:06:00Z', text: 'x' }] }];
  expect(sourceOf(objects).now()).toBe(Date.parse('2026-01-01T10:05:00Z'));
  expect(sourceOf(objects, { logs }).now()).toBe(Date.parse('2026-01-01T10:06:00Z'));
});

test('serves events.k8s.io events in the core shape', async () => {
  const metadata = { name: 'e', namespace: 'shop' };
  const event = {
    apiVersion: 'events.k8s.io/v1',
    kind: 'Event',
    metadata,
    regarding: { name: 'a' },
    note: 'n',
    deprecatedCount: 3,
  };
  const query = listQuery('Event', 'shop', { fields: { 'involvedObject.name': 'a' } });
  expect((await sourceOf([event]).list(query, (item) => item, context)).value).toEqual([
    { apiVersion: 'v1', kind: 'Event', metadata, involvedObject: { name: 'a' }, message: 'n', count: 3 },
  ]);
});

test('names custom kinds from their definition, or else guesses', async () => {
  const spec = { group: 'x.io', names: { kind: 'Mouse', plural: 'mice', shortNames: ['ms'] } };
  const cluster = sourceOf([
    { apiVersion: 'apiextensions.k8s.io/v1', kind: 'CustomResourceDefinition', metadata: { name: 'mice.x.io' }, spec },
    { apiVersion: 'x.io/v2', kind: 'Mouse', metadata: { name: 'm', namespace: 'shop' } },
    { apiVersion: 'x.io/v1', kind: 'Policy', metadata: { name: 'p' } },
  ]);
  expect((await cluster.kinds(context)).value.filter(({ group }) => group === 'x.io')).toEqual([
    { group: 'x.io', version: 'v2', kind: 'Mouse', plural: 'mice', namespaced: true, shortNames: ['ms'] },
    { group: 'x.io', version: 'v1', kind: 'Policy', plural: 'policies', namespaced: false, shortNames: [] },
  ]);
});
