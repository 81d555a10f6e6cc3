import { type KubeObject, type Ref, refKey, refOf } from '../domain/objects.ts';
import type { Observer } from '../domain/ports.ts';
import type { JournalEntry } from '../domain/signals.ts';
import { entryFor, isNoise, snapshotOf } from './journal-entries.ts';

interface Options {
  kind: string;
  /** How many more characters of snapshots may be held. The kinds of a cluster share it. */
  budget: { left: number };
  redact: readonly RegExp[];
  now(): number;
  write(object: Ref, entry: JournalEntry): void;
  onGap(reason: string, forbidden?: boolean): void;
}

const MAX_SNAPSHOT = 256 * 1024;
/** About what holding one object costs besides its snapshot. */
const OVERHEAD = 400;

/** Holds the last state of each object of a kind, and writes an entry when it differs. The first list is no change. */
export function journalObserver({ kind, budget, redact, now, write, onGap }: Options): Observer {
  const held = new Map<string, { ref: Ref; snapshot: string }>();
  /** The keys that the list in progress has not shown yet. */
  let unlisted: Set<string> | undefined;
  let hasBaseline = false;
  let overflowed = false;
  let lastGap: string | undefined;

  function blind(reason: string, forbidden?: boolean): void {
    if (reason !== lastGap) onGap(reason, forbidden);
    lastGap = reason;
  }

  function release(key: string): string | undefined {
    const snapshot = held.get(key)?.snapshot;
    if (snapshot !== undefined) budget.left += snapshot.length + OVERHEAD;
    held.delete(key);
    return snapshot;
  }

  function record(ref: Ref, before: string | undefined, after?: string, object?: KubeObject): void {
    if (!hasBaseline || before === after) return;
    const entry = entryFor({ before, after, object, now: now(), late: unlisted !== undefined }, redact);
    if (entry) write(ref, entry);
  }

  function seen(object: KubeObject): void {
    const ref = refOf(object);
    const key = refKey(ref);
    unlisted?.delete(key);
    const before = release(key);
    if (isNoise(object)) return;
    const snapshot = snapshotOf(object);
    if (snapshot.length > Math.min(MAX_SNAPSHOT, budget.left - OVERHEAD)) {
      if (!overflowed) onGap(`Some objects of kind ${kind} are too large or too many to follow, such as ${ref.name}.`);
      overflowed = true;
      return;
    }
    held.set(key, { ref, snapshot });
    budget.left -= snapshot.length + OVERHEAD;
    // An object that did not fit before is not new.
    const isOld = now() - Date.parse(object.metadata?.creationTimestamp ?? '') > 60_000;
    if (before !== undefined || !overflowed || !isOld) record(ref, before, snapshot, object);
  }

  return {
    listing() {
      unlisted = new Set(held.keys());
    },
    seen(object) {
      if (!unlisted) lastGap = undefined;
      seen(object);
    },
    listed() {
      for (const [key, { ref }] of held) if (unlisted?.has(key)) record(ref, release(key));
      unlisted = undefined;
      hasBaseline = true;
    },
    deleted: (object) => record(refOf(object), release(refKey(refOf(object)))),
    blind,
  };
}
