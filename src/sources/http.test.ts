import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { temporaryFolder } from '../store/testing/temporary.ts';
import { openHttpService } from './http.ts';
import { startReceiver } from './testing/receiver.ts';

const get = { method: 'GET' };

function service(config) {
  const opened = openHttpService({ timeout: 10_000, ...config });
  onTestFinished(opened.close);
  return opened;
}

it('sends the current token over one connection, below the configured path', async () => {
  const { url, requests } = await startReceiver((response) => response.end('fine'));
  const tokens = ['one', 'two'];
  const http = service({ url: `${url}/prom/?a=1`, token: () => tokens.shift(), headers: { 'X-Org': () => 'shop' } });
  expect(await http.request({ method: 'POST', json: { é: 1 } })).toMatchObject({
    status: 200,
    body: 'fine',
    cut: false,
  });
  await http.request({ ...get, path: '/api/v1/query', query: new URLSearchParams({ query: 'up{}' }) });
  expect(requests).toMatchObject([
    {
      url: '/prom/?a=1',
      json: { é: 1 },
      headers: { authorization: 'Bearer one', 'x-org': 'shop', 'content-length': '8' },
    },
    { url: '/prom/api/v1/query?a=1&query=up%7B%7D', headers: { authorization: 'Bearer two' }, port: requests[0].port },
  ]);
});

it('sends basic authentication', async () => {
  const { url, requests } = await startReceiver();
  await service({ url, basicAuth: { username: 'a', password: () => 'b' } }).request(get);
  expect(requests[0].headers.authorization).toBe('Basic YTpi');
});

it('follows no redirect, and reads Retry-After', async () => {
  const other = await startReceiver();
  const { url } = await startReceiver((response) =>
    response.writeHead(307, { location: other.url, 'retry-after': '7' }).end(),
  );
  expect(await service({ url }).request(get)).toMatchObject({ status: 307, retryAfterMs: 7000 });
  expect(other.requests).toEqual([]);
});

it('takes a new connection when the kept one turns out to be closed', async () => {
  const { url } = await startReceiver((response, n) => (n === 2 ? response.destroy() : response.end()));
  const http = service({ url });
  await http.request(get);
  expect(await http.request(get)).toMatchObject({ status: 200 });
});

it('gives up on an answer that never ends, and cuts one that is too large', async () => {
  const slow = await startReceiver((response) => response.write('a'));
  const reason = 'did not answer within 50 ms';
  expect(await service({ url: slow.url, timeout: 50 }).request(get)).toEqual({
    answered: false,
    reason,
    code: 'ETIMEDOUT',
  });
  const large = await startReceiver((response) => response.end(Buffer.alloc(9 * 2 ** 20)));
  expect((await service({ url: large.url }).request(get)).cut).toBe(true);
});

it('tells of a failure without the address or the token', async () => {
  const { url, server } = await startReceiver();
  const reason = 'has a token or header with a character that HTTP does not allow';
  expect(await service({ url, token: () => 'a\nb' }).request(get)).toEqual({
    answered: false,
    reason,
    code: 'ERR_INVALID_CHAR',
  });
  await new Promise((resolve) => server.close(resolve));
  expect(await service({ url }).request(get)).toEqual({
    answered: false,
    reason: 'refused the connection',
    code: 'ECONNREFUSED',
  });
});

it('trusts a private authority only through caFile', async () => {
  const folder = temporaryFolder();
  const options = '-newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=test -keyout key.pem -out ca.pem';
  const command = `req -x509 ${options} -addext subjectAltName=IP:127.0.0.1`;
  execFileSync('openssl', command.split(' '), { cwd: folder, stdio: 'ignore' });
  const [keyFile, caFile] = [join(folder, 'key.pem'), join(folder, 'ca.pem')];
  const { url } = await startReceiver(undefined, { key: readFileSync(keyFile), cert: readFileSync(caFile) });
  expect((await service({ url }).request(get)).reason).toContain('has a certificate that is not trusted');
  expect((await service({ url, caFile }).request(get)).status).toBe(200);
  expect(() => service({ url, caFile: keyFile })).toThrow(`Cannot read a certificate from ${keyFile}.`);
});
