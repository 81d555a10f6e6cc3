import { largestEntryBytes, type MemoryEntry } from '../../domain/memory.ts';
import { clip } from '../../domain/text.ts';

type Draft = Omit<MemoryEntry, 'id'>;

/** For the id that the store gives it. */
const idBytes = 48;

function shorter(text: string, floor: number): string {
  return text.length > floor ? clip(text, Math.max(floor, Math.floor(text.length * 0.9))) : text;
}

/** Each takes a little, and is repeated until the entry fits or it has nothing left to take. The cause goes last. */
function cuts(floor: number, items: number): ((entry: Draft) => Partial<Draft>)[] {
  return [
    ({ alerts }) => ({ alerts: alerts.slice(0, Math.max(items, alerts.length >> 1)).map((name) => clip(name, floor)) }),
    ({ fixes }) => ({ fixes: fixes.map((fix) => ({ ...fix, summary: shorter(fix.summary, floor) })) }),
    ({ fixes }) => ({ fixes: fixes.slice(0, Math.max(items, fixes.length - 1)) }),
    ({ evidence }) => ({ evidence: evidence && shorter(evidence, floor) }),
    ({ recovery }) => ({ recovery: recovery && shorter(recovery, floor) }),
    ({ title }) => ({ title: shorter(title, floor) }),
    ({ text }) => ({ text: shorter(text, 2 * floor) }),
  ];
}

const lastResort = (): Partial<Draft> => ({ object: null, by: null, cause: null });

function bytesOf(entry: Draft): number {
  return new TextEncoder().encode(JSON.stringify({ ...entry, id: undefined })).length + idBytes;
}

/** The entry within 2 KiB of JSON, id included. Put the fixes that matter most first. */
export function fitEntry<T extends Draft>(entry: T): T {
  let fitted = entry;
  let bytes = bytesOf(fitted);
  for (const cut of [...cuts(200, 3), ...cuts(80, 1), ...cuts(20, 0), lastResort]) {
    for (let before = Number.POSITIVE_INFINITY; bytes > largestEntryBytes && bytes !== before; ) {
      before = bytes;
      fitted = { ...fitted, ...cut(fitted) };
      bytes = bytesOf(fitted);
    }
  }
  return fitted;
}
