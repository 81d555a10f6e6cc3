import { EventEmitter } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { expect, it, onTestFinished, vi } from 'vitest';
import { firing, reportAlerts } from '../incidents/testing/pipeline.ts';
import { temporaryFolder } from '../store/testing/temporary.ts';
import { holds } from './auth.ts';
import { isBehindHttps, openSession } from './session.ts';
import { bearer, testServer, until } from './testing/server.ts';
import { createBroadcast } from './ui-events.ts';

const cookieOf = (header) => header.split(';')[0];
const users = [{ name: 'ops', token: () => 'ops-token', can: ['read', 'curate'] }];

it('honours a cookie until it expires or its token is rotated, and only where the page goes', () => {
  const opens = (cookie, { token = 'one', url = '/api/v1/runs' } = {}) =>
    holds('read', { method: 'GET', url, headers: { cookie } }, { apiToken: () => token, users: [] });
  const cookie = cookieOf(openSession('one', false));
  expect(opens(`other=%zz; ${cookie}`)).toBe(true);
  expect(opens(cookie, { token: 'two' })).toBe(false);
  expect(opens(cookie, { url: '/mcp' })).toBe(false);
  expect(opens(cookie.replace('=', '=9'))).toBe(false);
  expect(opens(cookieOf(openSession('one', false, Date.now() - 12 * 3_600_000)))).toBe(false);
});

it.each([
  [{}, undefined, false],
  [{ origin: 'https://lookout.example' }, undefined, true],
  [{ 'x-forwarded-proto': 'https' }, undefined, true],
  [{}, 'https://lookout.example', true],
  [{ origin: 'http://localhost:8080' }, 'https://lookout.example', false],
])('with %j and publicUrl %s, a secure cookie is %s', (headers, publicUrl, secure) => {
  expect(isBehindHttps(headers, publicUrl)).toBe(secure);
});

it('serves the page to anyone, and its data to a session with the rights of its token', async () => {
  const pageFolder = temporaryFolder();
  mkdirSync(`${pageFolder}/assets`);
  writeFileSync(`${pageFolder}/index.html`, '<p>');
  writeFileSync(`${pageFolder}/assets/a-1.js`, '1');
  const links = ({ cluster }) => [{ text: cluster, url: 'https://grafana.example/' }];
  const { url, post, incidents, stop } = await testServer({
    access: { apiToken: () => 'api', users },
    pageFolder,
    links,
  });
  const send = (path, body, headers = {}) =>
    fetch(url + path, {
      method: 'POST',
      body: JSON.stringify(body),
      headers: { 'content-type': 'application/json', ...headers },
    });
  const statuses = (...responses) => Promise.all(responses.map(async (each) => (await each).status));

  const page = await fetch(`${url}/incidents/1`);
  expect(page.headers.get('content-security-policy')).toMatch(/^default-src 'none'.*frame-ancestors 'none'$/);
  expect([await page.text(), page.headers.get('cache-control')]).toEqual(['<p>', 'no-cache']);
  expect((await fetch(`${url}/assets/a-1.js`)).headers.get('cache-control')).toContain('immutable');
  expect(await statuses(fetch(`${url}/assets/..%2Findex.html`), fetch(`${url}/assets/b.js`))).toEqual([404, 404]);

  await post(JSON.stringify({ alerts: [firing()] }));
  await until(async () => expect((await incidents())[0]?.report).toBeTruthy());
  const incident = `/ui/api/incidents/${(await incidents())[0].id}`;
  for (const path of [
    '/ui/api/session',
    '/ui/api/incidents',
    incident,
    `${incident}/plot`,
    '/ui/api/rules',
    '/ui/api/events',
  ]) {
    expect(await statuses(fetch(url + path), fetch(url + path, { headers: bearer('hook') })), path).toEqual([401, 401]);
  }
  const signIn = (token) => send('/ui/api/session', { token });
  expect(await statuses(signIn('hook'), signIn(7), signIn('x'.repeat(20_000)))).toEqual([401, 400, 400]);

  const signedIn = await signIn(' ops-token\n');
  const header = signedIn.headers.get('set-cookie');
  expect(header).toMatch(/^lookout_session=[\da-f.]+; Max-Age=43200; Path=\/; HttpOnly; SameSite=Strict$/);
  expect(await signedIn.json()).toMatchObject({ name: 'ops', can: ['read', 'curate'], clusters: ['prod'] });
  const cookie = cookieOf(header);
  const get = (path) => fetch(url + path, { headers: { cookie } });
  expect(await (await get('/ui/api/incidents?q=shop&state=')).json()).toMatchObject({
    total: 1,
    items: [{ headline: 'Looked at prod.', alertCount: 1 }],
  });
  expect(await (await get(incident)).json()).toMatchObject({
    timeline: [{ type: 'alert-fired' }, { type: 'report' }],
    links: [{ text: 'prod' }],
  });
  expect(await statuses(get('/api/v1/sweeps'), get('/ui/api/incidents?status=x'), get('/ui/api/incidents/x'))).toEqual([
    200, 400, 404,
  ]);

  const judge = (headers) => send(`${incident}/verdict`, { right: true }, headers);
  const shared = cookieOf((await signIn('api')).headers.get('set-cookie'));
  // The last is allowed, and finds no cause to judge.
  expect(
    await statuses(judge({ cookie }), judge({ cookie: shared, 'x-lookout': '1' }), judge({ cookie, 'x-lookout': '1' })),
  ).toEqual([403, 403, 409]);

  const events = await get('/ui/api/events');
  await stop();
  expect(await events.text()).toContain('retry: 3000');
});

