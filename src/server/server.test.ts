import { once } from 'node:events';
import { request } from 'node:http';
import fc from 'fast-check';
import Libsql from 'libsql';
import { pino } from 'pino';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { firing, reportAlerts } from '../incidents/testing/pipeline.ts';
import { temporaryStore } from '../store/testing/temporary.ts';
import { startServer } from './server.ts';

const body = JSON.stringify({ alerts: [firing()] });
const bearer = (token) => ({ authorization: `Bearer ${token}` });

async function start(access = { apiToken: () => 'api' }) {
  const { store, path } = await temporaryStore();
  const { url, stop } = await startServer({
    listen: { host: '127.0.0.1', port: 0 },
    access: { webhookToken: () => 'hook', users: [], ...access },
    store,
    clusters: [{ name: 'prod' }],
    channels: new Map(),
    investigate: reportAlerts,
    redact: [],
    log: pino({ enabled: false }),
  });
  onTestFinished(stop);
  const answer = async (response) => ({ status: response.status, ...(await response.json()) });
  const post = (body, headers = {}) =>
    fetch(`${url}/webhook/alertmanager`, { method: 'POST', body, headers: { ...bearer('hook'), ...headers } }).then(
      answer,
    );
  const get = (route, token = 'api') => fetch(url + route, { headers: bearer(token) }).then(answer);
  return { url, path, post, get };
}

describe('the webhook', () => {
  it('takes any Content-Type and any usual encoding as the same alert', async () => {
    const { post, get } = await start();
    const types = ['application/json; charset=utf-8', 'application/x-www-form-urlencoded', 'text/plain', 'json', ''];
    const utf16 = () => Buffer.from(`\ufeff${body}\r\n`, 'utf16le');
    const answers = await Promise.all([
      ...types.map((type) => post(body, { 'content-type': type })),
      ...[Buffer.from(`\ufeff${body}`), utf16(), utf16().swap16()].map((bytes) => post(bytes)),
    ]);
    const { items } = await get('/api/v1/incidents');
    expect(items).toHaveLength(1);
    expect(answers).toEqual(Array(8).fill({ status: 202, incidents: [items[0].id] }));
  });

  it('answers 401 to any other token, before the body has come', async () => {
    const { url, post, get } = await start();
    for (const authorization of ['', 'Bearer', 'Bearer api', 'Bearer hoo', 'Bearer hook2', 'Basic hook', 'hook']) {
      expect((await post(body, { authorization })).status).toBe(401);
    }
    const unfinished = request(`${url}/webhook/alertmanager`, { method: 'POST', headers: { 'content-length': 100 } });
    unfinished.flushHeaders();
    const [response] = await once(unfinished, 'response');
    expect([response.statusCode, response.headers['www-authenticate']]).toEqual([401, 'Bearer']);
    unfinished.destroy();
    expect((await get('/api/v1/incidents')).items).toEqual([]);
  });

  it('answers 400 to a malformed body, and 413 to a large one', async () => {
    const { post } = await start();
    const error = 'The body is not JSON. Send an Alertmanager webhook body.';
    for (const text of [undefined, '', '{"alerts":']) expect(await post(text)).toEqual({ status: 400, error });
    expect(await post('{}')).toEqual({ status: 400, error: expect.stringContaining('it has no "alerts" list') });
    expect((await post('['.repeat(100_000) + ']'.repeat(100_000))).status).toBe(400);
    expect(await post(' '.repeat(30 * 2 ** 20))).toEqual({ status: 413, error: expect.stringContaining('4 MiB') });
  });

  it('stores an alert whatever its labels hold', async () => {
    const { post, get } = await start();
    const text = fc.oneof(fc.string({ unit: 'binary' }), fc.constantFrom('a\0b', '\ud800', "'; --", '__proto__'));
    const labels = fc.dictionary(fc.oneof(text, fc.constantFrom('alertname', 'namespace', 'pod')), text, {
      minKeys: 1,
    });
    const property = fc.asyncProperty(labels, async (labels) => {
      const { incidents } = await post(JSON.stringify({ alerts: [{ labels }] }));
      expect((await get(`/api/v1/incidents/${incidents[0]}`)).state).toBe('open');
    });
    await fc.assert(property, { numRuns: 40 });
  });

  it('answers 503 while the database is locked, and recovers', async () => {
    const { post, get, path } = await start();
    const other = new Libsql(path);
    await vi.waitFor(() => other.exec('begin immediate'));
    expect(await post(body)).toEqual({ status: 503, error: 'The alerts could not be stored. Send them again.' });
    expect(await get('/readyz')).toEqual({ status: 503, error: 'The database is not available.' });
    expect(await get('/healthz')).toEqual({ status: 'ok' });
    other.exec('rollback');
    expect((await post(body)).status).toBe(202);
    expect(await get('/readyz')).toEqual({ status: 'ok' });
  });
});

describe('the API', () => {
  it('opens to apiToken and to users who may read', async () => {
    const users = ['read', 'approve'].map((right) => ({ token: () => right, can: [right] }));
    const { get } = await start({ apiToken: () => 'api', users });
    const statuses = (route) =>
      Promise.all(['api', 'read', 'approve', 'hook', ''].map(async (token) => (await get(route, token)).status));
    expect(await statuses('/api/v1/incidents')).toEqual([200, 200, 403, 401, 401]);
    expect(await statuses('/api/v1/incidents/unknown')).toEqual([404, 404, 403, 401, 401]);
  });

  it('is closed when no token is configured', async () => {
    const { get } = await start({});
    const error = 'The API is closed. Set server.apiToken to open it.';
    expect(await get('/api/v1/incidents', 'hook')).toEqual({ status: 401, error });
  });

  it('pages newest first, whatever arrives meanwhile', async () => {
    const { get, post } = await start();
    const fire = (...names) => post(JSON.stringify({ alerts: names.map((deployment) => firing({ deployment })) }));
    const names = ({ items }) => items.map(({ alerts }) => alerts[0].labels.deployment);
    await fire('a', 'b', 'c', 'd');
    const first = await get('/api/v1/incidents?limit=2');
    await fire('e');
    const second = await get(`/api/v1/incidents?limit=2&cursor=${first.next}`);
    expect([names(first), names(second), second.next]).toEqual([['d', 'c'], ['b', 'a'], null]);
  });

  it.each([
    ['limit=0', 'limit must be a whole number, 1 or more.'],
    ['limit=many', 'limit must be a whole number, 1 or more.'],
    ['cursor=x', 'cursor must be the "next" of an earlier page.'],
  ])('refuses %s', async (query, error) => {
    const { get } = await start();
    expect(await get(`/api/v1/incidents?${query}`)).toEqual({ status: 400, error });
  });
});

it('counts what it does in /metrics', async () => {
  const { url, post } = await start();
  await post(JSON.stringify({ alerts: [firing(), firing({ alertname: 'Watchdog' })] }));
  await post(body, bearer('wrong'));
  await vi.waitFor(async () => {
    expect((await (await fetch(`${url}/metrics`)).text()).split('\n')).toEqual(
      expect.arrayContaining([
        'lookout_webhook_requests_total{code="202"} 1',
        'lookout_webhook_requests_total{code="401"} 1',
        'lookout_alerts_total{outcome="ignored"} 1',
        'lookout_investigations_total{outcome="concluded"} 1',
        'lookout_queue_depth 0',
      ]),
    );
  }, 10_000);
});
