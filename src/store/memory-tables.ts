import type { Generated } from 'kysely';
import type { MemoryEntry } from '../domain/memory.ts';

/** No foreign key: an entry outlives its incident. */
interface MemoryRow {
  id: string;
  fingerprint: string;
  standing: MemoryEntry['standing'];
  last_seen: number;
  expires_at: number | null;
  /** JSON: its rows in `memory_terms`, which therefore needs no index by id. */
  terms: string;
  body: string;
  /** The space that holds its vector, or '' since it last changed. */
  embedded_in: Generated<string>;
}

export interface MemoryTables {
  memory: MemoryRow;
  /** The key lists the entries that hold a term, by age. */
  memory_terms: { term: string; last_seen: number; id: string };
  memory_frequencies: { term: string; entries: number };
}

/** Part of schema version 1. */
export const memoryTables = [
  `create table memory (
      id text not null primary key,
      fingerprint text not null unique,
      standing text not null,
      last_seen bigint not null,
      expires_at bigint,
      terms text not null,
      body text not null,
      embedded_in text not null default ''
    )`,
  'create index memory_by_age on memory (last_seen, id)',
  'create index memory_by_standing on memory (standing, last_seen, id)',
  'create index memory_to_prune on memory (expires_at)',
  `create table memory_terms (
      term text not null,
      last_seen bigint not null,
      id text not null,
      primary key (term, last_seen, id)
    )`,
  'create table memory_frequencies (term text not null primary key, entries integer not null)',
];
