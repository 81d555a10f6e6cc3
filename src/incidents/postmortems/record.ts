import type { Incident } from '../../domain/incidents.ts';
import type { MemoryEntry } from '../../domain/memory.ts';
import type { Proposal } from '../../domain/proposals.ts';
import type { Finding, Report } from '../../domain/report.ts';
import type { Store } from '../../domain/work.ts';
import { provenIn } from '../../knowledge/memory/admit.ts';

interface Revision {
  at: number;
  report: Report;
}

/** All that a postmortem is made of. It was redacted when it was stored. */
export interface IncidentRecord {
  incident: Incident;
  revisions: Revision[];
  /** `at` is when it was first reported. The finding and the report are the latest that name it. */
  cause: (Revision & { finding: Finding }) | undefined;
  /** Oldest first. */
  proposals: Proposal[];
  remembered: MemoryEntry | undefined;
}

export type RecordStore = Pick<Store, 'incidents' | 'lessons' | 'memory' | 'proposals'>;

const mostAlerts = 200;
const mostProposals = 20;

/** The first that was proved, since later revisions may find nothing, or what a failed fix broke. */
function causeIn(revisions: readonly Revision[]): IncidentRecord['cause'] {
  const proven = revisions.flatMap(({ report }) => provenIn(report)?.finding ?? []);
  const suspected = revisions.flatMap(({ report }) => report.findings.filter(({ severity }) => severity !== 'info'));
  const fingerprint = (proven[0] ?? suspected[0])?.fingerprint;
  const naming = revisions.flatMap((revision) => {
    const finding = revision.report.findings.find(
      (each) => each.fingerprint === fingerprint && each.severity !== 'info',
    );
    return finding ? [{ ...revision, finding }] : [];
  });
  const [first] = naming;
  // Once a fix has been rolled out, that is the change that a later revision sees.
  const alike = naming.filter(
    ({ finding }) => !first?.finding.change || finding.change?.at === first.finding.change.at,
  );
  // Git may have been too slow for the last one.
  const fullest = alike.findLast(({ finding }) => finding.change?.source) ?? alike.at(-1);
  return first && { ...(fullest ?? first), at: first.at };
}

/** Of an incident that was merged, that of the one that took its alerts. */
export async function recordOf(store: RecordStore, id: string): Promise<IncidentRecord | undefined> {
  const head = await store.incidents.head(id);
  const incident = head && (await store.incidents.get(head.mergedInto ?? id, mostAlerts));
  if (!incident) return undefined;
  const revisions = await store.lessons.revisions(incident.id);
  const cause = causeIn(revisions);
  const { items } = await store.proposals.list({ incident: incident.id, limit: mostProposals });
  const remembered = cause && (await store.memory.withFingerprint(cause.finding.fingerprint));
  return { incident, revisions, cause, proposals: items.toReversed(), remembered };
}
