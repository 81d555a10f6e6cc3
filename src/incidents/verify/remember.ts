import type { Taught } from '../../domain/lessons.ts';
import type { MemoryEntry } from '../../domain/memory.ts';
import type { TrackRecord } from '../../domain/outcomes.ts';
import type { FixKind, Proposal } from '../../domain/proposals.ts';
import { iso } from '../../domain/text.ts';
import type { Transaction } from '../../domain/work.ts';
import { provenIn } from '../../knowledge/memory/admit.ts';
import { fitEntry } from '../../knowledge/memory/entry.ts';
import { summaryOf, tally } from '../../knowledge/memory/fixes.ts';
import { blank, fitAround, liveEntry, verifiedIn, withVerdicts } from '../learning/teach.ts';
import { changeOf } from './proposed-changes.ts';
import { foundIn } from './subject.ts';

type Verdicts = Taught['verdicts'];

const defaultExpiry = 180 * 86_400_000;

export function trackRecord(
  tx: Transaction,
  { cause, kind }: { cause: string | null; kind: FixKind },
): Promise<TrackRecord> {
  return tx.outcomes.record(cause ?? '', kind);
}

/** Puts the verdicts in place of the learner's, and yields the sentence of recovery that they disprove, if any. */
async function overrule(tx: Transaction, incident: string, own: Taught, all: Taught[], verdicts: Verdicts) {
  const disproved = verdicts.some(({ summary, worked }) => !worked && own.standing?.summaries.includes(summary));
  const amended = { ...own, verdicts: withVerdicts(own.verdicts, verdicts), ...(disproved && { standing: undefined }) };
  const taught = all.map((each) => (each === own ? amended : each));
  await tx.lessons.amend(incident, taught, disproved);
  return disproved ? own.standing?.recovery : undefined;
}

/**
 * Counts a proposal that worked or did not help, once, in the track record and in its cause's entry. The learner names
 * the same change alike, so whichever of the two comes second replaces a count instead of adding one.
 */
export async function rememberOutcome(
  tx: Transaction,
  proposal: Proposal,
  now: number,
  expireAfter = defaultExpiry,
): Promise<void> {
  const { id, state, fingerprint, cause, patch } = proposal;
  if (!proposal.incident || !cause || (state !== 'worked' && state !== 'did-not-help')) return;
  const incident = (await tx.incidents.head(proposal.incident))?.mergedInto ?? proposal.incident;
  const found = await foundIn(tx.lessons, [proposal.incident, incident], fingerprint);
  const known = await liveEntry(tx, fingerprint, now);
  const faulty = found?.finding.object ?? known?.object;
  const summaries = patch.effects.map((effect) => summaryOf(changeOf(effect, now), faulty ?? effect.object));
  const worked = state === 'worked';
  const verified = await verifiedIn(tx, incident, fingerprint);
  const outcome = { proposal: id, incident, fingerprint, cause, kind: patch.kind, worked, summaries, at: now };
  if (!(await tx.outcomes.add(outcome))) return;
  if (known?.standing === 'wrong') return tx.outcomes.dispute(fingerprint);

  const taught = await tx.lessons.taught(incident);
  const own = taught.find((each) => each.fingerprint === fingerprint);
  // What shared the credit for a recovery that was none loses it too.
  const credited = own?.standing?.summaries ?? [];
  const sharing = !worked && credited.some((summary) => summaries.includes(summary)) ? credited : [];
  const verdicts = [...new Set([...summaries, ...sharing])].map((summary) => ({ summary, worked }));
  const disproved = own && (await overrule(tx, incident, own, taught, verdicts));
  const proven = found && provenIn({ ...found.report, findings: [found.finding] });
  const base = known ?? (proven && blank({ ...proven, span: { from: now, to: now } }, expireAfter));
  if (!base) return;
  const old = known ? withVerdicts(verified, own?.verdicts ?? []) : [];
  const counted = known && (own || verified.length > 0);
  const reviewed = base.standing !== 'unreviewed';
  const alerts = found?.report.alerts.flatMap(({ labels }) => labels.alertname ?? []) ?? [];
  const entry: Omit<MemoryEntry, 'id'> = {
    ...base,
    ...(!counted && { count: base.count + 1, lastSeen: iso(now), incident }),
    ...(!reviewed && base.recovery === disproved && { recovery: null }),
    alerts: [...new Set([...base.alerts, ...alerts])].slice(0, 8),
    fixes: tally(base.fixes, old, withVerdicts(old, verdicts)),
  };
  await tx.memory.put(reviewed ? fitAround(entry, base) : fitEntry(entry));
}
