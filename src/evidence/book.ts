import type { Evidence } from '../domain/report.ts';

/** Something that was seen, before it has an id. */
export interface Citation {
  source: string;
  /** Something a person can run to see the same thing. */
  query: string;
  /** When it happened, if that is known. */
  at?: string;
  excerpt: string;
}

const MAX_EXCERPT_BYTES = 32 * 1024;

/** Keeps the head and the tail, and says how much lay between them. */
export function capText(text: string, limit = MAX_EXCERPT_BYTES): string {
  const bytes = Buffer.from(text);
  if (bytes.length <= limit) return text;
  const half = Math.floor((limit - 64) / 2);
  const head = bytes.toString('utf8', 0, half).replace(/\ufffd+$/, '');
  const tail = bytes.toString('utf8', bytes.length - half).replace(/^\ufffd+/, '');
  return `${head}\n[cut: ${bytes.length - Buffer.byteLength(head + tail)} of ${bytes.length} bytes left out]\n${tail}`;
}

/** Numbers a report's evidence in the order of first citation. The same thing cited twice has one id. */
export class EvidenceBook {
  readonly #entries = new Map<string, Evidence>();
  readonly #now: string;

  constructor(now: string) {
    this.#now = now;
  }

  cite(citations: readonly Citation[]): string[] {
    return [...new Set(citations.map((citation) => this.#enter(citation).id))];
  }

  entries(): Evidence[] {
    return [...this.#entries.values()];
  }

  #enter({ source, query, at, excerpt }: Citation): Evidence {
    const key = `${query}\n${excerpt}`;
    const id = `e${this.#entries.size + 1}`;
    const entry = this.#entries.get(key) ?? { id, source, query, at: at ?? this.#now, excerpt: capText(excerpt) };
    this.#entries.set(key, entry);
    return entry;
  }
}
