import type { LogEntry, LogSpan } from '../../../domain/logs.ts';
import { clip, count, duration, listOf } from '../../../domain/text.ts';
import { statusIn } from '../../../evidence/logs/trouble.ts';
import { compact, maxBy, uniqueBy } from '../../collections.ts';
import { confinementOf } from '../../logs/confinement.ts';
import { type Episode, episodesIn, shows } from '../../logs/episodes.ts';
import { rootOf } from '../../logs/gravity.ts';
import { leadUp } from '../../logs/lead-up.ts';
import { type Stall, stallIn } from '../../logs/stalls.ts';
import { endpointOf, type Reading, recoveryAfter } from '../../logs/streaks.ts';
import { headline } from '../../logs/telling.ts';
import { sum } from '../../logs/timeline.ts';
import { type Trend, trendsIn } from '../../logs/trends.ts';
import { SECOND, stamp, timeOf } from '../../time.ts';

/** One thing that is wrong in one log, in words. */
export interface Trouble {
  cause: 'errors-in-log' | 'error-burst' | 'degrading-trend' | 'work-stalled';
  /** Equal for the same trouble in another replica. */
  kind: string;
  symptom: string;
  problem: string;
  sentences: string[];
  /** The decisive entries, the most telling first. */
  entries: LogEntry[];
  /** The unusual line before it. */
  trigger?: LogEntry;
  /** Other entries worth showing. */
  context: LogEntry[];
  fix: string;
  since?: number;
  /** When it was last seen, if it may be history by now. */
  until?: number;
  /** It was there when the log begins. */
  fromStart: boolean;
  /** Of two replicas, the one with more shows it better. */
  weight: number;
  /** For errors: whether another log holds them too. */
  isIn?: (other: Pick<Reading, 'digest'>) => boolean;
}

export function troublesIn(log: Reading, siblings: readonly Reading[], now: number): Trouble[] {
  const errors = episodesIn(log, siblings, now).map((episode) => ofEpisode(episode, log));
  const trends = trendsIn(log);
  const stall = stallIn(log, now);
  const others = compact<Trouble>([stall && ofStall(stall, log), trends[0] && ofTrends(trends[0], trends, log)]);
  const lasting = errors.find(({ cause }) => cause === 'errors-in-log');
  const main = lasting ?? others[0];
  if (!main) return errors;
  // Work that stops and numbers that drift beside lasting errors are the same trouble.
  for (const other of others.filter((each) => each !== main)) {
    main.sentences.push(other.sentences[0] ?? '');
    main.context.push(...other.entries);
    main.trigger ??= other.trigger;
  }
  return lasting ? errors : [main, ...errors];
}

function quote(entry: LogEntry, limit = 200): string {
  return `"${clip(said(entry), limit)}"`;
}

