import type { LogEntry, LogTemplate } from '../../domain/logs.ts';
import { statusIn } from '../../evidence/logs/trouble.ts';
import { maxBy } from '../collections.ts';
import { MINUTE, SECOND, timeOf } from '../time.ts';
import type { Reading } from './streaks.ts';
import { headline } from './telling.ts';
import { sum } from './timeline.ts';

/** Work that was reported again and again, and then no more. */
export interface Stall {
  progress: LogTemplate;
  /** The first new thing that the program said afterwards. */
  sequel?: LogEntry;
  /** How many entries followed. */
  after: number;
}

const PROGRESS =
  /\b(?:process(?:ed|ing)|consumed|commit(?:ted)?|completed?|handled|synced|sent|delivered|published|acked|indexed|wrote|written|shipped|exported|ingested|finished|done|settled|replicated)\b/i;
const NO_WORK =
  /\b(?:heartbeat|health\w*|ping|keep-?alive|metrics|migrat\w+|warm\w*|preload\w*|replay\w*|init\w*|gc|backfill\w*)\b|\b(?:processed|consumed)[=: ]+0\b|\b0 (?:messages|jobs|records|items|events)/i;
const AT_REST =
  /\b(?:idle|caught up|up to date|drained|empty|nothing to|no (?:new |more |pending )?(?:work|jobs|messages|tasks|events|items)|waiting for (?:new |more |the next |next )?(?:work|jobs?|messages?|tasks?|events?|run)|all .*(?:done|complete|processed)|finished|completed?|sleeping|next run|listening|ready|standby|follower|(?:lag|pending|depth|backlog|queued?)"?[=: ]+0)\b/i;
const BLOCKED =
  /\b(?:waiting (?:for|on)|acquiring|blocked|stuck|stalled|paus(?:ed|ing)|suspended|deadlock|revoked|rebalanc\w+|lock|stopped)\b/i;
const SIGN_OF_LIFE = /\b(?:alive|tick|poll\w*|still|stats|status|lag|pending|backlog|depth)\b/i;
const MIN_REPORTS = 8;

export function stallIn({ ordinary, digest, timeline }: Reading, now: number): Stall | undefined {
  const work = ordinary.filter(({ count, last }) => {
    const said = headline(last);
    return count >= 3 && PROGRESS.test(said) && !NO_WORK.test(last.text) && !statusIn(last.text);
  });
  const progress = maxBy(work, ({ last }) => last.line);
  const reports = sum(work.map(({ count }) => count));
  if (!progress || reports < MIN_REPORTS) return undefined;
  const later = digest.templates.filter(({ last }) => last.line > progress.last.line);
  const blocked = later.find(({ last }) => BLOCKED.test(headline(last)) && !AT_REST.test(last.text));
  const isOtherWork = ({ first, last, count }: LogTemplate): boolean =>
    count >= 3 && first.line > progress.last.line && !NO_WORK.test(last.text) && !SIGN_OF_LIFE.test(last.text);
  const content = later.some(
    (other) => AT_REST.test(other.last.text) || statusIn(other.last.text) || isOtherWork(other),
  );
  if (content && !blocked) return undefined;
  const end = timeline.before(progress.last.line);
  const gap = (end - timeline.before(progress.first.line)) / (progress.count - 1);
  const after = Math.round(timeline.total - end - 1);
  const [from = now, to = now] = [timeOf(progress.first.at), timeOf(progress.last.at)];
  const pace = (to - from) / (progress.count - 1);
  const overdue = now - to >= Math.max(20 * pace, blocked ? 15 * SECOND : 5 * MINUTE);
  const outlived = after >= Math.max(blocked ? 3 : 10, 6 * gap);
  const fresh = (blocked ?? later.find(({ first }) => first.line > progress.last.line))?.first;
  const stopped = outlived || (overdue && (blocked !== undefined || isClockwork(progress, timeline.spans, to - from)));
  return stopped ? { progress, sequel: fresh, after } : undefined;
}

/** Work that comes when it comes may pause for any time. Only work at an even pace is missed. */
function isClockwork({ last }: LogTemplate, spans: Reading['timeline']['spans'], lasted: number): boolean {
  const times = spans.filter(({ line }) => line <= last.line).flatMap(({ at }) => timeOf(at) ?? []);
  const steps = times.slice(2).map((time, n) => time - (times[n + 1] ?? time));
  return lasted >= 5 * MINUTE && steps.length >= 6 && Math.max(...steps) <= 2 * Math.min(...steps);
}
