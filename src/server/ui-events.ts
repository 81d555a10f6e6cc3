import type { ServerResponse } from 'node:http';
import { Refusal } from './refusal.ts';
import { guardHeaders } from './ui-page.ts';

interface Client {
  response: ServerResponse;
  /** Asked before every event, since a session may end while its stream is open. */
  allowed(): boolean;
}

export interface Broadcast {
  /** Answers the request with a stream. Throws a refusal, with nothing written, if there is no room. */
  join(client: Client): Promise<void>;
  close(): void;
}

/** Proxies commonly drop a stream after a minute of silence. */
const looksPerKeepAlive = 20;

/**
 * Tells its clients when `pulse` differs. The database is all that replicas share, so it is polled: once for all
 * clients, and not at all without one.
 */
export function createBroadcast(pulse: () => Promise<string>, { everyMs = 1000, most = 200 } = {}): Broadcast {
  const clients = new Set<Client>();
  let timer: NodeJS.Timeout | undefined;
  let last: string | undefined;
  let looks = 0;
  let closed = false;

  function drop(client: Client): void {
    clients.delete(client);
    client.response.end();
  }

  function tell(text: string): void {
    // One that does not read is given nothing more to hold.
    for (const { response } of clients) if (!response.writableNeedDrain) response.write(text);
  }

  async function look(): Promise<void> {
    const now = clients.size > 0 ? await pulse().catch(() => last) : last;
    for (const client of clients) if (!client.allowed()) drop(client);
    if (now !== last) tell('event: changed\ndata: {}\n\n');
    else if (++looks % looksPerKeepAlive === 0) tell(':\n\n');
    last = now;
    timer = clients.size > 0 ? setTimeout(look, everyMs) : undefined;
  }

  return {
    async join(client) {
      const { response } = client;
      const first = timer ? last : await pulse();
      if (closed) throw new Refusal(503, 'The server is stopping.');
      if (clients.size >= most) throw new Refusal(503, `${most} pages are already listening. Close one.`);
      if (response.destroyed) return;
      clients.add(client);
      response.on('close', () => clients.delete(client));
      const stream = { 'content-type': 'text/event-stream', 'cache-control': 'no-store', 'x-accel-buffering': 'no' };
      response.writeHead(200, { ...guardHeaders, ...stream, connection: 'close' }).write('retry: 3000\n\n');
      if (timer) return;
      last = first;
      timer = setTimeout(look, everyMs);
    },

    close() {
      closed = true;
      clearTimeout(timer);
      for (const client of clients) drop(client);
    },
  };
}
