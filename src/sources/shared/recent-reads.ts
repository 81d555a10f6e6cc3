import { messageOf } from '../../domain/errors.ts';
import { type Read, unknown } from '../../domain/reads.ts';
import { unlessAborted } from '../unless-aborted.ts';

const KEEP_MS = 2000;
const BUDGET_BYTES = 32 * 2 ** 20;
const ENTRY_BYTES = 1024;

export interface SharedRead<Item, End> {
  /** Equal for reads that ask the same. */
  key: string;
  /** Starts the read, unless another caller has. It passes each item to `emit`, with the bytes that it takes. */
  start(emit: (item: Item, bytes: number) => void): Promise<Read<End>>;
  /** Takes every item from the first, however late this caller joined. */
  onItem?(item: Item): void;
  /** Ends this caller's wait. The read goes on for the others. */
  signal: AbortSignal;
}

interface Entry {
  items: unknown[];
  bytes: number;
  listeners: Set<(item: unknown) => void>;
  end?: Promise<Read<unknown>>;
  expiry?: NodeJS.Timeout;
}

/**
 * Joins identical reads in flight, and keeps their answers for a moment. A failure is not kept. A read that passes
 * the budget still streams to those who joined it, but is no longer held for others.
 */
export class RecentReads {
  readonly #entries = new Map<string, Entry>();
  #bytes = 0;

  async read<Item, End>({ key, start, onItem, signal }: SharedRead<Item, End>): Promise<Read<End>> {
    if (signal.aborted) return cancelled;
    let trouble: Read<End> | undefined;
    function listen(item: unknown): void {
      try {
        if (!trouble) onItem?.(item as Item);
      } catch (error) {
        trouble = unknown('failed', `The answer could not be processed (${messageOf(error)}).`);
      }
    }
    const entry = this.#entries.get(key) ?? { items: [], bytes: 0, listeners: new Set() };
    for (const item of entry.items) listen(item);
    entry.listeners.add(listen);
    entry.end ??= this.#run(key, entry, start);
    const read = await unlessAborted(entry.end, signal).catch(() => cancelled);
    entry.listeners.delete(listen);
    return trouble ?? (read as Read<End>);
  }

  async #run<Item>(key: string, entry: Entry, start: SharedRead<Item, unknown>['start']): Promise<Read<unknown>> {
    this.#entries.set(key, entry);
    this.#charge(key, entry, ENTRY_BYTES);
    const read = await start((item, bytes) => {
      if (this.#charge(key, entry, bytes)) entry.items.push(item);
      for (const listen of entry.listeners) listen(item);
    }).catch((error: unknown) => unknown('failed', messageOf(error)));
    if (read.state === 'unknown' && read.obstacle === 'failed') this.#drop(key, entry);
    if (this.#entries.get(key) === entry) entry.expiry = setTimeout(() => this.#drop(key, entry), KEEP_MS).unref();
    return read;
  }

  /** False if the entry is not held. */
  #charge(key: string, entry: Entry, bytes: number): boolean {
    if (this.#entries.get(key) !== entry) return false;
    entry.bytes += bytes;
    this.#bytes += bytes;
    if (entry.bytes > BUDGET_BYTES / 2) this.#drop(key, entry);
    if (this.#bytes > BUDGET_BYTES) this.#dropOldest();
    return this.#entries.get(key) === entry;
  }

  #dropOldest(): void {
    for (const [key, entry] of this.#entries) {
      this.#drop(key, entry);
      if (this.#bytes <= BUDGET_BYTES) return;
    }
  }

  #drop(key: string, entry: Entry): void {
    if (this.#entries.get(key) !== entry) return;
    this.#entries.delete(key);
    this.#bytes -= entry.bytes;
    entry.items = [];
    clearTimeout(entry.expiry);
  }
}

const cancelled = unknown('failed', 'The investigation ended before a read did.');
