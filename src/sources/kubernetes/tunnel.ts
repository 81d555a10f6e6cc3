import { request as httpRequest } from 'node:http';
import { request as httpsRequest } from 'node:https';
import { connect, isIP, type Socket } from 'node:net';
import { unescape as percentDecode } from 'node:querystring';
import { hostOf, portOf } from './proxy-choice.ts';

/** A raw connection to the server through an HTTP, HTTPS or SOCKS5 proxy. The proxy resolves the server's name. */
export function openTunnel(proxy: URL, server: URL, signal: AbortSignal): Promise<Socket> {
  return proxy.protocol.startsWith('socks') ? throughSocks(proxy, server, signal) : throughHttp(proxy, server, signal);
}

async function throughSocks(proxy: URL, server: URL, signal: AbortSignal): Promise<Socket> {
  const { default: socks } = await import('socks');
  const address = { host: hostOf(proxy), port: portOf(proxy) };
  const existing = connect({ ...address, signal });
  await new Promise((resolve, reject) => existing.once('connect', resolve).on('error', reject));
  const { socket } = await socks.SocksClient.createConnection({
    command: 'connect',
    existing_socket: existing,
    proxy: { ...address, type: 5, userId: percentDecode(proxy.username), password: percentDecode(proxy.password) },
    destination: { host: hostOf(server), port: portOf(server) },
  });
  return socket;
}

function throughHttp(proxy: URL, server: URL, signal: AbortSignal): Promise<Socket> {
  const target = `${server.hostname}:${portOf(server)}`;
  const login = Buffer.from(percentDecode(`${proxy.username}:${proxy.password}`)).toString('base64');
  const host = hostOf(proxy);
  return new Promise((resolve, reject) => {
    (proxy.protocol === 'https:' ? httpsRequest : httpRequest)({
      method: 'CONNECT',
      host,
      port: portOf(proxy),
      servername: isIP(host) ? '' : host,
      path: target,
      headers: { host: target, ...(proxy.username && { 'proxy-authorization': `Basic ${login}` }) },
      agent: false,
      signal,
    })
      .once('connect', ({ statusCode }, socket) => {
        if (statusCode === 200) return resolve(socket);
        socket.destroy();
        reject(new Error(`the proxy answered ${statusCode}`));
      })
      .on('error', reject)
      .end();
  });
}
