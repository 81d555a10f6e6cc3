import Libsql from 'libsql';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { firing, reportAlerts, resolved } from '../incidents/testing/pipeline.ts';
import { bearer, testServer, until } from './testing/server.ts';

const bodyOf = (...alerts) => JSON.stringify({ alerts });
const body = bodyOf(firing());
const notStored = { status: 503, error: 'The alerts could not be stored. Send them again.' };
const notAvailable = { status: 503, error: 'The database is not available.' };

afterEach(() => vi.restoreAllMocks());

describe('the server', () => {
  it('answers 503 while the database is locked, and recovers', async () => {
    const { post, get, path } = await testServer();
    const other = new Libsql(path);
    await until(() => other.exec('begin immediate'));
    expect(await post(body)).toEqual(notStored);
    expect(await get('/readyz')).toEqual(notAvailable);
    expect(await get('/healthz')).toEqual({ status: 'ok' });
    other.exec('rollback');
    expect((await post(body)).status).toBe(202);
    expect(await get('/readyz')).toEqual({ status: 'ok' });
  });

  it('answers 503 while the database hangs, and recovers', async () => {
    const { post, get, store, incidents } = await testServer();
    const { setTimeout: schedule } = globalThis;
    // The deadlines of 2 s and 5 s pass a hundred times faster.
    const timers = vi.spyOn(globalThis, 'setTimeout');
    timers.mockImplementation((run, ms, ...rest) => schedule(run, [2000, 5000].includes(ms) ? ms / 100 : ms, ...rest));
    let release: () => void;
    const hang = store.transact(() => new Promise((resolve) => (release = resolve)));
    await until(() => expect(release).toBeDefined());
    const answers = await Promise.all([post(body), get('/readyz'), get('/api/v1/incidents'), get('/healthz')]);
    timers.mockRestore();
    release();
    await hang;
    expect(answers).toEqual([notStored, notAvailable, notAvailable, { status: 'ok' }]);
    expect((await post(body)).status).toBe(202);
    expect(await incidents()).toHaveLength(1);
  });

  it('is not ready while it stops, and still stores what comes', async () => {
    let finish: () => void;
    const investigate = (...given) => new Promise((resolve) => (finish = () => resolve(reportAlerts(...given))));
    const { post, get, stop, store } = await testServer({ investigate });
    await post(body);
    await until(() => expect(finish).toBeDefined());
    const stopped = stop();
    expect(await get('/readyz')).toEqual({ status: 503, error: 'The server is stopping.' });
    expect((await post(bodyOf(firing({ deployment: 'web' })))).status).toBe(202);
    finish();
    await stopped;
    expect((await store.inbox.backlog()).waiting).toBe(1);
  });

  it('counts what it does in /metrics', async () => {
    const { post, metrics } = await testServer();
    await post(bodyOf(firing(), firing({ alertname: 'Watchdog' })));
    await post(body, bearer('wrong'));
    const counts = [
      'lookout_webhook_requests_total{code="202"} 1',
      'lookout_webhook_requests_total{code="401"} 1',
      'lookout_alerts_total{outcome="ignored"} 1',
      'lookout_investigations_total{outcome="concluded"} 1',
      'lookout_queue_depth 0',
    ];
    await until(async () => expect(await metrics()).toEqual(expect.arrayContaining(counts)));
  });
});

describe('the API', () => {
  const names = ({ items }) => items.map(({ alerts }) => alerts[0].labels.deployment);

  it('opens to apiToken and to users who may read', async () => {
    const users = ['read', 'approve'].map((right) => ({ token: () => right, can: [right] }));
    const { get } = await testServer({ access: { apiToken: () => 'api', users } });
    const statuses = (route) =>
      Promise.all(['api', 'read', 'approve', 'hook', ''].map(async (token) => (await get(route, token)).status));
    expect(await statuses('/api/v1/incidents')).toEqual([200, 200, 403, 401, 401]);
    expect(await statuses('/api/v1/incidents/unknown')).toEqual([404, 404, 403, 401, 401]);
  });

  it('is closed when no token is configured', async () => {
    const { get } = await testServer({ access: {} });
    const error = 'The API is closed. Set server.apiToken to open it.';
    expect(await get('/api/v1/incidents', 'hook')).toEqual({ status: 401, error });
  });

  it('pages newest first, whatever arrives meanwhile', async () => {
    const { get, post, admitted } = await testServer();
    const fire = (...names) => post(bodyOf(...names.map((deployment) => firing({ deployment })))).then(admitted);
    await fire('a', 'b', 'c', 'd');
    const first = await get('/api/v1/incidents?limit=2');
    await fire('e');
    const second = await get(`/api/v1/incidents?limit=2&cursor=${first.next}`);
    expect([names(first), names(second), second.next]).toEqual([['d', 'c'], ['b', 'a'], null]);
  });

  it('filters by state', async () => {
    const { get, post, admitted } = await testServer();
    const [a, b, c] = ['a', 'b', 'c'].map((deployment) => firing({ deployment }));
    await post(bodyOf(a, b, c));
    await post(bodyOf(resolved(b))).then(admitted);
    expect(names(await get('/api/v1/incidents?state=open'))).toEqual(['c', 'a']);
    expect(names(await get('/api/v1/incidents?state=resolved'))).toEqual(['b']);
  });

  it.each([
    ['limit=0', 'limit must be a whole number, 1 or more.'],
    ['limit=many', 'limit must be a whole number, 1 or more.'],
    ['cursor=x', 'cursor must be the "next" of an earlier page.'],
    ['state=firing', 'state must be "open" or "resolved".'],
  ])('refuses %s', async (query, error) => {
    const { get } = await testServer();
    expect(await get(`/api/v1/incidents?${query}`)).toEqual({ status: 400, error });
  });
});

it('serves the OpenAPI document that docs/ holds (write it anew with vitest --update)', async () => {
  const { url } = await testServer();
  const document = await (await fetch(`${url}/openapi.json`)).json();
  expect(Object.keys(document.paths)).toEqual(expect.arrayContaining(['/webhook/grafana', '/api/v1/incidents/{id}']));
  await expect(`${JSON.stringify(document, null, 2)}\n`).toMatchFileSnapshot('../../docs/openapi.json');
});
