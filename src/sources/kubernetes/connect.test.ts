import { once } from 'node:events';
import { createServer } from 'node:net';
import fc from 'fast-check';
import { describe, expect, onTestFinished, test } from 'vitest';
import { builtInKinds } from '../../domain/kinds.ts';
import { isReadOnlyPath } from './paths.ts';
import { sendJson, sendStatus } from './testing/fake-api.ts';
import { fakeApi, getPod, listNames, openWith, pod, readContext, readLog } from './testing/harness.ts';

async function cluster(options, settings) {
  const api = await fakeApi({ objects: [pod('api')], ...options });
  return { api, source: await openWith({ server: api.url }, {}, settings) };
}

/** Takes the first requests, one handler each. */
function first(...handlers) {
  return (request, response) => {
    const handler = handlers.shift();
    handler?.(response, request);
    return handler !== undefined;
  };
}

describe('lists', () => {
  const objects = [...'abcdefg'].map((name) => pod(name, { app: 'ag'.includes(name) ? 'web' : 'db' }));

  test('go on past short and empty pages, and name the kind of each item', async () => {
    const { api, source } = await cluster({ objects, maxPage: 2 });
    const context = readContext();
    const query = { type: 'list', group: '', kind: 'Pod', namespace: '', labels: { matchLabels: { app: 'web' } } };
    expect((await source.list(query, (item) => item, context)).value).toEqual([objects[0], objects[6]]);
    expect(context.calls.map(({ status }) => status)).toEqual([200, 200, 200, 200]);
    expect(api.connections).toBe(1);
  });

  test('start over after a 410, without duplicates, but not for ever', async () => {
    let expiries = 1;
    const intercept = (_request, response, url) =>
      url.search.includes('from-4') && expiries-- > 0 && !sendStatus(response, 410, 'too old');
    const { source } = await cluster({ objects, maxPage: 2, intercept });
    expect((await listNames(source)).value).toEqual([...'abcdefg']);
    expiries = 99;
    expect((await listNames(source)).reason).toMatch(/expired 3 times/);
  });

  test.each([
    [(response) => sendJson(response, 200, { items: [], metadata: { continue: 'same' } }), /repeats a page/],
    [(response) => sendJson(response, 200, { hello: 'world' }), /not from a Kubernetes API/],
    [(response) => response.end('<html>Sign in</html>'), /not from a Kubernetes API/],
    [(response) => response.writeHead(404).end('404 page not found'), /not from a Kubernetes API/],
    [(response) => response.writeHead(302, { location: '/api/v1/pods' }).end(), /not followed/],
    [(response) => sendStatus(response, 500, 'etcd is down'), /500 \(etcd is down\)/],
    [(response) => sendStatus(response, 429, 'busy', { 'retry-after': '3600' }), /429 \(busy\)/],
    [(response) => response.write('{"items":[', () => response.destroy()), /broke off/],
  ])('a bad answer is a failure, never an empty list (%#)', async (answer, reason) => {
    const { source } = await cluster({ intercept: (_request, response) => [answer(response)] });
    expect(await listNames(source)).toMatchObject({ obstacle: 'failed', reason: expect.stringMatching(reason) });
  });

  test('selectors stay text', async () => {
    const { api, source } = await cluster({ objects });
    expect((await listNames(source, { labels: { matchLabels: { app: 'web,app=web' } } })).value).toEqual([]);
    await listNames(source, { fields: { 'metadata.name': 'a,b=c&watch=1' } });
    expect(api.requests.map(({ url }) => Object.fromEntries(new URL(url, api.url).searchParams))).toEqual([
      { limit: '1000' },
      { limit: '1000', fieldSelector: 'metadata.name=a\\,b\\=c&watch\\=1' },
    ]);
  });
});

describe('trouble', () => {
  test('404 is absent, and 403 names the permission', async () => {
    const { source } = await cluster({ intercept: first((response) => sendStatus(response, 403, 'forbidden')) });
    expect(await listNames(source, { group: 'apps', kind: 'Deployment' })).toEqual({
      state: 'unknown',
      obstacle: 'forbidden',
      reason: 'This identity may not list deployments.apps in namespace shop (403).',
    });
    expect(await getPod(source, 'gone')).toEqual({ state: 'absent' });
    expect(source.outage()).toBeUndefined();
  });

  test('429, 503 with Retry-After and a reset connection are retried', async () => {
    const busy = (code) => (response) => sendStatus(response, code, 'busy', { 'retry-after': '0' });
    const { source } = await cluster({ intercept: first(busy(429), busy(503), (response) => response.destroy()) });
    const context = readContext();
    expect((await getPod(source, 'api', context)).value).toEqual(pod('api'));
    expect(context.calls.map(({ status }) => status)).toEqual([429, 503, 0, 200]);
  });

  test('a stalled body times out', async () => {
    const { source } = await cluster({ intercept: first((response) => response.write('{')) }, { timeoutMs: 200 });
    expect((await getPod(source)).reason).toBe('Could not get pods in namespace shop: it was silent for 0.2 s.');
  });

  test('at most 16 requests are in flight, and those behind them share the outage', async () => {
    const { source } = await cluster({ intercept: () => true }, { timeoutMs: 200 });
    const context = readContext();
    const reads = await Promise.all(Array.from({ length: 100 }, () => getPod(source, 'api', context)));
    expect(new Set(reads.map(({ obstacle }) => obstacle))).toEqual(new Set(['failed']));
    expect(context.calls).toHaveLength(16);
  });

  test('a refused connection is an outage', async () => {
    const { api, source } = await cluster();
    await api.close();
    await getPod(source);
    expect(source.outage().message).toContain(`Cannot reach the cluster at ${api.url}: the connection was refused.`);
  });

  test('a TLS handshake that never ends is an outage', async () => {
    const server = createServer((socket) => socket.resume().on('error', () => {})).listen(0, '127.0.0.1');
    onTestFinished(() => void server.close());
    await once(server, 'listening');
    const source = await openWith({ server: `https://127.0.0.1:${server.address().port}` }, {}, { timeoutMs: 100 });
    await getPod(source);
    expect(source.outage().message).toContain('no connection in 0.1 s');
  });

  test('cancelled reads end, are no outage, and free their turns', async () => {
    const stop = new AbortController();
    const { api, source } = await cluster({ intercept: () => !stop.abort() });
    const reads = await Promise.all(Array.from({ length: 40 }, () => getPod(source, 'api', readContext(stop.signal))));
    expect(reads.filter(({ reason }) => reason.endsWith('cancelled.'))).toHaveLength(40);
    expect(source.outage()).toBeUndefined();
    api.intercept = undefined;
    expect((await getPod(source)).state).toBe('present');
  });
});

