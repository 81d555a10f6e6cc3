import type { IncomingHttpHeaders, OutgoingHttpHeaders } from 'node:http';
import type { ClientHttp2Session } from 'node:http2';
import type { Readable } from 'node:stream';
import { type ConnectionOptions, connect } from 'node:tls';
import { checkNetwork, Failure } from './failures.ts';
import { patientLimit } from './time-limit.ts';

/** A request under way, in either version of HTTP. */
export interface Sending {
  destroy(): void;
}

export interface Progress {
  /** TCP and TLS are up. */
  connected(): void;
  answered(status: number, headers: IncomingHttpHeaders, body: Readable): void;
  /** Before the answer, or in the middle of it. */
  failed(error: unknown): void;
}

const idleMs = 30_000;
/** The default of 64 KiB would cost a long list a round trip for each such part of it. */
const windowBytes = 8 * 2 ** 20;

/**
 * One HTTP/2 connection for all of a cluster's reads, which saves up to 15 TLS handshakes. It gives way to HTTP/1.1 for
 * good when the server does not offer it, or drops a request unanswered.
 */
export class Multiplex {
  readonly #origin: string;
  readonly #options: ConnectionOptions;
  readonly #connectMs: number;
  readonly #open = new Set<{ destroy(): void }>();
  #current: Promise<ClientHttp2Session | undefined> | undefined;
  #usable = true;

  constructor(origin: string, options: ConnectionOptions, connectMs: number) {
    this.#origin = origin;
    this.#options = options;
    this.#connectMs = connectMs;
  }

  /** Undefined when HTTP/1.1 must be used. It rejects when the server cannot be reached. */
  async session(): Promise<ClientHttp2Session | undefined> {
    if (!this.#usable) return undefined;
    this.#current ??= this.#connect();
    const current = this.#current;
    const forget = (): void => {
      if (this.#current === current) this.#current = undefined;
    };
    const session = await current.catch((error: unknown) => {
      forget();
      throw error;
    });
    if (!session?.closed && !session?.destroyed) return session;
    forget();
    return undefined;
  }

  send(session: ClientHttp2Session, head: OutgoingHttpHeaders, body: string | undefined, progress: Progress): Sending {
    const stream = session.request(head, { endStream: body === undefined });
    let [answered, whole, dropped] = [false, false, false];
    const fail = (): void => {
      if (whole || dropped) return;
      dropped = true;
      // The client sends it again after a reset, and HTTP/1.1 then tells what is wrong.
      this.#usable &&= answered;
      progress.failed(new Failure('reset', 'the connection was reset', checkNetwork));
    };
    stream.on('error', fail).once('close', fail);
    // A stream that was cut off ends too, and without an error.
    stream.once('end', () => {
      whole = answered && !stream.rstCode && !stream.destroyed;
      fail();
    });
    stream.once('response', (headers) => {
      answered = true;
      progress.answered(headers[':status'] ?? 0, headers, stream);
    });
    if (body !== undefined) stream.end(body);
    progress.connected();
    return {
      destroy() {
        dropped = true;
        stream.destroy();
        // Its silence may be that of a dead connection, so later requests get a new one.
        if (!answered) session.close();
      },
    };
  }

  close(): void {
    this.#usable = false;
    for (const connection of this.#open) connection.destroy();
  }

  async #connect(): Promise<ClientHttp2Session | undefined> {
    const socket = connect({ ...this.#options, ALPNProtocols: ['h2', 'http/1.1'] }).setNoDelay();
    this.#open.add(socket);
    const limit = patientLimit(this.#connectMs, () =>
      socket.destroy(new Failure('connect', `no connection in ${this.#connectMs / 1000} s`, checkNetwork)),
    );
    const [http2] = await Promise.all([
      import('node:http2'),
      new Promise((resolve, reject) => {
        socket.once('secureConnect', resolve).on('error', reject);
        socket.once('close', () => reject(new Failure('reset', 'the connection was reset', checkNetwork)));
      }),
    ]).finally(() => {
      limit.clear();
      this.#open.delete(socket);
    });
    this.#usable &&= socket.alpnProtocol === 'h2' && !socket.destroyed;
    if (!this.#usable) return void socket.destroy();
    const settings = { enablePush: false, initialWindowSize: windowBytes };
    const session = http2.connect(this.#origin, { createConnection: () => socket, settings, maxSessionMemory: 256 });
    // Ending a session waits for its peer, which a dead one would make for ever.
    const connection = {
      destroy() {
        session.destroy();
        socket.destroy();
      },
    };
    this.#open.add(connection);
    socket.once('close', () => this.#open.delete(connection));
    // Each stream hears of the error itself.
    session.on('error', () => {});
    session.once('connect', () => session.destroyed || session.setLocalWindowSize(windowBytes));
    session.setTimeout(idleMs, () => session.close());
    session.unref();
    return session;
  }
}
