export interface VectorTables {
  /** `entry` is `id` until the entry is deleted. The row then stays until its vector is gone too. */
  memory_embedded: { id: string; entry: string | null; space: string; digest: string };
  /** `vector` is base64, a signed byte for each dimension. */
  memory_vectors: { id: string; space: string; vector: string };
  /** See vectors-sketch.ts. */
  memory_sketches: { sketch: string; id: string };
}

/** Part of schema version 1. */
export const vectorTables = [
  `create table memory_embedded (
      id text not null primary key,
      entry text references memory (id) on delete set null,
      space text not null,
      digest text not null
    )`,
  'create index memory_embedded_by_entry on memory_embedded (entry)',
  'create index memory_to_embed on memory (embedded_in)',
  `create table memory_vectors (
      id text not null primary key references memory (id) on delete cascade,
      space text not null,
      vector text not null
    )`,
  `create table memory_sketches (
      sketch text not null,
      id text not null references memory_vectors (id) on delete cascade,
      primary key (sketch, id)
    )`,
  'create index memory_sketches_by_id on memory_sketches (id)',
];
