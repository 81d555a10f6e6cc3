import {
  Agent as HttpAgent,
  type IncomingHttpHeaders,
  type OutgoingHttpHeaders,
  request,
  validateHeaderValue,
} from 'node:http';
import { Agent as HttpsAgent } from 'node:https';
import { isIP } from 'node:net';
import type { Duplex, Readable } from 'node:stream';
import { type ConnectionOptions, checkServerIdentity, connect, createSecureContext } from 'node:tls';
import { createGunzip } from 'node:zlib';
import { unlessAborted } from '../unless-aborted.ts';
import type { Credential } from './credentials.ts';
import { checkNetwork, connectionFailure, Failure } from './failures.ts';
import { Multiplex, type Progress, type Sending } from './multiplex.ts';
import { isReadOnlyPath, type Review, reviewPaths } from './paths.ts';
import type { Profile } from './profile.ts';
import { hostOf, isLoopback, portOf } from './proxy-choice.ts';
import { patientLimit, strictLimit, type TimeLimit } from './time-limit.ts';

export interface Exchange {
  path: string;
  /** Makes it a POST, which only the review's own path admits. */
  review?: Review;
  accept: string;
  credential: Credential;
  signal: AbortSignal;
  /** Told of the answer's head. Returns what takes the body; that may throw to end the exchange. */
  onHead(status: number, headers: IncomingHttpHeaders): (chunk: Buffer) => void;
}

interface Message {
  method: string;
  path: string;
  headers: OutgoingHttpHeaders;
  body: string | undefined;
}

interface Pool {
  agent: HttpAgent;
  multiplex: Multiplex | undefined;
  cert: string | undefined;
}

const maxConnectMs = 5000;
/** A body that keeps arriving may take this many timeouts in all. */
const slowBodyFactor = 6;

function pseudoHeaders({ method, path, headers }: Message): OutgoingHttpHeaders {
  return { ':method': method, ':path': path, ...headers };
}

/** Sends single GETs and self reviews over kept-alive connections. It can send nothing else, and follows no redirect. */
export class Transport {
  readonly #profile: Profile;
  readonly #timeoutMs: number;
  readonly #gzip: boolean;
  readonly #multiplexes: boolean;
  #pool: Pool | undefined;
  #closed = false;
  readonly #tunnels = new Set<AbortController>();

  constructor(profile: Profile, timeoutMs: number, multiplexes = false) {
    this.#multiplexes = multiplexes;
    this.#profile = profile;
    this.#timeoutMs = timeoutMs;
    // Compression costs more than it saves on the same machine or the cluster's own network.
    this.#gzip = profile.name !== 'in-cluster' && (profile.proxy !== undefined || !isLoopback(profile.server));
  }

