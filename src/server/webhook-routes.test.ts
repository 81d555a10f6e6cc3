import { createHmac } from 'node:crypto';
import { once } from 'node:events';
import { request } from 'node:http';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { firing } from '../incidents/testing/pipeline.ts';
import { testServer } from './testing/server.ts';

const body = JSON.stringify({ alerts: [firing()] });
const taken = { status: 202, stored: 1, ignored: 0 };
const grafanaAlert = {
  status: 'firing',
  labels: { alertname: 'High latency', grafana_folder: 'Shop', namespace: 'shop', deployment: 'api' },
  annotations: { summary: 'p99 is over 2 s' },
  startsAt: '2026-01-01T11:00:00+01:00',
  endsAt: '0001-01-01T00:00:00Z',
  fingerprint: '57c6d9296de2ad39',
  values: { A: 2.5, C: 1 },
  ruleUID: 'ddq3x-7',
};

it('takes any Content-Type and any usual encoding as the same alert', async () => {
  const { post, incidents } = await testServer();
  const types = ['application/json; charset=utf-8', 'application/x-www-form-urlencoded', 'text/plain', 'json', ''];
  const utf16 = () => Buffer.from(`\ufeff${body}\r\n`, 'utf16le');
  const answers = await Promise.all([
    ...types.map((type) => post(body, { 'content-type': type })),
    ...[Buffer.from(`\ufeff${body}`), utf16(), utf16().swap16()].map((bytes) => post(bytes)),
  ]);
  expect(answers).toEqual(Array(8).fill(taken));
  expect(await incidents()).toMatchObject([{ alerts: [firing()] }]);
});

it("takes Grafana's alerts, and counts those that it left out", async () => {
  const { post, incidents, metrics } = await testServer();
  const sent = { version: '1', orgId: 1, state: 'alerting', truncatedAlerts: 7, alerts: [grafanaAlert] };
  expect(await post(JSON.stringify(sent), {}, 'grafana')).toEqual(taken);
  const alert = {
    fingerprint: '57c6d9296de2ad39',
    values: { A: 2.5, C: 1 },
    labels: { __alert_rule_uid__: 'ddq3x-7' },
  };
  expect(await incidents()).toMatchObject([{ subject: 'Deployment shop/api', alerts: [alert] }]);
  expect(await metrics()).toContain('lookout_alerts_total{outcome="truncated"} 7');
});

describe('a sender', () => {
  const sign = (text, secret = 'shared') => ({
    authorization: '',
    'x-grafana-alerting-signature': createHmac('sha256', secret).update(text).digest('hex'),
  });

  it('gets 401 for any other token, before the body has come', async () => {
    const { url, post, incidents } = await testServer();
    for (const authorization of ['', 'Bearer', 'Bearer hoop', 'Bearer hoo', 'Bearer hook2', 'Basic hook', 'hook']) {
      expect((await post(body, { authorization })).status).toBe(401);
    }
    expect((await post(body, sign(body, 'hook'))).status).toBe(401);
    const unfinished = request(`${url}/webhook/grafana`, { method: 'POST', headers: { 'content-length': 100 } });
    unfinished.flushHeaders();
    const [response] = await once(unfinished, 'response');
    expect([response.statusCode, response.headers['www-authenticate']]).toEqual([401, 'Bearer']);
    unfinished.destroy();
    expect(await incidents()).toEqual([]);
  });

  it.each(['alertmanager', 'grafana'])('may sign the bytes that it sends to %s instead', async (sender) => {
    const { post } = await testServer({ access: { webhookToken: undefined, webhookHmacSecret: () => 'shared' } });
    const bigEndian = Buffer.from(`\ufeff${body}`, 'utf16le').swap16();
    expect(await post(body, sign(body), sender)).toEqual(taken);
    expect(await post(bigEndian, sign(bigEndian), sender)).toEqual(taken);
    const short = { 'x-grafana-alerting-signature': 'ab' };
    for (const headers of [sign(`${body} `), sign(body, 'other'), short, {}]) {
      expect((await post(body, headers, sender)).status).toBe(401);
    }
    expect((await post('not JSON', sign(body), sender)).status).toBe(401);
  });

  it('must sign a recent time too, when a header is named for it', async () => {
    const access = { webhookHmacSecret: () => 'shared', webhookTimestampHeader: 'X-Sent-At' };
    const { post } = await testServer({ access });
    const now = Math.floor(Date.now() / 1000);
    const signedAt = (time, claimed = time) => ({ ...sign(`${time}:${body}`), 'x-sent-at': claimed });
    const attempts = [signedAt(now - 200), {}, signedAt(now - 400), signedAt(now + 400), signedAt(now - 400, now)];
    const answers = await Promise.all([...attempts, sign(body)].map((headers) => post(body, headers)));
    expect(answers.map(({ status }) => status)).toEqual([202, 202, 401, 401, 401, 401]);
    expect(answers[2].error).toBe("The time in X-Sent-At is more than 300 s from this server's clock.");
  });
});

