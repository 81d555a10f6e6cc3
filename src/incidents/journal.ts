import { setMaxListeners } from 'node:events';
import { HOUR } from '../diagnose/time.ts';
import { messageOf } from '../domain/errors.ts';
import { builtIn } from '../domain/kinds.ts';
import { journalKinds } from '../domain/needed-access.ts';
import type { BuiltIn } from '../domain/objects.ts';
import type { ClusterSource, JournalStore } from '../domain/ports.ts';
import { present, unknown } from '../domain/reads.ts';
import type { JournalEntry } from '../domain/signals.ts';
import { placeholder } from '../evidence/redact/placeholders.ts';
import { journalObserver } from './journal-observer.ts';

interface Options {
  clusters: readonly ClusterSource[];
  store: JournalStore;
  redact: readonly RegExp[];
  onGap(cluster: string, reason: string): void;
}

const RETENTION = 7 * 24 * HOUR;
const ENTRIES_PER_OBJECT = 20;
const SNAPSHOT_BUDGET = 48 * 2 ** 20;
/** Of all clusters together. */
const FLEET_BUDGET = 4 * SNAPSHOT_BUDGET;
const MAX_UNWRITTEN = 2000;
const GATHER_MS = 2000;

/** An identity with per-namespace roles is refused every kind at once, which is one gap and not ten. */
function gatherRefusals(tell: (reason: string) => void): (kind: BuiltIn) => void {
  const refused = new Set<BuiltIn>();
  function flush(): void {
    const names = [...refused].map((kind) => builtIn[kind].plural).sort();
    refused.clear();
    tell(
      `This identity may not list and watch ${names.join(', ')} in all namespaces, so their old values are not kept. With per-namespace roles this is expected.`,
    );
  }
  return (kind) => {
    if (refused.size === 0) setTimeout(flush, GATHER_MS).unref();
    refused.add(kind);
  };
}

/** Watches the clusters, and stores what changes. Trouble with it is a logged gap, and never stops the server. */
export function keepJournal({ clusters, store, redact, onGap }: Options): { stop(): Promise<void> } {
  const stopping = new AbortController();
  setMaxListeners(0, stopping.signal);
  const unwritten = new Set<Promise<void>>();
  let dropping = false;

  function save(cluster: string, work: () => Promise<void>): void {
    const full = unwritten.size >= MAX_UNWRITTEN;
    if (full && !dropping) onGap(cluster, 'Changes come faster than the database takes them, so some are dropped.');
    dropping = full || (dropping && unwritten.size > 0);
    if (full) return;
    const saving: Promise<void> = work()
      .catch((error: unknown) => onGap(cluster, `The database failed: ${messageOf(error)}`))
      .finally(() => unwritten.delete(saving));
    unwritten.add(saving);
  }

  const watches = clusters.flatMap((cluster) => {
    const budget = { left: Math.min(SNAPSHOT_BUDGET, FLEET_BUDGET / clusters.length) };
    const refuse = gatherRefusals((reason) => onGap(cluster.name, reason));
    return journalKinds.map((kind) => {
      const observer = journalObserver({
        kind,
        budget,
        redact,
        now: () => cluster.now(),
        write: (object, entry) => save(cluster.name, () => store.add(cluster.name, object, entry, ENTRIES_PER_OBJECT)),
        onGap: (reason, forbidden) => (forbidden ? refuse(kind) : onGap(cluster.name, reason)),
      });
      return cluster.watch?.(builtIn[kind], observer, stopping.signal);
    });
  });
  const prune = (): void => save('', () => store.prune(Date.now() - RETENTION));
  const pruning = setInterval(prune, HOUR);
  prune();
  return {
    async stop() {
      clearInterval(pruning);
      stopping.abort();
      await Promise.all(watches);
      await Promise.all(unwritten);
    },
  };
}

/** Each entry numbered its secrets from 1, as an investigation does. Equal numbers would claim equal secrets. */
function apart(entry: JournalEntry): JournalEntry {
  const base = 100_000_000 + (Date.parse(entry.at) % 500_000) * 1000;
  const json = JSON.stringify(entry).replace(/\[redacted-(\d+)\]/g, (_, n: string) => placeholder(base + Number(n)));
  return JSON.parse(json) as JournalEntry;
}

/** The same cluster, which now also answers `journal` queries. */
export function withJournal(cluster: ClusterSource, store: JournalStore): ClusterSource {
  if (!cluster.watch) return cluster;
  return {
    ...cluster,
    signals: (query, now, context) =>
      query.type === 'journal'
        ? store.about(cluster.name, query).then(
            (entries) => present(entries.map(apart)),
            (error: unknown) => unknown('failed', `The change journal could not be read: ${messageOf(error)}`),
          )
        : cluster.signals?.(query, now, context),
  };
}