/** An access log's line comes down to its endpoint and status. */
function said(entry: LogEntry): string {
  const [status, endpoint, title] = [statusIn(entry.text), endpointOf(entry), headline(entry)];
  if (!status || !endpoint || !/^[45]\d\d$/.test(status)) return title;
  if (/ HTTP\/[\d.]+" \d{3} /.test(title) || title.startsWith('{')) return `${endpoint} answers ${status}`;
  return title.includes(status) ? title : `${title} (${endpoint} answers ${status})`;
}

/** Lines that were received all at once have no times worth telling. */
function place({ line, at }: LogSpan, { digest }: Reading): string {
  const [start = 0, end = 0, time] = [digest.spans?.[0]?.at, digest.tail.at(-1)?.at, at].map(timeOf);
  return time && end - start >= 5 * SECOND ? `${stamp(time)} (line ${line})` : `line ${line}`;
}

/** The time that the entry itself gives, as its claim. */
function claim({ text }: LogEntry): string {
  const time = /(?:\d{4}[-/]\d\d[-/]\d\d[T ])?(?<![\d.])\d\d:\d\d:\d\dZ?/.exec(text.slice(0, 120))?.[0];
  return time ? `, which says ${time}` : '';
}

function ofEpisode(episode: Episode, log: Reading): Trouble {
  const { streaks, ended } = episode;
  const [lead] = streaks;
  const earliest = maxBy(streaks, ({ from }) => -from.line) ?? lead;
  const latest = maxBy(streaks, ({ to }) => to.line) ?? lead;
  const loudest = maxBy(streaks, (streak) => streak.count) ?? lead;
  const { from, began, surged } = earliest;
  const total = sum(streaks.map((streak) => streak.count));
  const trigger = began
    ? leadUp(log, from.line, surged ? log.timeline.endOf(log.timeline.spanOf(from.line) + 1) : from.line)
    : undefined;
  const confined = listOf(confinementOf(episode, log));
  const recovery = ended ? recoveryAfter(latest.to.line, log.ordinary) : undefined;
  const start = surged ? `about ${place(from, log)}` : `${place(from, log)}${claim(earliest.first)}`;
  const end =
    latest.surged && ended ? `about ${place(latest.to, log)}` : `${place(latest.to, log)}${claim(latest.last)}`;
  const errors = count(total, 'error');
  const course = ended
    ? `A burst of ${errors} began at ${start}, and ended at ${end}.`
    : total === 1
      ? `One error stands out among ${count(log.digest.lines, 'line')}, at ${start}.`
      : began
        ? `Errors ${surged ? 'surged' : 'began'} at ${start}: ${errors} since, the last at ${end}.`
        : `It has logged ${errors} from the start of its log, the last at ${end}.`;
  return {
    cause: ended ? 'error-burst' : 'errors-in-log',
    kind: rootOf(headline(lead.first)) ?? (ended ? 'burst' : 'errors'),
    symptom: ended ? 'had a burst of errors, now over' : total <= 2 ? 'logged a serious error' : 'is ready but failing',
    problem: `${clip(said(lead.first), 140)}${confined && `, only for ${confined}`}`,
    sentences: compact([
      course,
      `${total === 1 ? 'It' : lead === earliest ? 'The first' : 'The first to give a reason'} says ${quote(lead.first)}.`,
      loudest !== lead && `The most frequent (${loudest.count}) is ${quote(loudest.first)}.`,
      confined && `They are confined to ${confined}.`,
      recovery && `Then it says ${quote(recovery)}.`,
    ]),
    entries: uniqueBy([lead, loudest, ...streaks], ({ first }) => `${first.line}`)
      .slice(0, 4)
      .map(({ first }) => first),
    trigger,
    context: compact([latest.last, recovery]),
    fix: ended
      ? 'It has recovered. Find what happened when the burst began, so that it does not return.'
      : 'Fix the first error; those after it may only follow from it.',
    since: timeOf(from.at),
    until: timeOf(latest.to.at),
    fromStart: !began,
    weight: total,
    isIn: (other) => shows(other, lead),
  };
}

/** The last words before a number, without a level or another number's name. */
function subjectOf(lead: string): string {
  return lead
    .split(' ')
    .filter((word) => !/^(?:info|debug|warn|warning|level|msg|stats)$/i.test(word))
    .slice(-2)
    .join(' ');
}

function describeTrend({ measure, number, from, to, template }: Trend): string {
  const { label = '', lead = label, unit = '', of } = number;
  const shown = /^(?:%|[nuµm]?s|[kKMG]i?B?|B)$/.test(unit) ? unit : '';
  const value = (amount: number): string => `${Number(amount.toFixed(3))}${shown}`;
  const vague = /^(?:in|at|is|now|of|by|took|after|)$/.test(label);
  const name = vague ? measure : /[_.]|[a-z][A-Z]/.test(label) ? label : subjectOf(lead);
  const endpoint = endpointOf(template.first) === endpointOf(template.last) && endpointOf(template.last);
  return `${name}${endpoint ? ` of ${endpoint}` : ''} ${to > from ? 'climbed' : 'fell'} from ${value(from)} to ${value(to)}${of ? ` of ${of}` : ''}`;
}

function ofTrends(trend: Trend, all: readonly Trend[], log: Reading): Trouble {
  const { template, onset, measure } = trend;
  const start = log.timeline.spans[log.timeline.spanOf(onset[0])];
  const lasted = (timeOf(template.last.at) ?? 0) - (timeOf(template.first.at) ?? Infinity);
  const over = lasted >= 5 * SECOND ? duration(lasted) : count(log.digest.lines, 'line');
  return {
    cause: 'degrading-trend',
    kind: 'trend',
    symptom: 'is degrading',
    problem: describeTrend(trend),
    sentences: [
      `Over ${over} of its log, ${listOf(all.slice(0, 4).map(describeTrend))}.`,
      `It now says ${quote(template.last)}.`,
    ],
    entries: uniqueBy(
      all.slice(0, 3).map((each) => each.template.last),
      ({ line }) => `${line}`,
    ),
    trigger: leadUp(log, ...onset),
    context: [template.first],
    fix: ['memory', 'handles', 'pool'].includes(measure)
      ? 'Find what is taken and never given back. A restart only buys time.'
      : `Find what changed when the ${measure} turned.`,
    since: timeOf(start?.at),
    until: timeOf(template.last.at),
    fromStart: false,
    weight: all.length,
  };
}

function ofStall({ progress, sequel, after }: Stall, log: Reading): Trouble {
  const { last } = progress;
  return {
    cause: 'work-stalled',
    kind: 'stall',
    symptom: 'has stopped working',
    problem: `no progress since ${quote(last, 80)}${sequel ? `, then ${quote(sequel, 80)}` : ''}`,
    sentences: compact([
      `It reported progress ${count(progress.count, 'time')}, last at ${place(last, log)}${claim(last)}, and ${after > 0 ? `not in the ${count(after, 'line')} since` : 'has been silent since'}.`,
      sequel && `After that it says ${quote(sequel)}.`,
    ]),
    entries: compact([sequel, last]),
    trigger: leadUp(log, last.line),
    context: log.digest.tail.slice(-1),
    fix: 'Take a thread dump to see what it waits for, then restart it. Give it a liveness probe that checks progress.',
    since: timeOf(last.at),
    fromStart: false,
    weight: after,
  };
}
