import { delimiter } from 'node:path';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { inClusterProfile } from './profile.ts';
import { selfSigned } from './testing/certificates.ts';
import { base64, fakeApi, getPod, kubeconfigOf, open, pod, scratch } from './testing/harness.ts';

const server = 'https://127.0.0.1:1';
const tls = selfSigned('api.test');

test('files in KUBECONFIG merge first-wins, and each path is relative to its own file', async () => {
  const api = await fakeApi({ tls, token: 'from-file', objects: [pod('api')] });
  const write = scratch();
  write('b/ca.pem', tls.cert);
  write('a/token', 'from-file\n');
  const first = write('a/config', {
    'current-context': 'prod',
    contexts: [{ name: 'prod', context: { cluster: 'c', user: 'u', namespace: 'shop' } }],
    users: [{ name: 'u', user: { tokenFile: 'token' } }],
  });
  const second = write(
    'b/config',
    kubeconfigOf({ server: api.url, 'certificate-authority': 'ca.pem' }, { token: 'x' }),
  );
  const env = { KUBECONFIG: [`${write.folder}/missing`, '', write('empty', ''), first, second].join(delimiter) };
  const source = await open({ env });
  expect(api.connections).toBe(0);
  expect([source.name, source.defaultNamespace]).toEqual(['prod', 'shop']);
  expect((await getPod(source)).value).toEqual(pod('api'));
  expect(await open({ env, context: 'test', name: 'eu' })).toMatchObject({ name: 'eu', defaultNamespace: 'default' });
});

const yaml = stringify(kubeconfigOf({ server }, {}, { namespace: 'NS' })).replace('NS', '007');
test.each([
  ['plain', yaml],
  ['BOM, CRLF and comments', `\ufeff# mine\r\n---\r\n${yaml.replaceAll('\n', '\r\n')}`],
  ['UTF-16', Buffer.from(`\ufeff${yaml}`, 'utf16le')],
  ['null sections', yaml.replace('user: {}', 'user: null')],
])('~/.kube/config in YAML: %s', async (_form, content) => {
  const write = scratch();
  write('.kube/config', content);
  expect(await open({ env: { HOME: write.folder } })).toMatchObject({ name: 'test', defaultNamespace: '007' });
});

test.each([
  ['users:\n- name: u\n  user: {token: "hunter2\n', /line \d is not valid YAML/],
  ['hunter2', /no clusters, users or contexts/],
  [pod('api'), /another kind of object/],
  [{ clusters: {} }, /"clusters" is not a list/],
  [{ ...kubeconfigOf({ server }), 'current-context': '' }, /no current context. Choose one with --context: test/],
  [{ ...kubeconfigOf({ server }), 'current-context': 'tset' }, /no context "tset". Did you mean "test"\?/],
  [kubeconfigOf({ server }, {}, { user: 'nobody' }), /user "nobody" is not defined/],
  [kubeconfigOf({}), /has no server/],
  [kubeconfigOf({ server: 'ftp://u:hunter2@x' }), /not an http or https URL/],
  [kubeconfigOf({ server, 'proxy-url': 'ftp://u:hunter2@x' }), /proxy-url of cluster "c" is not a proxy/],
  [kubeconfigOf({ server, 'certificate-authority': 'gone.pem' }), /gone.pem": there is no such file/],
  [kubeconfigOf({ server, 'certificate-authority-data': 'DATA+OMITTED' }), /config view --raw/],
  [kubeconfigOf({ server }, { 'client-certificate-data': base64(tls.cert) }), /must be given together/],
  [kubeconfigOf({ server }, { 'client-key': tls.key }), /client-key is not a path/],
  [
    kubeconfigOf(
      { server },
      { 'client-certificate-data': base64(tls.cert), 'client-key-data': base64(selfSigned('other').key) },
    ),
    /key does not fit/,
  ],
  [kubeconfigOf({ server }, { tokenFile: 'gone' }), /token file .*no such file/],
  [kubeconfigOf({ server }, { token: 'hunter2\nx' }), /line break/],
  [kubeconfigOf({ server }, { 'auth-provider': { name: 'gcp' } }), /exec plugin/],
])('a bad kubeconfig gets one line without its secrets (%#)', async (content, message) => {
  const error = await open({ kubeconfig: scratch()('config', content) }).catch((thrown) => thrown);
  expect(error).toMatchObject({ kind: 'input', message: expect.stringMatching(message) });
  expect(error.message).not.toMatch(/hunter2|BEGIN|\n/);
});

test('with no credentials, the message offers the ways that need none', async () => {
  const { folder } = scratch();
  await expect(open({ env: { HOME: folder } })).rejects.toThrow(/No cluster credentials.*--from.*lookout demo/);
  await expect(open({ kubeconfig: `${folder}/gone` })).rejects.toThrow(/no such file/);
});

test("a pod's identity, on IPv6 too", () => {
  const write = scratch();
  const env = { KUBERNETES_SERVICE_HOST: 'fd00::1', KUBERNETES_SERVICE_PORT: '6443' };
  expect(inClusterProfile(env, write.folder)).toBeUndefined();
  const tokenFile = write('token', 'abc');
  write('ca.crt', tls.cert);
  write('namespace', 'monitoring\n');
  const profile = inClusterProfile(env, write.folder);
  expect(profile).toMatchObject({ name: 'in-cluster', namespace: 'monitoring', ca: tls.cert, identity: { tokenFile } });
  expect(profile.server.href).toBe('https://[fd00::1]:6443/');
});
