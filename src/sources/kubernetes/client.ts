import { isAscii } from 'node:buffer';
import { setMaxListeners } from 'node:events';
import type { IncomingHttpHeaders } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Outage, ReadContext } from '../../domain/ports.ts';
import { Turns } from '../../domain/turns.ts';
import { unlessAborted } from '../unless-aborted.ts';
import { type Credential, type Credentials, credentialsFor } from './credentials.ts';
import { connectionFailure, Failure } from './failures.ts';
import type { Review } from './paths.ts';
import type { Profile } from './profile.ts';
import { isLoopback } from './proxy-choice.ts';
import { Transport } from './transport.ts';

export interface Call {
  path: string;
  review?: Review;
  accept?: string;
  /** Takes the body of a 200 as it arrives. Such an answer comes from a node, so its silence is not an outage. */
  stream?: (chunk: Buffer) => void;
}

export interface Reply {
  status: number;
  headers: IncomingHttpHeaders;
  /** Empty when it was streamed. */
  body: string;
}

interface Options {
  env: NodeJS.ProcessEnv;
  timeoutMs: number;
  multiplex?: boolean | undefined;
}

const maxInFlight = 16;
const maxAttempts = 10;
const maxResets = 3;
const maxBodyBytes = 256 * 2 ** 20;
const maxErrorBytes = 65_536;

/** Adds credentials, a bound on concurrency, retries and outage tracking to the transport. */
export class Client {
  readonly #transport: Transport;
  readonly #credentials: Credentials;
  readonly #timeoutMs: number;
  readonly #address: string;
  readonly #turns = new Turns(maxInFlight);
  readonly #closing = new AbortController();
  #answeredAt = 0;
  #outage: { failure: Failure; at: number; total: boolean } | undefined;

  constructor(profile: Profile, { env, timeoutMs, multiplex }: Options) {
    const { server, proxy, identity } = profile;
    const inClear = server.protocol === 'http:' && !isLoopback(server);
    const { signal } = this.#closing;
    this.#transport = new Transport(profile, timeoutMs, multiplex);
    this.#credentials = credentialsFor(inClear ? {} : identity, { env, timeoutMs: timeoutMs * 3, signal });
    this.#timeoutMs = timeoutMs;
    this.#address = server.origin + (proxy ? ` through the proxy ${proxy.protocol}//${proxy.host}` : '');
  }

  /** Yields the last answer, whatever its status, or why there is none. */
  async get(call: Call, context: ReadContext): Promise<Reply | Failure> {
    // Every read of an investigation listens to one signal.
    setMaxListeners(0, context.signal);
    const queuedAt = performance.now();
    await this.#turns.take(context.signal);
    const startedAt = performance.now();
    try {
      // Requests that waited behind one that found the cluster down do not each wait to find the same.
      if (this.#outage?.total && this.#outage.at > queuedAt) return this.#outage.failure;
      return await this.#retrying(call, context);
    } catch (error) {
      if (this.#closing.signal.aborted) return new Failure('answer', 'the connection was closed');
      if (context.signal.aborted) return new Failure('answer', 'the read was cancelled');
      const failure = connectionFailure(error);
      if (failure.stage === 'answer' || (failure.stage === 'silent' && call.stream)) return failure;
      this.#outage = { failure, at: performance.now(), total: this.#answeredAt < startedAt };
      return failure;
    } finally {
      this.#turns.release();
    }
  }

  outage(): Outage | undefined {
    if (!this.#outage) return undefined;
    const { stage, message, hint } = this.#outage.failure;
    const verb = stage === 'credentials' ? 'log in to' : 'reach';
    return { message: `Cannot ${verb} the cluster at ${this.#address}: ${message}. ${hint}` };
  }

  close(): void {
    this.#closing.abort();
    this.#transport.close();
  }

  async #retrying(call: Call, context: ReadContext): Promise<Reply> {
    let deadline: number | undefined;
    let renewed = false;
    let resets = 0;
    for (let attempt = 1; ; attempt++) {
      this.#closing.signal.throwIfAborted();
      const credential = await unlessAborted(this.#credentials.current(), context.signal);
      deadline ??= performance.now() + this.#timeoutMs;
      const reply = await this.#attempt(call, credential, context);
      if (reply instanceof Failure) {
        if (reply.stage !== 'reset' || ++resets > maxResets || performance.now() > deadline) throw reply;
        // The pause lets the pool notice its other dead connections.
        await sleep(10 * resets);
        continue;
      }
      // A 401 that names pods/log is the kubelet refusing the API server.
      if (reply.status === 401 && !reply.body.includes('pods/log')) {
        if (renewed || !this.#credentials.rejected(credential)) throw unauthenticated(credential);
        renewed = true;
        continue;
      }
      this.#answeredAt = performance.now();
      this.#outage = undefined;
      const wait = retryDelay(reply, attempt);
      if (wait === undefined || attempt >= maxAttempts || performance.now() + wait > deadline) return reply;
      await sleep(wait, undefined, { signal: context.signal });
    }
  }

  async #attempt(call: Call, credential: Credential, context: ReadContext): Promise<Reply | Failure> {
    const { path, review, accept = 'application/json', stream } = call;
    const reply: Reply = { status: 0, headers: {}, body: '' };
    const chunks: Buffer[] = [];
    let size = 0;
    function collect(chunk: Buffer): void {
      if (reply.status !== 200 && size > maxErrorBytes) return;
      size += chunk.length;
      if (size > maxBodyBytes) throw new Failure('answer', 'the answer is larger than 256 MiB');
      chunks.push(chunk);
    }
    function onHead(status: number, headers: IncomingHttpHeaders): (chunk: Buffer) => void {
      Object.assign(reply, { status, headers });
      return stream && status === 200 ? stream : collect;
    }
    this.#closing.signal.throwIfAborted();
    const startedAt = performance.now();
    try {
      await this.#transport.send({ path, review, accept, credential, signal: context.signal, onHead });
      const bytes = Buffer.concat(chunks.splice(0), size);
      return { ...reply, body: bytes.toString(isAscii(bytes) ? 'latin1' : 'utf8') };
    } catch (error) {
      return connectionFailure(error);
    } finally {
      const ms = Math.round(performance.now() - startedAt);
      context.onCall({ source: 'kubernetes', method: review ? 'POST' : 'GET', path, status: reply.status, ms });
    }
  }
}

function unauthenticated({ authorization, cert }: Credential): Failure {
  return authorization || cert
    ? new Failure('credentials', 'it rejected the credentials (401)', 'They may have expired: log in again.')
    : new Failure('credentials', 'it requires credentials (401)', 'Use a context with a user and an https server.');
}

function retryDelay({ status, headers }: Reply, attempt: number): number | undefined {
  if (status !== 429 && status < 500) return undefined;
  const header = headers['retry-after'] ?? '';
  const asked = /^\d+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now();
  if (!Number.isNaN(asked)) return Math.max(asked, 10 * attempt);
  return status === 429 ? 100 * 2 ** attempt : undefined;
}
