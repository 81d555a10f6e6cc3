import type { Memory } from '../../domain/memory.ts';
import type { PastIncident, PastRecord, Skipped } from '../../domain/past-incidents.ts';
import type { ReportObject } from '../../domain/report.ts';
import { clip } from '../../domain/text.ts';
import { withoutColours } from '../../evidence/logs/search.ts';
import { createRedactor } from '../../evidence/redact/redactor.ts';
import { type Draft, draftOf, objectOf, titleOf } from './curate-entries.ts';
import { fitEntry } from './entry.ts';
import { whyNoCause } from './import-causes.ts';
import { orderOf, timeOf } from './import-dates.ts';

export interface ImportSummary {
  imported: number;
  /** Entries from an earlier import that now have another fix, or more dates. */
  updated: number;
  /** Records that memory, or an earlier record, already holds. */
  known: number;
  skipped: Skipped[];
}

/** The records that say the same, as one entry. */
export interface Candidate {
  draft: Draft;
  times: Set<number>;
}

type Fields = PastIncident['fields'];

/** `api`, `deploy/api`, `shop/api` or `Deployment shop/api`. Of a list, the first. */
function objectIn({ name: written = '', kind, namespace, cluster }: Fields): ReportObject | null {
  const [, typed, prefix, name] = /^(?:(\w+) (?=\S+\/))?(?:([\w.-]+)\/)?(\w[\w.-]*)(?:$|[,;\n])/.exec(written) ?? [];
  if (!name) return null;
  const guess = objectOf({ kind: prefix ?? '', name });
  const isKind = prefix !== undefined && !typed && guess.kind !== prefix;
  return objectOf({
    kind: kind ?? typed ?? (isKind ? prefix : 'Workload'),
    name: name.toLowerCase(),
    namespace: (namespace ?? (isKind ? '' : prefix))?.toLowerCase(),
    cluster,
  });
}

function draftFrom(fields: Fields, by: string, now: number): Draft {
  const { cause = '', title, symptom, fix = '', alerts = '' } = fields;
  const said = { title: title ? clip(title, 160) : titleOf(cause), text: clip(cause, 900), object: objectIn(fields) };
  return {
    ...draftOf({ origin: 'import', standing: 'unreviewed', ...said, by }, now),
    alerts: alerts
      .split(/[,;|\n]/, 5)
      .map((alert) => clip(alert, 80))
      .filter(Boolean),
    evidence: symptom ? clip(symptom, 240) : null,
    recovery: whyNoCause(fix) ? null : `Fixed by: ${clip(fix, 300)}`,
  };
}

export async function sift(
  records: readonly PastRecord[],
  { redact, by, now }: { redact: readonly RegExp[]; by: string; now: number },
): Promise<{ candidates: Candidate[]; skipped: Skipped[] }> {
  const dates = new Map<string, string[]>(records.map(({ file }) => [file, []]));
  for (const record of records) if ('fields' in record) dates.get(record.file)?.push(record.fields.date ?? '');
  const orders = new Map([...dates].map(([file, written]) => [file, orderOf(written)]));
  const candidates = new Map<string, Candidate>();
  const skipped: Skipped[] = [];
  for (const [at, record] of records.entries()) {
    // A server must go on taking alerts meanwhile.
    if (at % 20 === 19) await new Promise(setImmediate);
    if ('reason' in record) {
      skipped.push(record);
      continue;
    }
    const { file, line } = record;
    const bare = Object.entries(record.fields).map(([field, text]) => [field, withoutColours(text)]);
    // A redactor of its own numbers a record's secrets alike wherever it stands, which keeps its fingerprint.
    const fields: Fields = createRedactor(redact).value(Object.fromEntries(bare));
    const written = /\d/.test(fields.date ?? '') ? fields.date : undefined;
    const time = written ? timeOf(written, orders.get(file)) : undefined;
    const badDate = written && time === undefined ? 'its date is ambiguous or no date; write YYYY-MM-DD' : undefined;
    const reason = whyNoCause(fields.cause ?? '') ?? badDate;
    if (reason) {
      skipped.push({ file, line, reason });
      continue;
    }
    const draft = draftFrom(fields, by, now);
    const { times = new Set<number>(), draft: earlier } = candidates.get(draft.fingerprint) ?? {};
    if (time !== undefined) times.add(time);
    candidates.set(draft.fingerprint, {
      draft: { ...draft, recovery: draft.recovery ?? earlier?.recovery ?? null },
      times,
    });
  }
  return { candidates: [...candidates.values()], skipped };
}

/** What a person has reviewed since an earlier import stays as they left it. */
export async function keep(memory: Memory, { draft, times }: Candidate): Promise<'imported' | 'updated' | 'known'> {
  const old = await memory.withFingerprint(draft.fingerprint);
  if (old && old.standing !== 'unreviewed') return 'known';
  const all = new Set([...times, ...(old ? [old.firstSeen, old.lastSeen].map(Date.parse) : [])]);
  const [first, last] = [Math.min(...all), Math.max(...all)];
  const entry = fitEntry({
    ...draft,
    ...(all.size > 0 && { firstSeen: new Date(first).toISOString(), lastSeen: new Date(last).toISOString() }),
    recovery: draft.recovery ?? old?.recovery ?? null,
    count: Math.max(all.size, old?.count ?? 1),
  });
  const facts = ['recovery', 'evidence', 'count', 'firstSeen', 'lastSeen'] as const;
  if (old && facts.every((fact) => old[fact] === entry[fact])) return 'known';
  await memory.put(entry);
  return old ? 'updated' : 'imported';
}
