import { once } from 'node:events';
import { constants, createSecureServer } from 'node:http2';
import { createServer } from 'node:https';
import { text } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { expect, onTestFinished, test } from 'vitest';
import { Multiplex } from './multiplex.ts';
import { selfSigned } from './testing/certificates.ts';
import { base64, getPod, openWith, pod, readContext, readLog } from './testing/harness.ts';
import { Transport } from './transport.ts';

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
  return { source: await openWith(settings, user, { multiplex: true }), seen, sockets, address };
}

/** One request on a connection of its own to `address`. Nothing reads the answer's body. */
async function ask(address, origin = address) {
  const multiplex = new Multiplex(origin, { host: '127.0.0.1', port: new URL(address).port, ca: identity.cert }, 5000);
  onTestFinished(() => multiplex.close());
  const session = await multiplex.session();
  return new Promise((resolve, failed) => {
    const answered = (_status, _headers, body) => resolve({ multiplex, session, sending, body });
    const sending = multiplex.send(session, { ':path': '/version' }, undefined, { connected() {}, answered, failed });
  });
}

function transportTo(address, profile) {
  const server = new URL(address);
  const transport = new Transport({ name: 'test', server, ca: identity.cert, identity: {}, ...profile }, 5000, true);
  onTestFinished(() => transport.close());
  const { signal } = readContext();
  return (exchange) =>
    transport.send({ path: '/version', accept: '*/*', credential: {}, signal, onHead: () => () => {}, ...exchange });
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
  ['its stream is reset without an error', ({ stream }) => stream.destroy()],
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

test('a server that takes one request at a time makes no read wait for another', async () => {
  const held = [];
  const { source, seen } = await cluster(
    (request, response) => {
      if (request.url.endsWith('/api')) return servePod(request, response);
      if (held.push(response) === 3) for (const waiting of held) servePod(request, waiting);
    },
    { tls: { settings: { maxConcurrentStreams: 1 } } },
  );
  await getPod(source);
  const reads = await Promise.all([1, 2, 3].map(() => getPod(source, 'held')));
  expect(reads.map(({ value }) => value)).toEqual(Array(3).fill(pod('api')));
  expect(seen.slice(-3)).toEqual(Array(3).fill('1.1 Bearer abc'));
});

test('a connection on which an answer stalled is not used again', async () => {
  const { address } = await cluster((_request, response) => response.write('half'));
  const { multiplex, session, sending } = await ask(address);
  sending.destroy();
  expect((await multiplex.session()) === session).toBe(false);
});

test('a whole answer outlasts its connection', async () => {
  const { address } = await cluster((request, response) => {
    request.stream.session.close();
    response.end('x'.repeat(500_000));
  });
  const { session, body } = await ask(address);
  await once(session, 'close');
  expect((await text(body)).length).toBe(500_000);
});

test.each(['api.test', '[::1]:6443'])('the host %s is named as HTTP/1.1 would name it', async (host) => {
  const { address } = await cluster((request, response) => response.end(request.authority));
  expect(await text((await ask(address, `https://${host}`)).body)).toBe(host);
});

test('an answer may end with its head, or with trailers', async () => {
  const { source } = await cluster((request, response) => {
    if (request.url.includes('/log')) return response.writeHead(204).end();
    response.addTrailers({ 'server-timing': 'total;dur=1' });
    servePod(request, response);
  });
  expect((await readLog(source)).read.state).toBe('absent');
  expect((await getPod(source)).value).toEqual(pod('api'));
});

test('a new certificate gets a new connection, and a new token does not', async () => {
  const [first, second, names] = [selfSigned('first'), selfSigned('second'), []];
  const { address, seen, sockets } = await cluster(
    (request, response) => response.end(String(names.push(request.socket.getPeerCertificate().subject.CN))),
    { tls: { ca: [first.cert, second.cert], requestCert: true } },
  );
  const send = transportTo(address);
  await send({ credential: { ...first, authorization: 'a' } });
  await send({ credential: { ...first, authorization: 'b' } });
  await send({ credential: { ...second, authorization: 'b' } });
  expect([names, seen, sockets.length]).toEqual([['first', 'first', 'second'], ['2.0 a', '2.0 b', '2.0 b'], 2]);
});

test('the certificate must be for tls-server-name', async () => {
  const { address, seen } = await cluster(servePod);
  await expect(transportTo(address, { serverName: 'other.test' })()).rejects.toThrow('for another name');
  await transportTo(address, { serverName: 'api.test' })();
  expect(seen).toEqual(['2.0 undefined']);
});

test('what is not a read opens no connection', async () => {
  const { address, sockets } = await cluster(servePod);
  const send = transportTo(address);
  const path = '/api/v1/namespaces/shop/pods';
  await expect(send({ path: `${path}/api/exec` })).rejects.toThrow('never sends');
  await expect(send({ path, review: { kind: 'SelfSubjectAccessReview', spec: {} } })).rejects.toThrow('never sends');
  expect(sockets).toEqual([]);
});
