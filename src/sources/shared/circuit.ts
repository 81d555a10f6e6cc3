import { setMaxListeners } from 'node:events';
import { isAnswered } from '../../domain/calls.ts';
import type { OutsideCall, ReadContext } from '../../domain/ports.ts';
import { type Read, type Unknown, unknown } from '../../domain/reads.ts';

const PATIENCE_MS = 1000;
const RETRY_MS = 2000;
const IDLE_MS = 30_000;

interface Options {
  /** A cheap read. Undefined if the source is not configured. */
  probe(context: ReadContext): Promise<Read<unknown>> | undefined;
  onCall(call: OutsideCall): void;
  /** Told of the first state, and of each change. A source that is down has a reason. */
  onState(reason: string | undefined): void;
}

function hasFailed(read: Read<unknown>): read is Unknown {
  return read.state === 'unknown' && read.obstacle === 'failed';
}

function sharedController(): AbortController {
  const controller = new AbortController();
  setMaxListeners(0, controller.signal);
  return controller;
}

/**
 * Stands before one source. A failed read raises a doubt, which a probe settles: one bad query is no outage. While the
 * source is down, reads fail at once, and only probes wait for it.
 */
export class Circuit {
  readonly #options: Options;
  readonly #contexts = new WeakMap<ReadContext, ReadContext>();
  readonly #closing = sharedController();
  readonly #idle = setInterval(() => this.probe(), IDLE_MS).unref();
  #reads = sharedController();
  #up: boolean | undefined;
  #doubt: { read: Unknown; verdict: NodeJS.Timeout; retries: NodeJS.Timeout } | undefined;
  #refusal: Unknown | undefined;

  constructor(options: Options) {
    this.#options = options;
  }

  /** Others may join the read, so its context ends with an outage or with `close`, and not with the caller's. */
  async read<T>(caller: ReadContext, work: (context: ReadContext) => Promise<Read<T>>): Promise<Read<T>> {
    if (this.#refusal) return this.#refusal;
    const context = this.#contextFor(caller);
    const read = await work(context);
    if (!hasFailed(read)) return read;
    if (context.signal.aborted) return this.#refusal ?? read;
    this.#suspect(read);
    return read;
  }

  close(): void {
    this.#closing.abort();
    this.#reads.abort();
    clearInterval(this.#idle);
    this.#trust();
  }

  /** The same for each read of an investigation, since a source remembers by context that it was silent. */
  #contextFor(caller: ReadContext): ReadContext {
    const known = this.#contexts.get(caller);
    if (known && !known.signal.aborted) return known;
    const context = this.#listening(this.#reads.signal, caller);
    this.#contexts.set(caller, context);
    return context;
  }

  #listening(signal: AbortSignal, caller?: ReadContext): ReadContext {
    return {
      signal,
      onCall: (call) => {
        this.#options.onCall(call);
        caller?.onCall(call);
        if (!isAnswered(call) || signal.aborted) return;
        this.#trust();
        this.#idle.refresh();
        this.#announce(undefined);
      },
    };
  }

  /** Finds out whether the source is up. */
  probe(): void {
    let answered = false;
    const context = this.#listening(this.#closing.signal, {
      signal: this.#closing.signal,
      onCall: (call) => {
        answered ||= isAnswered(call);
      },
    });
    const doubt = this.#doubt;
    void this.#options.probe(context)?.then((read) => {
      // A probe that hung through the end of an outage says nothing about the present.
      if (answered || doubt !== this.#doubt) return;
      if (!hasFailed(read)) this.#trust();
      else if (doubt) this.#trip(doubt.read);
      else this.#suspect(read);
    });
  }

  #suspect(read: Unknown): void {
    if (this.#doubt || this.#closing.signal.aborted) return;
    const verdict = setTimeout(() => this.#trip(read), PATIENCE_MS).unref();
    this.#doubt = { read, verdict, retries: setInterval(() => this.probe(), RETRY_MS).unref() };
    this.probe();
  }

  #trip({ reason }: Unknown): void {
    if (this.#refusal) return;
    this.#refusal = unknown('failed', `Not asked, as nothing has been answered since this failure: ${reason}`);
    this.#reads.abort();
    this.#reads = sharedController();
    this.#announce(reason);
  }

  #trust(): void {
    clearTimeout(this.#doubt?.verdict);
    clearInterval(this.#doubt?.retries);
    this.#doubt = undefined;
    this.#refusal = undefined;
  }

  #announce(reason: string | undefined): void {
    const up = reason === undefined;
    if (up !== this.#up) this.#options.onState(reason);
    this.#up = up;
  }
}