it('keeps a verdict in memory under the name of its giver, and shows it with the incident', async () => {
  const finding = {
    ...{ fingerprint: 'f1', severity: 'critical', cause: 'oom-killed', confidence: 'high', origin: 'analyzer' },
    ...{ title: 'api runs out of memory', explanation: 'It is killed at its limit of 64Mi.' },
    ...{ affected: [], path: [], change: null, evidence: [], remedy: { summary: 'Raise the limit.', commands: [] } },
    object: { cluster: 'prod', group: 'apps', kind: 'Deployment', namespace: 'shop', name: 'api' },
  };
  async function investigate(...given) {
    const { report } = await reportAlerts(...given);
    return { report: { ...report, at: '2026-01-01T10:01:00.000Z', findings: [finding] } };
  }
  const { url, post, get, incidents, store } = await testServer({
    access: { apiToken: () => 'api', users },
    investigate,
  });
  await post(JSON.stringify({ alerts: [firing()] }));
  await until(async () => expect((await incidents())[0]?.report).toBeTruthy());
  const [{ id }] = await incidents();
  const path = `/ui/api/incidents/${id}`;
  const cookie = cookieOf(openSession('ops-token', false));
  const headers = { cookie, 'x-lookout': '1', 'content-type': 'application/json' };
  expect(await get(path)).not.toHaveProperty('standing');

  for (const [right, standing] of [
    [true, 'confirmed'],
    [false, 'wrong'],
  ]) {
    const answer = await fetch(`${url}${path}/verdict`, { method: 'POST', headers, body: JSON.stringify({ right }) });
    expect(answer.status).toBe(200);
    const { items } = await store.memory.list({ limit: 5 });
    expect(items).toMatchObject([{ fingerprint: 'f1', cause: 'oom-killed', standing, by: 'ops', incident: id }]);
    expect((await get(path)).standing).toBe(standing);
  }
});

it('polls once for all listeners, only while there are any, and drops one whose session has ended', async () => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const pulse = vi.fn(async () => 'a');
  const broadcast = createBroadcast(pulse, { most: 2 });
  const client = () => {
    const response = Object.assign(new EventEmitter(), { write: vi.fn(), end: vi.fn(), writeHead: () => response });
    return { response, allowed: vi.fn(() => true) };
  };
  const [stays, expires] = [client(), client()];
  await broadcast.join(stays);
  await broadcast.join(expires);
  await expect(broadcast.join(client())).rejects.toThrow('2 pages are already listening');
  await vi.advanceTimersByTimeAsync(1000);
  pulse.mockResolvedValue('b');
  expires.allowed.mockReturnValue(false);
  await vi.advanceTimersByTimeAsync(2000);
  expect(stays.response.write.mock.calls.slice(1)).toEqual([['event: changed\ndata: {}\n\n']]);
  expect([expires.response.write.mock.calls.length, expires.response.end.mock.calls.length]).toEqual([1, 1]);
  stays.response.emit('close');
  await vi.advanceTimersByTimeAsync(60_000);
  expect([pulse.mock.calls.length, vi.getTimerCount()]).toEqual([4, 0]);
});
