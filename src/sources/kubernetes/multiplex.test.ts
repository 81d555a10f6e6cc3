import { once } from 'node:events';
import { constants, createSecureServer } from 'node:http2';
import { createServer } from 'node:https';
import { gzipSync } from 'node:zlib';
import { expect, onTestFinished, test } from 'vitest';
import { selfSigned } from './testing/certificates.ts';
import { base64, getPod, openWith, pod, readContext, readLog } from './testing/harness.ts';

const identity = selfSigned('api.test');
const servePod = (_request, response) => response.end(JSON.stringify(pod('api')));
const withBoth = (options, handle) => createSecureServer({ ...options, allowHTTP1: true }, handle);

async function cluster(handle, { create = withBoth, trusted = identity, user = { token: 'abc' }, tls } = {}) {
  const [seen, sockets] = [[], []];
  const server = create({ ...identity, ...tls }, (request, response) => {
    seen.push(`${request.httpVersion} ${request.headers.authorization}`);
    handle(request, response, sockets);
  });
  server.on('connection', (socket) => sockets.push(socket));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  const address = `https://127.0.0.1:${server.address().port}`;
  const settings = { server: address, 'certificate-authority-data': base64(trusted.cert) };
  return { source: await openWith(settings, user, { multiplex: true }), seen, sockets };
}

test('reads at once share one connection', async () => {
  const { source, seen, sockets } = await cluster(servePod);
  const reads = await Promise.all(Array.from({ length: 20 }, () => getPod(source)));
  expect(reads.map(({ value }) => value)).toEqual(Array(20).fill(pod('api')));
  expect(seen).toEqual(Array(20).fill('2.0 Bearer abc'));
  expect(sockets).toHaveLength(1);
});

test('a long compressed answer arrives whole', async () => {
  const lines = Array.from({ length: 20_000 }, (_, line) => `line ${line * 7919}\n`);
  const { source } = await cluster((_request, response) => {
    response.writeHead(200, { 'content-encoding': 'gzip' }).end(gzipSync(lines.join('')));
  });
  const log = await readLog(source);
  expect([log.read.state, log.lines.length]).toEqual(['present', 20_000]);
});

test('a server without HTTP/2 is read over HTTP/1.1', async () => {
  const { source, seen } = await cluster(servePod, { create: createServer });
  expect((await getPod(source)).value).toEqual(pod('api'));
  expect(seen).toEqual(['1.1 Bearer abc']);
});

test('a stream that is refused is sent again over HTTP/1.1', async () => {
  const { source, seen } = await cluster((request, response) =>
    request.stream ? request.stream.close(constants.NGHTTP2_REFUSED_STREAM) : servePod(request, response),
  );
  expect((await getPod(source)).value).toEqual(pod('api'));
  expect(seen).toEqual(['2.0 Bearer abc', '1.1 Bearer abc']);
});

test('reads go on after the server says goodbye', async () => {
  const { source } = await cluster((request, response) => {
    request.stream?.session.close();
    servePod(request, response);
  });
  for (const _ of [1, 2, 3]) expect((await getPod(source)).value).toEqual(pod('api'));
});

test.each([
  ['its stream fails', ({ stream }) => stream.destroy(new Error('lost'))],
  ['its session ends', ({ stream }) => stream.session.destroy()],
  ['its connection drops', (_request, [socket]) => socket.destroy()],
])('a log is not taken for whole when %s', async (_, cut) => {
  const { source } = await cluster((request, response, sockets) => {
    response.write('2026-01-01T00:00:00Z one\n', () => request.stream.session.ping(() => cut(request, sockets)));
  });
  expect((await readLog(source)).read).toMatchObject({ state: 'unknown', reason: expect.stringMatching(/broke off/) });
});

test('a certificate that is not trusted gets no request', async () => {
  const { source, seen } = await cluster(servePod, { trusted: selfSigned('other.test') });
  await getPod(source);
  expect(source.outage().message).toContain('its TLS certificate is not trusted');
  expect(seen).toEqual([]);
});

test('a client certificate is presented', async () => {
  const { cert, key } = selfSigned('reader');
  const user = { 'client-certificate-data': base64(cert), 'client-key-data': base64(key) };
  const { source, seen } = await cluster(servePod, { user, tls: { ca: cert, requestCert: true } });
  expect((await getPod(source)).value).toEqual(pod('api'));
  expect(seen).toEqual(['2.0 undefined']);
});

test('reads go on after one is cancelled', async () => {
  const ending = new AbortController();
  const { source } = await cluster((request, response) =>
    request.url.endsWith('/slow') ? ending.abort() : servePod(request, response),
  );
  expect((await getPod(source, 'slow', readContext(ending.signal))).reason).toContain('cancelled');
  expect((await getPod(source)).value).toEqual(pod('api'));
});
