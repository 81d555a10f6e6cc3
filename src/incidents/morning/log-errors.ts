import { gravityOf } from '../../diagnose/logs/gravity.ts';
import { headline, isSameTemplate, isTrouble } from '../../diagnose/logs/telling.ts';
import { HOUR, timeOf } from '../../diagnose/time.ts';
import type { LogDigest, LogTemplate } from '../../domain/logs.ts';
import type { LogsQuery } from '../../domain/queries.ts';
import type { Morning } from '../../domain/report.ts';
import { clip, compareText } from '../../domain/text.ts';
import { mapPlaceholders } from '../../engines/claims/placeholders.ts';
import { ownerOf } from '../owner.ts';

export interface ReadLog {
  query: LogsQuery;
  digest: LogDigest;
}

interface KnownError extends Pick<LogTemplate, 'pattern' | 'level' | 'trace'> {
  sample: string;
  /** In its busiest pod, when it was last seen. */
  perHour: number;
  seenAt: number;
}

/** The errors of one container of one workload, as of the last sweep that read its log. */
export interface LogBaseline {
  workload: string;
  container: string;
  readAt: number;
  errors: KnownError[];
}

type LogError = Morning['logErrors'][number];

interface Sighted {
  template: LogTemplate;
  count: number;
  perHour: number;
  /** It first came after the previous read, and something shows that it was not there before. */
  began: boolean;
}

const surge = { factor: 5, entries: 20 };
const shortestWindowMs = 60_000;
const forgetAfterMs = 14 * 24 * HOUR;
const errorsPerLog = 30;
const mostLogs = 300;

/** Rounded down: a stretch of the log that began before `since` is left out. */
function countSince({ first, last, count, spread = [] }: LogTemplate, { spans }: LogDigest, since: number): number {
  if ((timeOf(first.at) ?? Infinity) > since) return count;
  if ((timeOf(last.at) ?? Infinity) <= since) return 0;
  const later = spread.filter((_, at) => (timeOf(spans?.[at]?.at) ?? 0) > since);
  return Math.max(
    1,
    later.reduce((sum, each) => sum + each, 0),
  );
}

function sightedIn(digest: LogDigest, since: number, wasRead: boolean, now: number): Sighted[] {
  const start = timeOf(digest.spans?.[0]?.at ?? digest.templates[0]?.first.at);
  const hours = start === undefined ? 1 : Math.max(now - Math.max(start, since), shortestWindowMs) / HOUR;
  const comparable = wasRead || (start !== undefined && start <= since);
  return digest.templates
    .filter((template) => isTrouble(template) && gravityOf(template) !== undefined)
    .map((template) => {
      const count = countSince(template, digest, since);
      const began = comparable && (timeOf(template.first.at) ?? Infinity) > since;
      // Each sweep numbers its secrets afresh.
      const pattern = mapPlaceholders(template.pattern, () => 1);
      return { template: { ...template, pattern }, count, perHour: Number((count / hours).toPrecision(2)), began };
    })
    .filter(({ count }) => count > 0);
}

function matches({ pattern, level, trace, sample }: KnownError, template: LogTemplate): boolean {
  return isSameTemplate({ ...template, pattern, level, trace, last: { line: 0, text: sample } }, template);
}

function stateOf({ template, count, perHour, began }: Sighted, known?: KnownError): LogError['state'] | undefined {
  const many = count >= surge.entries;
  if (known) return many && perHour >= surge.factor * known.perHour ? 'surging' : undefined;
  return began && (many || gravityOf(template) !== 'handled') ? 'new' : undefined;
}

function compareLog(
  before: LogBaseline,
  sighted: readonly Sighted[],
  now: number,
): { baseline: LogBaseline; errors: LogError[] } {
  const { workload, container } = before;
  const current: KnownError[] = [];
  const errors: LogError[] = [];
  const replaced = new Set<KnownError>();
  for (const each of sighted.toSorted((a, b) => b.perHour - a.perHour)) {
    const { template, count, perHour } = each;
    if (current.some((error) => matches(error, template))) continue;
    const known = before.errors.find((error) => matches(error, template));
    if (known) replaced.add(known);
    const { pattern, level, trace, last } = template;
    current.push({ pattern, level, trace, sample: last.text.slice(0, 1000), perHour, seenAt: now });
    const state = stateOf(each, known);
    if (!state) continue;
    const text = clip(headline(last), 140);
    errors.push({ state, workload, container, text, count, perHour, perHourBefore: known?.perHour ?? 0 });
  }
  const dormant = before.errors.filter((error) => !replaced.has(error) && now - error.seenAt < forgetAfterMs);
  return { baseline: { ...before, readAt: now, errors: [...current, ...dormant].slice(0, errorsPerLog) }, errors };
}

/** The errors that are new or surging, the most frequent first. Without a `previous` sweep there are none. */
export function compareLogs(
  logs: readonly ReadLog[],
  previous: { at: number; logs: readonly LogBaseline[] } | undefined,
  now: number,
): { baselines: LogBaseline[]; errors: LogError[] } {
  const earlier = new Map(previous?.logs.map((each) => [`${each.workload} ${each.container}`, each]));
  const groups = new Map<string, { before: LogBaseline; sighted: Sighted[] }>();
  for (const { query, digest } of logs) {
    const { namespace, pod, container } = query;
    const workload = `${namespace}/${ownerOf({ type: 'object', kind: 'Pod', namespace, name: pod })?.name ?? pod}`;
    const key = `${workload} ${container}`;
    const known = earlier.get(key);
    const group = groups.get(key) ?? { before: known ?? { workload, container, readAt: 0, errors: [] }, sighted: [] };
    group.sighted.push(...sightedIn(digest, known?.readAt ?? previous?.at ?? 0, known !== undefined, now));
    groups.set(key, group);
  }
  const compared = [...groups.values()].map(({ before, sighted }) => compareLog(before, sighted, now));
  const unread = [...earlier].flatMap(([key, log]) => (groups.has(key) || now - log.readAt > forgetAfterMs ? [] : log));
  const errors = previous ? compared.flatMap((each) => each.errors) : [];
  return {
    baselines: [...compared.map(({ baseline }) => baseline), ...unread].slice(0, mostLogs),
    errors: errors.sort((a, b) => b.count - a.count || compareText(a.workload, b.workload)),
  };
}
