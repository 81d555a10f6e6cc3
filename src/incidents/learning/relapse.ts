import type { IncidentHead } from '../../domain/incidents.ts';
import type { Recalled } from '../../domain/memory.ts';
import { refKey } from '../../domain/objects.ts';
import type { Report } from '../../domain/report.ts';

/** The cluster stamps changes in whole seconds. */
const stampMs = 1000;

function ownLesson({ id, cause }: IncidentHead, report: Report | undefined): Recalled | undefined {
  return report?.recalled?.find(({ fingerprint, incident }) => fingerprint === cause && incident === id);
}

function gist(entry: Recalled | undefined): string {
  return JSON.stringify([entry?.lastSeen, entry?.recovery, entry?.fixes]);
}

/**
 * Whether the root cause is blamed on a change that came after the previous report. It asks nothing of memory, which
 * may be late or have seen no fix. Rollouts are compared by number: one that re-uses a ReplicaSet is dated by its
 * pods, and an old one may still be terminating.
 */
function blamesNewChange({ findings: [cause] }: Report, previous: Report): boolean {
  const change = cause?.change;
  // An autoscaler moves with every flap.
  if (!change || /^(HorizontalPodAutoscaler |kube-controller-manager$)/.test(change.author ?? '')) return false;
  const old = previous.findings.find(({ fingerprint }) => fingerprint === cause.fingerprint)?.change;
  if (change.revision && old?.revision && refKey(old.object) === refKey(change.object)) {
    return Number(change.revision) > Number(old.revision);
  }
  return change.at !== old?.at && Date.parse(change.at) + stampMs > Date.parse(previous.at);
}

/** People last heard that it was over, and it is not. */
export function isBackUntold({ told, resolvedAt }: IncidentHead): boolean {
  return told === 'resolved' && resolvedAt === null;
}

/**
 * What a reopened incident's report knows that the last revision did not. `broken-again`: a later change brought the
 * fault back, which is no flap. `recalled`: any other news from the incident's own earlier end.
 */
export function relapseOf(
  head: IncidentHead,
  report: Report,
  previous: Report | undefined,
): 'broken-again' | 'recalled' | undefined {
  if (isBackUntold(head) && head.cause !== null && previous && blamesNewChange(report, previous)) return 'broken-again';
  const lesson = head.episodes > 1 && head.resolvedAt === null ? ownLesson(head, report) : undefined;
  if (!lesson || gist(lesson) === gist(ownLesson(head, previous))) return undefined;
  const change = report.findings[0]?.change;
  const since = change && Date.parse(change.at) + stampMs > Date.parse(lesson.lastSeen);
  return since && lesson.recovery !== null ? 'broken-again' : 'recalled';
}