it('refuses a malformed body, and one that is past a limit', async () => {
  const { post } = await testServer();
  const refusal = (status, text) => ({ status, error: expect.stringContaining(text) });
  const nested = (depth) => `{"alerts":[],"a":"\\"${'{'.repeat(99)}","b":${'['.repeat(depth)}${']'.repeat(depth)}}`;
  const many = (length) => JSON.stringify(Array(length).fill({ labels: { alertname: 'Watchdog' } }));
  for (const text of [undefined, '', '{"alerts":']) expect(await post(text)).toEqual(refusal(400, 'is not JSON'));
  expect(await post('{}')).toEqual(refusal(400, 'it has no "alerts" list'));
  expect((await post(nested(31))).status).toBe(202);
  for (const depth of [32, 1_000_000]) expect(await post(nested(depth))).toEqual(refusal(400, 'more than 32 levels'));
  expect(await post(many(10_000))).toEqual({ status: 202, stored: 0, ignored: 10_000 });
  expect(await post(many(10_001))).toEqual(refusal(413, 'more than 10,000 alerts'));
  expect(await post(' '.repeat(30 * 2 ** 20))).toEqual(refusal(413, '4 MiB'));
});

describe.each(['alertmanager', 'grafana'])('fuzzing /webhook/%s', (sender) => {
  const odd = ['a\0b', '\ud800', "'; --", '__proto__', 'constructor', 'DatasourceNoData', '9999-12-31T23:59:59-23:59'];
  const text = fc.oneof(fc.string({ unit: 'binary' }), fc.constantFrom(...odd));
  const name = fc.oneof(text, fc.constantFrom('alertname', 'namespace', 'pod', 'severity', 'rulename', 'instance'));
  const pairs = fc.dictionary(name, text, { minKeys: 1 });
  const anything = fc.oneof(text, fc.jsonValue({ maxDepth: 2 }));
  const field = fc.constantFrom(...Object.keys(grafanaAlert), 'generatorURL');
  const wellFormed = fc
    .record({ labels: pairs, annotations: pairs, values: anything, ruleUID: anything, generatorURL: anything })
    .map((alert) => JSON.stringify({ alerts: [alert] }));
  const oneWrongField = fc
    .tuple(field, anything, fc.constantFrom('status', 'truncatedAlerts', 'version', 'alerts'), anything)
    .map(([inner, a, outer, b]) => JSON.stringify({ alerts: [{ ...grafanaAlert, [inner]: a }], [outer]: b }));
  const damaged = fc.tuple(fc.nat(body.length), fc.uint8Array({ maxLength: 4 })).map(([at, bytes]) => {
    return Buffer.concat([Buffer.from(body.slice(0, at)), bytes, Buffer.from(body.slice(at + bytes.length))]);
  });

  it('answers 202 or 400, and can admit all that it took', async () => {
    const { post, store, admitted, metrics } = await testServer();
    const send = (bodies) => Promise.all(bodies.map(async (each) => (await post(each, {}, sender)).status));
    expect(new Set(await send(fc.sample(wellFormed, 30)))).toEqual(new Set([202]));
    const broken = fc.oneof(oneWrongField, oneWrongField, damaged, fc.json(), fc.uint8Array());
    const [samples, statuses] = [fc.sample(broken, 175), []];
    while (samples.length > 0) statuses.push(...(await send(samples.splice(0, 25))));
    expect(new Set(statuses)).toEqual(new Set([202, 400]));
    await admitted();
    expect((await store.inbox.backlog()).setAside).toBe(0);
    expect(await metrics()).toContain('lookout_storage_errors_total 0');
  });
});
