import { readFileSync } from 'node:fs';
import { parse } from 'yaml';
import type { Recall, RecallQuery } from '../../src/domain/memory.ts';
import type { ReportObject } from '../../src/domain/report.ts';
import type { Store } from '../../src/domain/work.ts';

type Cell = string | null;
type EntryRow = [cause: Cell, object: Cell, alert: Cell, title: string, text: string];
type QueryRow = [precedent: Cell, cause: Cell, object: Cell, alert: Cell, text: string];

export interface Score {
  /** The share of the queries with a precedent that have it among the three recalled. */
  found: number;
  /** The share of them that have it first. */
  first: number;
  /** The share of the unrelated queries that recall nothing. */
  silent: number;
  /** For each kind of query, how many were right, of how many. */
  kinds: Record<string, [number, number]>;
  misses: string[];
}

function read<T>(name: string): T {
  return parse(readFileSync(new URL(`${name}.yaml`, import.meta.url), 'utf8'));
}

function objectOf(path: Cell): ReportObject | null {
  if (!path) return null;
  const [kind = '', namespace, name = ''] = path.split('/');
  return { cluster: 'prod', kind, namespace: namespace || null, name };
}

export async function loadEntries(store: Store, file: 'entries' | 'unseen-entries' = 'entries'): Promise<void> {
  const seen = new Date().toISOString();
  const groups = Object.entries(read<Record<string, Record<string, EntryRow>>>(file));
  await store.transact(async ({ memory }) => {
    for (const [group, rows] of groups) {
      for (const [fingerprint, [cause, object, alert, title, text]] of Object.entries(rows)) {
        await memory.put({
          fingerprint,
          origin: group === 'learnt' ? 'incident' : 'import',
          standing: group === 'learnt' ? 'unreviewed' : 'confirmed',
          cause,
          object: objectOf(object),
          alerts: alert ? [alert] : [],
          title,
          text,
          evidence: group === 'learnt' ? text : null,
          recovery: null,
          fixes: [],
          count: 1,
          firstSeen: seen,
          lastSeen: seen,
          expiresAt: null,
          incident: null,
          by: null,
        });
      }
    }
  });
}

function queryOf(kind: string, [precedent, cause, object, alert, text]: QueryRow): RecallQuery {
  const fingerprints = kind === 'same' && precedent ? [precedent] : cause ? [`new:${cause}:${object}`] : [];
  return { fingerprints, cause, object: objectOf(object), alerts: alert ? [alert] : [], text };
}

/** Call `loadEntries` first. A gap is an error, since the score would then be of something else. */
export async function score(recall: Recall, file: 'studied' | 'unseen'): Promise<Score> {
  const kinds: Score['kinds'] = {};
  const misses: string[] = [];
  let first = 0;
  for (const [kind, rows] of Object.entries(read<Record<string, QueryRow[]>>(file))) {
    let wrong = 0;
    for (const row of rows) {
      const { entries, gap } = await recall(queryOf(kind, row), new AbortController().signal);
      if (gap) throw new Error(gap);
      const recalled = entries.map(({ fingerprint }) => fingerprint);
      if (recalled[0] === row[0]) first += 1;
      const right = row[0] ? recalled.slice(0, 3).includes(row[0]) : !recalled.length;
      if (!right) wrong += 1;
      if (!right || (row[0] && recalled[0] !== row[0]))
        misses.push(`${row[4]} Wanted ${row[0] ?? 'nothing'}, got ${recalled.join(', ') || 'nothing'}.`);
    }
    kinds[kind] = [rows.length - wrong, rows.length];
  }
  const { unrelated = [0, 1], ...related } = kinds;
  const sum = (column: 0 | 1): number => Object.values(related).reduce((total, kind) => total + kind[column], 0);
  return { found: sum(0) / sum(1), first: first / sum(1), silent: unrelated[0] / unrelated[1], kinds, misses };
}
