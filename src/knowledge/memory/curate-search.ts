import type { MemoryEntry, MemoryReader } from '../../domain/memory.ts';
import { describeRef } from '../../domain/objects.ts';

export type Listing = Parameters<MemoryReader['list']>[0] & { search?: string | undefined };
export type Page = Awaited<ReturnType<MemoryReader['list']>>;

const scannedAtOnce = 200;
const mostScans = 25;

function holdsAll(entry: MemoryEntry, words: readonly string[]): boolean {
  const { title, text, cause, evidence, recovery, alerts, fixes, object, incident } = entry;
  const parts = [title, text, cause, evidence, recovery, incident, object && describeRef(object), object?.cluster];
  const all = [...parts, ...alerts, ...fixes.map(({ summary }) => summary)].join('\n').toLowerCase();
  return words.every((word) => all.includes(word));
}

/**
 * Unlike recall, it finds every entry that holds all the words, whatever its standing. One call reads a bounded
 * number of entries, so a page may be short, or empty, and still have a `next`.
 */
export async function search(memory: MemoryReader, { search: typed = '', ...page }: Listing): Promise<Page> {
  const words = typed.toLowerCase().split(/\s+/).filter(Boolean);
  if (words.length === 0) return memory.list(page);
  const items: MemoryEntry[] = [];
  let { cursor } = page;
  for (let scan = 0; scan < mostScans; scan++) {
    const read = await memory.list({ ...page, cursor, limit: scannedAtOnce });
    for (const [at, entry] of read.items.entries()) {
      if (holdsAll(entry, words) && items.push(entry) === page.limit) {
        return { items, next: (await memory.list({ ...page, cursor, limit: at + 1 })).next };
      }
    }
    if (read.next === null) return { items, next: null };
    cursor = read.next;
    await new Promise(setImmediate);
  }
  return { items, next: cursor ?? null };
}
