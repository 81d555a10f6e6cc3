import { once } from 'node:events';
import { createServer as createHttpServer } from 'node:http';
import { connect, createServer } from 'node:net';
import { gzipSync } from 'node:zlib';
import { expect, onTestFinished, test } from 'vitest';
import { proxyFromEnv } from './proxy-choice.ts';
import { selfSigned } from './testing/certificates.ts';
import { base64, fakeApi, getPod, openWith, pod } from './testing/harness.ts';

const tls = selfSigned('api.test');
const cluster = { server: 'https://api.test:6443', 'certificate-authority-data': base64(tls.cert) };

async function listen(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return `127.0.0.1:${server.address().port}`;
}

function relay(socket, api) {
  const upstream = connect(api.port, '127.0.0.1').on('error', () => socket.destroy());
  socket.on('error', () => upstream.destroy());
  socket.pipe(upstream).pipe(socket);
}

async function httpProxy(api) {
  const targets = [];
  const server = createHttpServer().on('connect', (request, socket) => {
    targets.push(request.url);
    if (request.headers['proxy-authorization'] !== `Basic ${base64('me:p@ss')}`) {
      return socket.end('HTTP/1.1 403 Forbidden\r\n\r\n');
    }
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    relay(socket, api);
  });
  return { targets, address: await listen(server) };
}

test('HTTPS_PROXY carries one kept-alive tunnel, with gzip', async () => {
  const intercept = ({ headers }, response) =>
    headers['accept-encoding'] === 'gzip' &&
    response.writeHead(200, { 'content-encoding': 'gzip' }).end(gzipSync(JSON.stringify(pod('api'))));
  const { targets, address } = await httpProxy(await fakeApi({ tls, intercept }));
  const source = await openWith(cluster, {}, { env: { HTTPS_PROXY: `me:p%40ss@${address}` } });
  expect([(await getPod(source)).value, (await getPod(source)).value]).toEqual([pod('api'), pod('api')]);
  expect(targets).toEqual(['api.test:6443']);
});

test("a proxy's refusal is an outage, not the cluster's 403, and its password is not shown", async () => {
  const { address } = await httpProxy(await fakeApi({ tls }));
  const source = await openWith({ ...cluster, 'proxy-url': `http://me:wrong@${address}` });
  expect((await getPod(source)).obstacle).toBe('failed');
  expect(source.outage().message).toContain(`through the proxy http://${address}: the proxy answered 403.`);
});

test('a SOCKS5 proxy resolves the name itself', async () => {
  const api = await fakeApi({ tls, objects: [pod('api')] });
  let asked;
  const address = await listen(
    createServer(async (socket) => {
      await once(socket, 'data');
      socket.write(Buffer.from([5, 0]));
      const [request] = await once(socket, 'data');
      asked = request.subarray(5, -2).toString();
      socket.write(Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]));
      relay(socket, api);
    }),
  );
  expect((await getPod(await openWith({ ...cluster, 'proxy-url': `socks5://${address}` }))).value).toEqual(pod('api'));
  expect(asked).toBe('api.test');
});

test('credentials are not sent in the clear to another machine', async () => {
  const api = await fakeApi();
  const { address } = await httpProxy(api);
  await getPod(
    await openWith({ server: 'http://api.test', 'proxy-url': `http://me:p%40ss@${address}` }, { token: 't' }),
  );
  expect(api.requests.map(({ headers }) => headers.authorization)).toEqual([undefined]);
});

test.each([
  ['api.corp.test', '', true],
  ['api.corp.test', '*', false],
  ['api.corp.test', 'other, CORP.test', false],
  ['api.corp.test', '*.corp.test', false],
  ['corp.test', '.corp.test', true],
  ['notcorp.test', 'corp.test', true],
  ['corp.test:6443', 'corp.test:443', true],
  ['192.0.2.7', '192.0.2.0/24', false],
  ['192.0.2.7', '192.0.2.8,192.0.2.0/99', true],
  ['[2001:db8::1]', '2001:db8::/32', false],
  ['localhost:6443', '', false],
])('%s with NO_PROXY=%s is proxied: %s', (host, no_proxy, proxied) => {
  expect(proxyFromEnv(new URL(`https://${host}`), { https_proxy: 'proxy.test:3128', no_proxy })?.host).toBe(
    proxied ? 'proxy.test:3128' : undefined,
  );
});
