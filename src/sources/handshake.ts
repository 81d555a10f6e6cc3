import { connect, isIP } from 'node:net';
import { connect as connectTls } from 'node:tls';
import type { NoAnswer } from '../domain/http.ts';
import type { ServiceConfig } from '../domain/services.ts';
import { noAnswer, readAuthorities } from './http.ts';
import { hostOf, portOf } from './kubernetes/proxy-choice.ts';

/** Connects to a service, verifies its certificate, and hangs up without a request. Yields what went wrong. */
export function handshake({ url, caFile, timeout }: ServiceConfig): Promise<NoAnswer | undefined> {
  const address = new URL(url);
  const [host, port] = [hostOf(address), Number(portOf(address))];
  const secure = address.protocol === 'https:';
  const ca = caFile && readAuthorities(caFile);
  const socket = secure ? connectTls({ host, port, ca, servername: isIP(host) ? '' : host }) : connect({ host, port });
  return new Promise((resolve) => {
    function finish(failure?: NoAnswer): void {
      clearTimeout(timer);
      socket.destroy();
      resolve(failure);
    }
    const reason = `did not answer within ${timeout} ms`;
    const timer = setTimeout(() => finish({ answered: false, reason, code: 'ETIMEDOUT' }), timeout);
    socket.once(secure ? 'secureConnect' : 'connect', () => finish());
    socket.on('error', (error) => finish(noAnswer(error)));
  });
}
