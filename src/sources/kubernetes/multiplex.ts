import type { IncomingHttpHeaders, OutgoingHttpHeaders } from 'node:http';
import type { ClientHttp2Session, ClientHttp2Stream } from 'node:http2';
import { PassThrough, type Readable } from 'node:stream';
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
/** As many as the client has under way at once. */
const streamsNeeded = 16;
/** The default of 64 KiB would cost a long list a round trip for each such part of it. */
const windowBytes = 8 * 2 ** 20;

/**
 * The answer's body. It ends, and `onWhole` is called, only if the server marks its end. Node also ends a stream that
 * was reset with NO_ERROR, and tells the two apart in one way alone: such a stream is closed before its end is pushed.
 */
function bodyOf(stream: ClientHttp2Stream, onWhole: () => void): Readable {
  const body = stream.pipe(new PassThrough(), { end: false });
  const push = stream.push.bind(stream);
  stream.push = (chunk: Buffer | null): boolean => {
    const wantsMore = push(chunk);
    if (chunk !== null || stream.closed || body.writableEnded) return wantsMore;
    onWhole();
    // What a slow reader left in the stream would be lost if the connection closed now.
    stream.unpipe(body);
    for (let rest: unknown = stream.read(); rest !== null; rest = stream.read()) body.write(rest);
    body.end();
    return wantsMore;
  };
  return body;
}

/**
 * One HTTP/2 connection for all of a cluster's reads, which saves up to 15 TLS handshakes. It gives way to HTTP/1.1 for
 * good when the server does not offer it, takes too few requests at once, or drops a request unanswered.
 */
export class Multiplex {
  readonly #origin: string;
  readonly #options: ConnectionOptions;
  readonly #connectMs: number;
  readonly #open = new Set<{ destroy(): void }>();
  readonly #unanswered = new Set<ClientHttp2Stream>();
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
    // Node's own authority has ":443" and no brackets around an IPv6 address, and a gateway routes by it.
    const authority = new URL(this.#origin).host;
    const stream = session.request({ ':authority': authority, ...head }, { endStream: body === undefined });
    let [answered, whole, dropped] = [false, false, false];
    const answer = bodyOf(stream, () => {
      whole = true;
    });
    const fail = (): void => {
      this.#unanswered.delete(stream);
      if (whole || dropped) return;
      dropped = true;
      // The client sends it again after a reset, and HTTP/1.1 then tells what is wrong.
      this.#usable &&= answered;
      progress.failed(new Failure('reset', 'the connection was reset', checkNetwork));
    };
    this.#unanswered.add(stream);
    stream.on('error', fail).once('end', fail).once('close', fail);
    stream.once('response', (headers) => {
      answered = true;
      this.#unanswered.delete(stream);
      progress.answered(headers[':status'] ?? 0, headers, answer);
    });
    if (body !== undefined) stream.end(body);
    progress.connected();
    return {
      destroy() {
        dropped = true;
        stream.destroy();
        // Its silence may be that of a dead connection, so later requests get a new one.
        if (!whole) session.close();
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
    session.on('remoteSettings', ({ maxConcurrentStreams = streamsNeeded }) => {
      if (maxConcurrentStreams >= streamsNeeded) return;
      // A request that waits for a free stream would be taken for the server's silence.
      this.#usable = false;
      for (const stream of this.#unanswered) stream.destroy();
    });
    session.setTimeout(idleMs, () => session.close());
    session.unref();
    return session;
  }
}
