import type { LogDigest, LogEntry, LogSpan, LogTemplate } from '../../domain/logs.ts';
import { scopesIn } from '../../evidence/logs/scopes.ts';
import { failureIn, statusIn } from '../../evidence/logs/trouble.ts';
import { groupBy, maxBy } from '../collections.ts';
import { type Gravity, gravityOf, rootOf } from './gravity.ts';
import { headline, isTrouble } from './telling.ts';
import { sum, Timeline } from './timeline.ts';

/** All the entries of one kind of failure, and how they lie in the log. */
export interface Streak {
  templates: LogTemplate[];
  gravity: Gravity;
  count: number;
  first: LogEntry;
  last: LogEntry;
  /** Where it set in and where it was last seen. For a surge out of a trickle, these are only near. */
  from: LogSpan;
  to: LogSpan;
  /** The mean number of entries from one to the next. */
  gap: number;
  /** Its part of all the entries while it lasted. */
  share: number;
  /** The program worked without it, or with far less of it, before. */
  began: boolean;
  /** It rose out of a trickle. */
  surged: boolean;
  ended: boolean;
}

/** A log, sorted into what failed and what did not. */
export interface Reading {
  digest: LogDigest;
  timeline: Timeline;
  streaks: Streak[];
  ordinary: LogTemplate[];
}

const RECOVERED =
  /\b(?:(?:re)?connected|(?:re-?)?established|recovered|restored|resumed|succeeded|successful(?:ly)?|is (?:now )?(?:up|ready|available|healthy|reachable)|back (?:online|to normal)|listening|serving|ready to|started)\b/i;

export function readLog(digest: LogDigest): Reading {
  const timeline = new Timeline(digest);
  const weighed = digest.templates.map((template) => ({
    template,
    gravity: gravityOf(template) ?? (isNewlyRefused(template, digest) ? ('plain' as const) : undefined),
  }));
  const ordinary = weighed
    .filter(
      ({ template, gravity }) => (!gravity || template.level === 'warn') && !isTrouble(template) && gravity !== 'plain',
    )
    .map(({ template }) => template);
  const failing = weighed.flatMap(({ template, gravity }) => (gravity ? [{ template, gravity }] : []));
  const streaks = [...groupBy(failing, ({ template, gravity }) => `${gravity} ${kindOf(template)}`).values()].map(
    (group) =>
      streakOf(
        group.map(({ template }) => template),
        group[0]?.gravity ?? 'plain',
        timeline,
        ordinary,
      ),
  );
  return { digest, timeline, streaks, ordinary };
}

/** The line with which the program says that it works again after this one, if it is no everyday line. */
export function recoveryAfter(line: number, ordinary: readonly LogTemplate[]): LogEntry | undefined {
  return ordinary
    .filter(({ first, last, count }) => last.line > line && (count <= 3 || first.line > line))
    .map(({ first, last }) => (first.line > line ? first : last))
    .find(({ text }) => RECOVERED.test(text));
}

export function endpointOf({ text }: LogEntry): string | undefined {
  return scopesIn(text).find(({ kind }) => kind === 'endpoint')?.value;
}

/** Templates that differ only in a name are one kind of failure. */
function kindOf(template: LogTemplate): string {
  const { last } = template;
  const words = failureIn(last.text)?.words;
  if (words === '5xx') return `5xx ${endpointOf(last)}`;
  const title = headline(last);
  return `${rootOf(title)} ${words} ${title
    .replace(/\S*[\d=]\S*/g, '')
    .match(/\p{L}+/gu)
    ?.slice(0, 2)}`;
}

/** A 4xx is the caller's affair, unless it has taken the place of an endpoint's successes. */
function isNewlyRefused({ first, last, count }: LogTemplate, { templates }: LogDigest): boolean {
  if (count < 8 || !statusIn(last.text)?.startsWith('4')) return false;
  const endpoint = endpointOf(last);
  const served = templates.filter(
    (other) => statusIn(other.last.text)?.startsWith('2') && endpointOf(other.last) === endpoint,
  );
  return sum(served.map((other) => other.count)) >= 5 && served.every((other) => other.last.line < first.line);
}

function streakOf(templates: LogTemplate[], gravity: Gravity, timeline: Timeline, ordinary: LogTemplate[]): Streak {
  const { first } = templates[0] as LogTemplate;
  const { last } = maxBy(templates, (template) => template.last.line) as LogTemplate;
  const count = sum(templates.map((template) => template.count));
  const [start, end] = [timeline.before(first.line), timeline.before(last.line)];
  const gap = Math.max(1, (end - start) / Math.max(1, count - 1));
  // The fewer there are, the longer a pause that chance alone explains.
  const pause = Math.max(5, gap * (4 + 12 / Math.max(2, count - 1)) - 4);
  const worked = ordinary.some((other) => other.count >= 3 && other.first.line < first.line);
  const began = worked && start >= pause;
  const ended = timeline.total - end - 1 >= pause || recoveryAfter(last.line, ordinary) !== undefined;
  const share = Math.min(1, count / (end - start + gap));
  const whole = { templates, gravity, count, first, last, from: first, to: last, gap, share, began, ended };
  const surge = surgeIn(templates, timeline);
  return { ...whole, surged: false, ...((!began || (surge?.share ?? 0) > 4 * share) && surge) };
}

/** The stretch in which a failure that was always there is many times as frequent as elsewhere. */
function surgeIn(templates: LogTemplate[], timeline: Timeline): Partial<Streak> | undefined {
  const spread = timeline.spread(templates);
  const mean = sum(spread) / timeline.total;
  let best = { from: 0, to: 0, excess: 0 };
  let run = best;
  for (const [span, count] of spread.entries()) {
    const excess = count - mean * (timeline.entries[span] ?? 0);
    run = run.excess > 0 ? { ...run, to: span, excess: run.excess + excess } : { from: span, to: span, excess };
    if (run.excess > best.excess) best = run;
  }
  const within = (counts: readonly number[]): number => sum(counts.slice(best.from, best.to + 1));
  const [count, entries, calm] = [within(spread), within(timeline.entries), sum(timeline.entries.slice(0, best.from))];
  const usual = (sum(spread) - count + 1) / (timeline.total - entries);
  if (count < 12 || calm < 20 || count / entries < 5 * usual) return undefined;
  const to = { line: timeline.endOf(best.to), at: (timeline.spans[best.to + 1] ?? timeline.spans[best.to])?.at };
  const ended = timeline.total - calm - entries >= Math.max(10, (6 * entries) / count);
  const from = timeline.spans[best.from];
  return {
    from,
    ...(ended && { to }),
    count,
    gap: entries / count,
    share: count / entries,
    began: true,
    surged: true,
    ended,
  };
}
