import { once } from 'node:events';
import { createServer, type IncomingMessage, request as send } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

/** Decides what becomes of a request. `forward` resolves once the forge has answered. False drops the connection. */
export type Handler = (name: string, forward: () => Promise<void>) => Promise<boolean>;

export interface ForgeRelay {
  url: string;
  /** Those that reached the forge. */
  writes: string[];
  handle: Handler;
}

export const pass: Handler = (_, forward) => forward().then(() => true);

/** A push, or a change through the API. */
export function isWrite(name: string): boolean {
  return !/^GET |git-upload-pack$/.test(name);
}

/** Such as `POST git-receive-pack` or `GET pulls/1`. */
function nameOf({ method, url = '' }: IncomingMessage): string {
  return `${method} ${url.replace(/^(\/api\/v1\/repos)?\/[^/]+\/[^/]+\//, '').replace(/lookout\/.*/, 'BRANCH')}`;
}

/** An HTTP relay to a Gitea on this machine, for Git and the API alike. It lasts for one test. */
export async function startForgeRelay(port: number): Promise<ForgeRelay> {
  const relay: ForgeRelay = { url: '', writes: [], handle: pass };
  const server = createServer(async (request, response) => {
    const [name, { handle }] = [nameOf(request), relay];
    const body = await buffer(request).catch(() => undefined);
    let answer: { head: IncomingMessage; body: Buffer } | undefined;

    async function forward(): Promise<void> {
      const { method, url: path, headers } = request;
      if (isWrite(name)) relay.writes.push(name);
      const [head] = await once(send({ host: '127.0.0.1', port, method, path, headers }).end(body), 'response');
      answer = { head, body: await buffer(head) };
    }

    const answers = body && (await handle(name, forward).catch(() => false));
    if (!answers || !answer) return void response.destroy();
    // A git that outlives its server would send a dropped request again if the connection had been used before.
    response.writeHead(answer.head.statusCode ?? 502, { ...answer.head.headers, connection: 'close' }).end(answer.body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  relay.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return relay;
}
