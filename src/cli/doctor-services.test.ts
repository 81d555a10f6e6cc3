import { randomUUID } from 'node:crypto';
import { readdirSync } from 'node:fs';
import { expect, it } from 'vitest';
import { selfSigned } from '../sources/kubernetes/testing/certificates.ts';
import { scratch } from '../sources/kubernetes/testing/harness.ts';
import { startReceiver } from '../sources/testing/receiver.ts';
import { checkStorage } from '../store/check.ts';
import { renderExamination } from './doctor-render.ts';
import { checkConnection, checkService, probes } from './doctor-services.ts';

const secret = randomUUID();
const service = (url, rest) => ({ url: `${url}/${secret}`, token: () => secret, timeout: 5000, ...rest });

it.each([
  [200, '{"status":"success"}', undefined],
  [200, '<html>', 'End url just before /api/v1'],
  [302, '', 'Use the final address'],
  [401, secret, 'It rejects the credentials'],
  [401, 'no org id', 'X-Scope-OrgID'],
  [403, secret, 'Give these credentials the right'],
  [404, secret, 'End url just before /api/v1'],
  [503, secret, 'See its logs'],
])('gives the fix for a %i, and no secret', async (status, body, fix) => {
  const { url } = await startReceiver((response) => response.writeHead(status).end(body));
  const check = await checkService('prometheus', service(url), probes.prometheus);
  expect([check.status, check.fix]).toEqual(fix ? ['failed', expect.stringContaining(fix)] : ['ok', undefined]);
  expect(JSON.stringify(check)).not.toContain(secret);
});

it('tells a timeout, a wrong scheme, an unknown authority and a refusal apart', async () => {
  const silent = await startReceiver(() => {});
  const secure = await startReceiver(undefined, selfSigned('service'));
  const fixFor = async (url, rest) => (await checkService('loki', service(url, rest), probes.loki)).fix;
  expect(await fixFor(silent.url, { timeout: 20 })).toContain('NetworkPolicies');
  expect(await fixFor(silent.url.replace('http', 'https'))).toContain('does not speak TLS');
  expect(await fixFor(secure.url)).toContain('Set caFile');
  silent.server.close();
  expect(await fixFor(silent.url)).toContain('Check the port');
});

it("verifies a receiver's certificate without sending it a request", async () => {
  const tls = selfSigned('receiver');
  const { url, requests } = await startReceiver(undefined, tls);
  expect((await checkConnection('hook', service(url))).fix).toContain('Set caFile');
  expect((await checkConnection('hook', service(url, { caFile: scratch()('ca.pem', tls.cert) }))).status).toBe('ok');
  expect(requests).toEqual([]);
});

it('sends a collector no spans, at the path that traces go to', async () => {
  const { url, requests } = await startReceiver();
  expect((await checkService('otlp', { url: `${url}/v1/traces`, timeout: 5000 }, probes.otlp)).status).toBe('ok');
  expect(requests).toMatchObject([{ url: '/v1/traces', json: { resourceSpans: [] } }]);
});

it('checks storage without creating it', async () => {
  const write = scratch();
  const detailOf = async (url) => (await checkStorage(url, 1000)).detail;
  expect(await detailOf(`sqlite:${write.folder}/new.db`)).toContain('can be created');
  expect(await detailOf(`sqlite:${write.folder}/no/new.db`)).toContain('its directory does not exist');
  expect(readdirSync(write.folder)).toEqual([]);
  expect(await detailOf(`sqlite:${write('notes', 'text')}`)).toContain('is not a database');
  expect(await detailOf(`postgres://me:a/${secret}@db/lookout`)).toMatch(/^storage.url is not a valid/);
});

it("keeps a manifest's text from forging a line or a cell", () => {
  const checks = [{ name: 'Role a|b\nok', status: 'failed', detail: '<b>\x1b[2J', fix: 'Do.' }];
  expect(renderExamination({ checks }, 'text')).toBe(
    `FAILED  Role a|b ok  <b>\n${' '.repeat(21)}Fix: Do.\n\n0 passed, 0 warnings, 1 failed.\n`,
  );
  expect(renderExamination({ checks }, 'markdown')).toContain('| FAILED | Role a¦b ok | &lt;b&gt; | Do. |');
});
