import { type ClientRequest, Agent as HttpAgent, type IncomingHttpHeaders, request } from 'node:http';
import { Agent as HttpsAgent } from 'node:https';
import { isIP } from 'node:net';
import type { Duplex, Readable } from 'node:stream';
import { type ConnectionOptions, checkServerIdentity, connect, createSecureContext } from 'node:tls';
import { createGunzip } from 'node:zlib';
import type { Credential } from './credentials.ts';
import { checkNetwork, connectionFailure, Failure } from './failures.ts';
import { isReadOnlyPath, type Review, reviewPaths } from './paths.ts';
import type { Profile } from './profile.ts';
import { hostOf, isLoopback, portOf } from './proxy-choice.ts';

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

const maxConnectMs = 5000;
/** A body that keeps arriving may take this many timeouts in all. */
const slowBodyFactor = 6;

/** Sends single GETs and self reviews over kept-alive connections. It can send nothing else, and follows no redirect. */
export class Transport {
  readonly #profile: Profile;
  readonly #timeoutMs: number;
  readonly #gzip: boolean;
  #pool: { agent: HttpAgent; cert: string | undefined } | undefined;
  readonly #tunnels = new Set<AbortController>();

  constructor(profile: Profile, timeoutMs: number) {
    this.#profile = profile;
    this.#timeoutMs = timeoutMs;
    // Compression costs more than it saves on the same machine or the cluster's own network.
    this.#gzip = profile.name !== 'in-cluster' && (profile.proxy !== undefined || !isLoopback(profile.server));
  }

  /** Resolves once the whole body has been taken, and rejects with a Failure. */
  send(exchange: Exchange): Promise<void> {
    return new Promise<void>((resolve, reject) => {
      const { path, review } = exchange;
      const allowed = review ? path === reviewPaths[review.kind] : isReadOnlyPath(path);
      if (!allowed) throw new Failure('answer', 'Lookout never sends such a request');
      exchange.signal.throwIfAborted();
      this.#watch(this.#open(exchange), exchange, (error) => (error ? reject(error) : resolve()));
    }).catch((error: unknown) => Promise.reject(connectionFailure(error)));
  }

  close(): void {
    this.#pool?.agent.destroy();
    for (const tunnel of this.#tunnels) tunnel.abort();
  }

  get #connectMs(): number {
    return Math.min(this.#timeoutMs, maxConnectMs);
  }

  #open({ path, review, accept, credential }: Exchange): ClientRequest {
    const { server, identity } = this.#profile;
    return request({
      method: review ? 'POST' : 'GET',
      protocol: server.protocol,
      host: hostOf(server),
      port: portOf(server),
      path: server.pathname.replace(/\/+$/, '') + path,
      agent: this.#agent(credential),
      headers: {
        accept,
        'user-agent': 'lookout',
        ...(review && { 'content-type': 'application/json' }),
        ...(this.#gzip && { 'accept-encoding': 'gzip' }),
        ...(credential.authorization && { authorization: credential.authorization }),
        ...identity.impersonation,
      },
    });
  }

  #watch(sent: ClientRequest, { review, signal, onHead }: Exchange, done: (error?: unknown) => void): void {
    const seconds = this.#timeoutMs / 1000;
    let settled = false;
    let answered = false;
    const finish = (error?: unknown): void => {
      if (settled) return;
      settled = true;
      for (const timer of [connecting, idle, overall]) clearTimeout(timer);
      signal.removeEventListener('abort', cancel);
      if (error) sent.destroy();
      done(error);
    };
    const cancel = (): void => finish(new Failure('answer', 'the read was cancelled'));
    const brokeOff = (): void => finish(new Failure('answer', 'the answer broke off'));
    const after = (ms: number, ...failure: ConstructorParameters<typeof Failure>): NodeJS.Timeout =>
      setTimeout(() => finish(new Failure(...failure)), ms);
    const connecting = after(this.#connectMs, 'connect', `no connection in ${this.#connectMs / 1000} s`, checkNetwork);
    const idle = after(this.#timeoutMs, 'silent', `it was silent for ${seconds} s`, "Check the API server's health.");
    const overall = after(this.#timeoutMs * slowBodyFactor, 'answer', 'the answer came too slowly');
    signal.addEventListener('abort', cancel);

    sent.on('error', (error) => (answered ? brokeOff() : finish(error)));
    // The request is flushed only once TCP and TLS are up.
    sent.once('finish', () => clearTimeout(connecting));
    sent.once('response', (response) => {
      answered = true;
      clearTimeout(connecting);
      idle.refresh();
      const take = onHead(response.statusCode ?? 0, response.headers);
      response.on('error', brokeOff);
      const gzipped = response.headers['content-encoding'] === 'gzip';
      const body: Readable = gzipped ? response.pipe(createGunzip({ chunkSize: 65_536 })) : response;
      body.on('error', brokeOff).on('end', () => finish());
      body.on('data', (chunk: Buffer) => {
        if (settled) return void body.destroy();
        try {
          take(chunk);
          idle.refresh();
        } catch (error) {
          finish(error instanceof Failure ? error : new Failure('answer', 'the answer could not be processed'));
        }
      });
    });
    sent.end(review && JSON.stringify({ apiVersion: 'authorization.k8s.io/v1', kind: review.kind, spec: review.spec }));
  }

  /** A connection is bound to its client certificate, so a new certificate gets new connections. */
  #agent({ cert, key }: Credential): HttpAgent {
    if (this.#pool && this.#pool.cert === cert) return this.#pool.agent;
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
    this.#pool = { agent, cert };
    return agent;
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