describe('the read-only guard', () => {
  test('Secrets are refused without a request', async () => {
    const { api, source } = await cluster();
    expect((await listNames(source, { kind: 'Secret' })).reason).toBe('Lookout never reads Secrets.');
    expect(api.requests).toEqual([]);
  });

  test('a name stays one path segment', async () => {
    const { api, source } = await cluster();
    const piece = fc.constantFrom('..', '.', '/', '%2f', '?', '#', '\\', 'secrets', 'exec', ' ', '\n', '\ud800', 'é');
    const text = fc.array(piece, { minLength: 1, maxLength: 4 }).map((pieces) => pieces.join(''));
    await fc.assert(
      fc.asyncProperty(text, text, async (namespace, name) => {
        const read = await source.get({ type: 'get', group: '', kind: 'Pod', namespace, name }, readContext());
        expect([read.state, (await readLog(source, { namespace, pod: name })).read.state]).toEqual([
          'absent',
          'absent',
        ]);
      }),
    );
    expect(api.requests.length).toBeGreaterThan(0);
    for (const { url } of api.requests) {
      expect(new URL(url, api.url).pathname).toMatch(/^\/api\/v1\/namespaces\/[^/]+\/pods\/[^/]+(\/log)?$/);
    }
  });

  test.each([
    ['/api/v1/namespaces/secrets/pods/exec', true],
    ['/api/v1/namespaces/a/pods/b/log?container=c', true],
    ['/apis/apps/v1/deployments?limit=1', true],
    ['/api/v1/secrets', false],
    ['/api/v1/namespaces/a/%73ecrets/b', false],
    ['/api/v1/watch/secrets', false],
    ['/api/v1/namespaces/a/pods/..', false],
    ['/api/v1/nodes/a/proxy', false],
    ['/logs/', false],
    ['/version', true],
    ['/version/../logs/', false],
    ...['exec', 'attach', 'proxy', 'portforward'].map((verb) => [`/api/v1/namespaces/a/pods/b/${verb}`, false]),
  ])('%s may be sent: %s', (path, allowed) => {
    expect(isReadOnlyPath(path)).toBe(allowed);
  });
});

describe.each([true, false])('discovery (aggregated: %s)', (aggregated) => {
  const widget = { group: 'toys.test', version: 'v2', kind: 'Widget', plural: 'widgets', namespaced: true };
  const kinds = [
    ...builtInKinds,
    { ...widget, shortNames: ['wg'] },
    { ...widget, version: 'v1' },
    { ...widget, group: 'down.test' },
    { group: '', version: 'v1', kind: 'Secret', plural: 'secrets', namespaced: true },
  ];

  test('finds custom kinds once, and tells an unserved kind from a group that is down', async () => {
    const objects = [{ ...pod('w'), apiVersion: 'toys.test/v2', kind: 'Widget' }];
    const { api, source } = await cluster({ aggregated, kinds, objects, stale: ['down.test'] });
    const groups = ['toys.test', 'none.test', 'down.test'];
    const reads = await Promise.all(groups.map((group) => listNames(source, { group, kind: 'Widget' })));
    expect(reads).toMatchObject([{ value: ['w'] }, { state: 'absent' }, { state: 'unknown', obstacle: 'failed' }]);
    const { value } = await source.kinds(readContext());
    expect(value).toContainEqual({ ...widget, shortNames: ['wg'] });
    expect(value).toHaveLength(builtInKinds.length + 1);
    expect(api.requests.filter(({ url }) => url === '/apis')).toHaveLength(1);
  });

  test('a failed reading is not kept', async () => {
    const { source } = await cluster({ aggregated, intercept: first((response) => sendStatus(response, 500, 'no')) });
    expect((await source.kinds(readContext())).state).toBe('unknown');
    expect((await source.kinds(readContext())).value).toHaveLength(builtInKinds.length);
  });
});
