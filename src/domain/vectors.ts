import type { MemoryEntry } from './memory.ts';

/** Of length 1, so a dot product is a cosine. */
export type Vector = Float32Array;

export interface Embedder {
  /** The model's name. */
  name: string;
  /** How many dimensions the model gives now. */
  size(signal: AbortSignal): Promise<number>;
  /** In order, and undefined for a text that the service refuses although it takes others. */
  embed(texts: readonly string[], signal: AbortSignal): Promise<(Vector | undefined)[]>;
}

export interface Neighbour {
  id: string;
  similarity: number;
}

export interface Wanted {
  limit: number;
  also: readonly string[];
}

/**
 * Where vectors are kept. `model` is a digest of a model's name and size. A space holds the vectors of one model in one
 * place: when its name changes, every entry is embedded again.
 */
export interface VectorShelf {
  /** Makes room for the model's vectors, and yields the space. */
  prepare(model: string, size: number, signal: AbortSignal): Promise<string>;
  put(space: string, vectors: { id: string; vector: Vector }[], signal: AbortSignal): Promise<void>;
  remove(ids: string[], signal: AbortSignal): Promise<void>;
  /** Only reads. */
  nearest(model: string, vector: Vector, wanted: Wanted, signal: AbortSignal): Promise<Neighbour[]>;
}

export interface Unembedded {
  entry: MemoryEntry;
  /** Tells whether the entry has changed since. */
  version: string;
  /** Of the space and the text that it was last embedded with. */
  digest: string | null;
}

/** Knows which entries the vectors are behind on. */
export interface VectorLedger {
  pending(space: string, limit: number): Promise<Unembedded[]>;
  /** An entry that has changed meanwhile stays pending. */
  settle(space: string, done: (Unembedded & { digest: string })[]): Promise<void>;
  /** The ids of entries that were embedded and are gone. */
  orphans(limit: number): Promise<string[]>;
  drop(orphans: string[]): Promise<void>;
  hasUsed(space: string): Promise<boolean>;
}
