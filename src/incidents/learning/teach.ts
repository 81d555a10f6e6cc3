import type { IncidentHead } from '../../domain/incidents.ts';
import type { Lesson, Span, Taught } from '../../domain/lessons.ts';
import type { MemoryEntry } from '../../domain/memory.ts';
import { iso } from '../../domain/text.ts';
import type { Transaction } from '../../domain/work.ts';
import type { Proven } from '../../knowledge/memory/admit.ts';
import { fitEntry } from '../../knowledge/memory/entry.ts';
import { judge, type Outcome, tally, wasBrokenAgain } from '../../knowledge/memory/fixes.ts';
import { flapsAfter } from '../flapping.ts';
import type { Sight } from './seen-changes.ts';

/** What was read about one span of an incident. It is redacted. */
export interface Study extends Proven, Sight {
  head: IncidentHead;
  span: Span;
  alerts: string[];
}

type Draft = Omit<MemoryEntry, 'id'>;

const keptVerdicts = 12;

export function withVerdicts(old: Taught['verdicts'], added: Taught['verdicts']): Taught['verdicts'] {
  const all = new Map([...old, ...added].map((verdict) => [verdict.summary, verdict]));
  return [...all.values()].slice(-keptVerdicts);
}

/** The verdicts against the fix at the last recovery, if the same fault came back with nothing else changed. */
function refutation({ standing }: Outcome, { changes, span, view, finding }: Study): Taught['verdicts'] {
  if (!standing || view !== 'clear' || wasBrokenAgain(changes, standing, span.from, finding.object)) return [];
  return standing.summaries.map((summary) => ({ summary, worked: false }));
}

function described({ finding, evidence, span }: Proven & { span: Span }, expireAfter: number) {
  const { cause, object, title, explanation: text } = finding;
  return { cause, object, title, text, evidence, expiresAt: iso(span.to + expireAfter) };
}

export function blank(study: Proven & { span: Span }, expireAfter: number): Draft {
  const seen = iso(study.span.to);
  return {
    fingerprint: study.finding.fingerprint,
    origin: 'incident',
    standing: 'unreviewed',
    ...described(study, expireAfter),
    ...{ alerts: [], recovery: null, fixes: [], count: 0, firstSeen: seen, lastSeen: seen, incident: null, by: null },
  };
}

/** Whether all that the entry rests on is one end of this incident, which nobody saw the reason for. */
function restsOnlyOn(head: IncidentHead, { incident, count, standing, fixes }: Draft): boolean {
  return incident === head.id && count === 1 && standing === 'unreviewed' && fixes.length === 0;
}

export async function liveEntry(tx: Transaction, fingerprint: string, now: number): Promise<MemoryEntry | undefined> {
  const entry = await tx.memory.withFingerprint(fingerprint);
  return entry?.expiresAt && Date.parse(entry.expiresAt) <= now ? undefined : entry;
}

/** What verification found of the incident's proposals. It has counted these in the entry itself. */
export async function verifiedIn(tx: Transaction, incident: string, fingerprint: string): Promise<Taught['verdicts']> {
  const outcomes = await tx.outcomes.of(incident, fingerprint);
  return withVerdicts(
    [],
    outcomes.flatMap(({ summaries, worked }) => summaries.map((summary) => ({ summary, worked }))),
  );
}

/** Verification watched the fix, where the learner sees only that an end followed it. A false end credits nothing. */
function deferring({ verdicts, standing }: Outcome, verified: Taught['verdicts']): Outcome {
  const failed = verified.some(({ summary, worked }) => !worked && standing?.summaries.includes(summary));
  return {
    verdicts: verdicts
      .filter(({ summary }) => !verified.some((each) => each.summary === summary))
      .map(({ summary, worked }) => ({ summary, worked: worked && !failed })),
    standing: failed ? undefined : standing,
  };
}

/** Adds the study to memory, and yields all that the incident has now taught about this cause, if anything. */
export async function teach(
  tx: Transaction,
  { fresh, taught }: Lesson,
  study: Study,
  { expireAfter, now }: { expireAfter: number; now: number },
): Promise<Taught | undefined> {
  const { head, span, finding, view } = study;
  const { fingerprint } = finding;
  const known = await liveEntry(tx, fingerprint, now);
  const before = taught.find((each) => each.fingerprint === fingerprint);
  const verified = await verifiedIn(tx, head.id, fingerprint);
  const seen = fresh ? judge(study.changes, span, finding) : { verdicts: [] };
  const { verdicts: judged, standing } = deferring(seen, verified);
  const flaps = head.episodes >= flapsAfter;
  const admitted = standing !== undefined || (fresh && view === 'blind' && !flaps && !before);
  if (!known && !admitted) return before && { fingerprint, verdicts: [] };

  const refuted = before ? refutation(before, study) : [];
  const old = known ? withVerdicts(verified, before?.verdicts ?? []) : [];
  const verdicts = withVerdicts(known ? old : verified, [...refuted, ...judged]);
  const base = known ?? blank(study, expireAfter);
  const reviewed = base.standing !== 'unreviewed';
  const counted =
    known && (before || verified.length > 0 || (await tx.lessons.countedByMerged(head.id)).includes(fingerprint));
  const disproved = !reviewed && refuted.length > 0 && base.recovery === before?.standing?.recovery;
  const entry: Draft = {
    ...base,
    ...(admitted && !reviewed && described(study, expireAfter)),
    ...((admitted || !counted) && { lastSeen: iso(Math.max(span.to, Date.parse(base.lastSeen))), incident: head.id }),
    alerts: [...new Set([...base.alerts, ...study.alerts])].slice(0, 8),
    recovery: (reviewed ? base.recovery : null) ?? standing?.recovery ?? (disproved ? null : base.recovery),
    fixes: tally(base.fixes, old, verdicts),
    count: base.count + Number(!counted),
  };
  if (known && flaps && restsOnlyOn(head, entry)) await tx.memory.forget(known.id);
  else await tx.memory.put(reviewed ? fitAround(entry, base) : fitEntry(entry));
  return { fingerprint, verdicts, standing };
}

/** What a person has reviewed is never cut to make room, so an addition that does not fit is left out. */
export function fitAround(entry: Draft, reviewed: Draft): Draft {
  const fitted = fitEntry(entry);
  const words = ['title', 'text', 'evidence', 'recovery'] as const;
  if (words.every((key) => reviewed[key] === null || fitted[key] === reviewed[key])) return fitted;
  return { ...reviewed, count: entry.count, lastSeen: entry.lastSeen };
}
