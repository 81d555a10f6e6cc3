import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { selfSigned } from './testing/certificates.ts';
import { base64, fakeApi, getPod, openWith, pod, scratch } from './testing/harness.ts';

const tls = selfSigned('api.test');
const objects = [pod('api')];
const trusting = (api) => ({ server: api.url, 'certificate-authority-data': base64(tls.cert) });

/** A plugin that notes each run, and prints the status that `expression` gives for run number `n`. */
function plugin(expression, settings = {}) {
  const runs = scratch()('runs', '');
  const script = `const fs = require('fs');
    fs.appendFileSync(process.env.RUNS, process.env.KUBERNETES_EXEC_INFO + '\\n');
    const n = fs.readFileSync(process.env.RUNS, 'utf8').trim().split('\\n').length;
    console.log(JSON.stringify({ kind: 'ExecCredential', status: ${expression} }));`;
  const exec = { command: process.execPath, args: ['-e', script], env: [{ name: 'RUNS', value: runs }], ...settings };
  return { exec, runs: () => readFileSync(runs, 'utf8').trim().split('\n').map(JSON.parse) };
}

test('a plugin runs once for many requests, and once more after a 401', async () => {
  const api = await fakeApi({ tls, objects, token: 't1' });
  const { exec, runs } = plugin("{ token: 't' + n }", { provideClusterInfo: true });
  const source = await openWith(trusting(api), { exec });
  const burst = async () => (await Promise.all([1, 2, 3, 4].map(() => getPod(source)))).map(({ state }) => state);
  await burst();
  expect(await burst()).toEqual(Array(4).fill('present'));
  expect(runs()).toMatchObject([
    { kind: 'ExecCredential', spec: { interactive: false, cluster: { server: api.url } } },
  ]);
  api.token = 't2';
  expect(await burst()).toEqual(Array(4).fill('present'));
  api.token = 'revoked';
  expect(await burst()).toEqual(Array(4).fill('unknown'));
  expect(runs()).toHaveLength(2);
});

test('an expired plugin credential is renewed before use', async () => {
  const api = await fakeApi({ objects });
  const { exec } = plugin("{ token: 't' + n, expirationTimestamp: '2001-01-01T00:00:00Z' }");
  const source = await openWith({ server: api.url }, { exec });
  await getPod(source);
  await getPod(source);
  expect(api.requests.map(({ headers }) => headers.authorization)).toEqual(['Bearer t1', 'Bearer t2']);
});

test.each([
  [
    "(console.error('session ended, token=hunter2'), process.exit(3))",
    {},
    /exit code 3 \(session ended, token=\[hidden/,
  ],
  ["'hunter2'", {}, /printed no ExecCredential/],
  ['{}', { command: './gone', installHint: 'Get it from IT' }, /"gone" was not found. Get it from IT./],
  ['{}', { interactiveMode: 'Always' }, /needs a terminal/],
  ['{}', { args: ['-e', 'setTimeout(() => {}, 60000)'] }, /did not finish within 0.3 s/, 100],
])('a failing plugin is an outage (%#)', async (expression, settings, message, timeoutMs = 10_000) => {
  const api = await fakeApi();
  const source = await openWith({ server: api.url }, { exec: plugin(expression, settings).exec }, { timeoutMs });
  expect(await getPod(source)).toMatchObject({ state: 'unknown', obstacle: 'failed' });
  expect(source.outage().message).toMatch(message);
  expect(source.outage().message).not.toContain('hunter2');
});

test('client certificates come from data, files or a plugin', async () => {
  const { cert, key } = selfSigned('alice');
  const api = await fakeApi({ objects, tls: { ...tls, ca: cert, requestCert: true } });
  const write = scratch();
  for (const user of [
    { 'client-certificate-data': base64(cert), 'client-key-data': base64(key) },
    { 'client-certificate': write('cert', cert), 'client-key': write('key', key) },
    { exec: plugin(JSON.stringify({ clientCertificateData: cert, clientKeyData: key })).exec },
  ]) {
    await getPod(await openWith(trusting(api), user));
  }
  expect(api.requests.map(({ user }) => user)).toEqual(['alice', 'alice', 'alice']);
});

test('a rotated token file is picked up, and a 401 is an outage until then', async () => {
  const api = await fakeApi({ objects, token: 'new' });
  const write = scratch();
  const source = await openWith({ server: api.url }, { tokenFile: write('token', 'old') });
  await getPod(source);
  expect(source.outage().message).toBe(
    `Cannot log in to the cluster at ${api.url}: it rejected the credentials (401). They may have expired: log in again.`,
  );
  write('token', 'new');
  expect((await getPod(source)).state).toBe('present');
  expect(source.outage()).toBeUndefined();
});

test('an OIDC id-token, impersonation and a path prefix', async () => {
  const api = await fakeApi({ objects, token: 'id', prefix: '/k8s/clusters/c-1' });
  const user = { 'auth-provider': { name: 'oidc', config: { 'id-token': 'id' } }, as: 'bob', 'as-groups': ['a', 'b'] };
  expect((await getPod(await openWith({ server: `${api.url}/` }, user))).state).toBe('present');
  expect(api.requests[0].headers).toMatchObject({ 'impersonate-user': 'bob', 'impersonate-group': 'a, b' });
});

test("the server's certificate is checked as the kubeconfig says", async () => {
  const named = selfSigned('inner.test', { loopback: false });
  const api = await fakeApi({ objects, tls: named });
  async function outcome(settings) {
    const source = await openWith({ server: api.url, ...settings });
    return (await getPod(source)).value?.kind ?? source.outage().message;
  }
  const ca = { 'certificate-authority-data': base64(named.cert) };
  expect(await outcome(trusting(api))).toMatch(/not trusted/);
  expect(await outcome(ca)).toMatch(/for another name/);
  expect(await outcome({ ...ca, 'tls-server-name': 'inner.test' })).toBe('Pod');
  expect(await outcome({ 'insecure-skip-tls-verify': true })).toBe('Pod');
});
