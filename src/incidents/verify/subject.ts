import { compact, uniqueBy } from '../../diagnose/collections.ts';
import { isWorkload } from '../../diagnose/graph/workloads.ts';
import type { Alert } from '../../domain/alerts.ts';
import type { LessonReader } from '../../domain/lessons.ts';
import { type Ref, refKey } from '../../domain/objects.ts';
import type { Proposal } from '../../domain/proposals.ts';
import type { Finding, Report } from '../../domain/report.ts';
import type { Store } from '../../domain/work.ts';
import { specialOf } from '../special-alerts.ts';

/** What a merged proposal is judged on. */
export interface Subject {
  proposal: Proposal;
  mergedAt: number;
  objects: Ref[];
  alerts: Alert[];
  /** The fingerprints of the other faults that were there before the fix. */
  earlier: string[];
}

const mostAlerts = 50;
const mostObjects = 12;
/** A fix replaces the first two, Secrets are never read, and the last two are not diagnosed as one object. */
const passedOver = ['Pod', 'ReplicaSet', 'Secret', 'Namespace', 'AlertRule'];

/** The first revision, of these incidents in turn, that has the finding. */
export async function foundIn(
  lessons: LessonReader,
  incidents: readonly string[],
  fingerprint: string,
): Promise<{ finding: Finding; report: Report } | undefined> {
  for (const id of new Set(incidents)) {
    for (const { report } of await lessons.revisions(id)) {
      const finding = report.findings.find((each) => each.fingerprint === fingerprint);
      if (finding) return { finding, report };
    }
  }
  return undefined;
}

export async function subjectOf(proposal: Proposal, store: Pick<Store, 'incidents' | 'lessons'>): Promise<Subject> {
  const incident = proposal.incident ? await store.incidents.get(proposal.incident, mostAlerts) : undefined;
  const found = await foundIn(
    store.lessons,
    compact([incident?.id, incident?.mergedInto ?? undefined]),
    proposal.fingerprint,
  );
  const { finding, report } = found ?? {};
  const changed = proposal.patch.effects.filter(({ action }) => action !== 'delete').map(({ object }) => object);
  const sufferers = [...(finding?.path.map(({ object }) => object) ?? []), ...(finding?.affected ?? [])];
  const objects = compact([finding?.object, ...changed, ...sufferers.filter(isWorkload)])
    .filter(({ kind }) => !passedOver.includes(kind))
    .map(({ group, kind, namespace, name }) => ({ group, kind, namespace, name }));
  return {
    proposal,
    mergedAt: Date.parse(proposal.merged?.at ?? proposal.updatedAt),
    objects: uniqueBy(objects, refKey).slice(0, mostObjects),
    alerts: incident?.alerts.filter((alert) => !specialOf(alert)) ?? [],
    earlier: (report?.findings ?? [])
      .filter((each) => each !== finding && each.severity !== 'info')
      .map(({ fingerprint }) => fingerprint),
  };
}
