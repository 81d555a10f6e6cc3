import type { IncidentHead } from '../../domain/incidents.ts';
import type { Recalled } from '../../domain/memory.ts';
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
 * What a reopened incident's report knows, from the incident's own earlier end, that the last revision did not.
 * `broken-again`: it was fixed, and a later change broke it, which is no flap. `recalled`: any other such news.
 */
export function relapseOf(
  head: IncidentHead,
  report: Report,
  previous: Report | undefined,
): 'broken-again' | 'recalled' | undefined {
  const lesson = head.episodes > 1 && head.resolvedAt === null ? ownLesson(head, report) : undefined;
  if (!lesson || gist(lesson) === gist(ownLesson(head, previous))) return undefined;
  const change = report.findings[0]?.change;
  const since = change && Date.parse(change.at) + stampMs > Date.parse(lesson.lastSeen);
  return since && lesson.recovery !== null ? 'broken-again' : 'recalled';
}