  /** Resolves once the whole body has been taken, and rejects with a Failure. */
  async send(exchange: Exchange): Promise<void> {
    const { path, review, credential, signal } = exchange;
    try {
      const allowed = review ? path === reviewPaths[review.kind] : isReadOnlyPath(path);
      if (!allowed) throw new Failure('answer', 'Lookout never sends such a request');
      signal.throwIfAborted();
      const { agent, multiplex } = this.#poolFor(credential);
      const session = multiplex && (await unlessAborted(multiplex.session(), signal));
      if (this.#closed) throw new Failure('answer', 'the connection was closed');
      signal.throwIfAborted();
      const message = this.#message(exchange);
      const start = (progress: Progress): Sending =>
        multiplex && session && !session.closed && !session.destroyed
          ? multiplex.send(session, pseudoHeaders(message), message.body, progress)
          : this.#request(agent, message, progress);
      await new Promise<void>((resolve, reject) => {
        this.#watch(start, exchange, (error) => (error ? reject(error) : resolve()));
      });
    } catch (error) {
      throw connectionFailure(error);
    }
  }

  close(): void {
    this.#closed = true;
    this.#pool?.agent.destroy();
    this.#pool?.multiplex?.close();
    for (const tunnel of this.#tunnels) tunnel.abort();
  }

  get #connectMs(): number {
    return Math.min(this.#timeoutMs, maxConnectMs);
  }

  #message({ path, review, accept, credential }: Exchange): Message {
    const { server, identity } = this.#profile;
    if (credential.authorization) validateHeaderValue('authorization', credential.authorization);
    return {
      method: review ? 'POST' : 'GET',
      path: server.pathname.replace(/\/+$/, '') + path,
      headers: {
        accept,
        'user-agent': 'lookout',
        ...(review && { 'content-type': 'application/json' }),
        ...(this.#gzip && { 'accept-encoding': 'gzip' }),
        ...(credential.authorization && { authorization: credential.authorization }),
        ...identity.impersonation,
      },
      body: review && JSON.stringify({ apiVersion: 'authorization.k8s.io/v1', kind: review.kind, spec: review.spec }),
    };
  }

  #request(agent: HttpAgent, { body, ...head }: Message, { connected, answered, failed }: Progress): Sending {
    const { server } = this.#profile;
    const sent = request({ ...head, protocol: server.protocol, host: hostOf(server), port: portOf(server), agent });
    // The request is flushed only once TCP and TLS are up.
    sent.on('error', failed).once('finish', connected);
    sent.once('response', (response) => answered(response.statusCode ?? 0, response.headers, response));
    return sent.end(body);
  }

  #watch(start: (progress: Progress) => Sending, { signal, onHead }: Exchange, done: (error?: unknown) => void): void {
    const seconds = this.#timeoutMs / 1000;
    let settled = false;
    let answered = false;
    let sent: Sending | undefined;
    const finish = (error?: unknown): void => {
      if (settled) return;
      settled = true;
      for (const limit of [connecting, idle, overall]) limit.clear();
      signal.removeEventListener('abort', cancel);
      if (error) sent?.destroy();
      done(error);
    };
    const cancel = (): void => finish(new Failure('answer', 'the read was cancelled'));
    const brokeOff = (): void => finish(new Failure('answer', 'the answer broke off'));
    const after = (ms: number, ...failure: ConstructorParameters<typeof Failure>): TimeLimit =>
      (this.#multiplexes ? patientLimit : strictLimit)(ms, () => finish(new Failure(...failure)));
    const connecting = after(this.#connectMs, 'connect', `no connection in ${this.#connectMs / 1000} s`, checkNetwork);
    const idle = after(this.#timeoutMs, 'silent', `it was silent for ${seconds} s`, "Check the API server's health.");
    const overall = after(this.#timeoutMs * slowBodyFactor, 'answer', 'the answer came too slowly');
    signal.addEventListener('abort', cancel);

    function receive(status: number, headers: IncomingHttpHeaders, response: Readable): void {
      answered = true;
      connecting.clear();
      idle.restart();
      const take = onHead(status, headers);
      response.on('error', brokeOff);
      const gzipped = headers['content-encoding'] === 'gzip';
      const body: Readable = gzipped ? response.pipe(createGunzip({ chunkSize: 65_536 })) : response;
      body.on('error', brokeOff).on('end', () => finish());
      body.on('data', (chunk: Buffer) => {
        if (settled) return void body.destroy();
        try {
          take(chunk);
          idle.restart();
        } catch (error) {
          finish(error instanceof Failure ? error : new Failure('answer', 'the answer could not be processed'));
        }
      });
    }
    try {
      sent = start({
        connected: () => connecting.clear(),
        answered: receive,
        failed: (error) => (answered ? brokeOff() : finish(error)),
      });
    } catch (error) {
      finish(error);
    }
  }

  /** A connection is bound to its client certificate, so a new certificate gets new connections. */
  #poolFor({ cert, key }: Credential): Pool {
    if (this.#pool && this.#pool.cert === cert) return this.#pool;
    const { server, ca, insecure, serverName, proxy } = this.#profile;
    const name = serverName ?? hostOf(server);
    const tls: ConnectionOptions | undefined =
      server.protocol === 'https:'
        ? {
            secureContext: createSecureContext({ ca, cert, key }),
            rejectUnauthorized: !insecure,
            servername: isIP(name) ? '' : name,
            checkServerIdentity: (_host, certificate) => checkServerIdentity(name, certificate),
          }
        : undefined;
    // Idle connections are dropped before a load balancer would drop them without a word.
    const pooling = { keepAlive: true, timeout: 30_000 };
    const agent = tls ? new HttpsAgent({ ...pooling, ...tls }) : new HttpAgent(pooling);
    if (proxy) {
      const createConnection = (_options: unknown, done: (error: unknown, socket?: Duplex) => void): void => {
        this.#tunnel(proxy, tls).then((socket) => done(null, socket), done);
      };
      Object.assign(agent, { createConnection });
    }
    const direct = this.#multiplexes && !proxy && tls && { ...tls, host: hostOf(server), port: Number(portOf(server)) };
    this.#pool = { agent, cert, multiplex: direct ? new Multiplex(server.origin, direct, this.#connectMs) : undefined };
    return this.#pool;
  }

  async #tunnel(proxy: URL, tls: ConnectionOptions | undefined): Promise<Duplex> {
    const opening = new AbortController();
    const timer = setTimeout(() => opening.abort(), this.#connectMs);
    this.#tunnels.add(opening);
    try {
      const { openTunnel } = await import('./tunnel.ts');
      const socket = await openTunnel(proxy, this.#profile.server, opening.signal);
      return tls ? connect({ ...tls, socket }) : socket;
    } finally {
      clearTimeout(timer);
      this.#tunnels.delete(opening);
    }
  }
}
