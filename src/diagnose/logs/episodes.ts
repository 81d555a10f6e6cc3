import type { LogEntry } from '../../domain/logs.ts';
import { failureIn, statusIn } from '../../evidence/logs/trouble.ts';
import { MINUTE, SECOND, timeOf } from '../time.ts';
import { mayPass, rootOf } from './gravity.ts';
import { endpointOf, type Reading, recoveryAfter, type Streak } from './streaks.ts';
import { headline, isSameTemplate, isTrouble } from './telling.ts';
import { sum } from './timeline.ts';

/** One trouble of a running program: its first error, and those that came of it. */
export interface Episode {
  /** The one that tells the cause comes first. */
  streaks: [Streak, ...Streak[]];
  ended: boolean;
}

const SERVING = /\b(?:listening|serving|ready to|started|startup complete|is ready)\b/i;
const RETRY_WORKED =
  /\b(?:retry|retried|attempt)\b.*\b(?:succe\w+|ok)\b|\bsucce\w+.*\b(?:retry|retries|attempts?)\b|\breconnected\b/i;
/** How many entries before the flood an error may stand and still be its beginning. */
const LEAD_IN = 40;

/** The troubles that a person should know of, the earliest first. `siblings` are the other replicas' logs. */
export function episodesIn(log: Reading, siblings: readonly Reading[], now: number): Episode[] {
  const serious = log.streaks.filter((streak) => matters(streak, log, siblings, now));
  const groups: Streak[][] = [];
  for (const streak of serious.toSorted((a, b) => a.from.line - b.from.line)) {
    const group = groups.find((others) => belongsWith(streak, others, log));
    if (group) group.push(streak);
    else groups.push([streak]);
  }
  const minor = log.streaks.filter((streak) => !serious.includes(streak));
  return groups.map((group) => {
    const all = [...minor.filter((streak) => heralds(streak, group[0] as Streak, log)).slice(-2), ...group];
    // A bare status says that requests fail; an error beside it says why.
    const streaks = all.toSorted((a, b) => Number(isBare(a)) - Number(isBare(b))) as Episode['streaks'];
    return { streaks, ended: group.every(({ ended, count }) => ended && count > 2) };
  });
}

/** Whether the other log holds this failure too. */
export function shows({ digest }: Pick<Reading, 'digest'>, { templates }: Streak): boolean {
  return digest.templates.some((other) => templates.some((template) => isSameTemplate(template, other)));
}

function matters(streak: Streak, log: Reading, siblings: readonly Reading[], now: number): boolean {
  const { gravity, count, began, ended, share } = streak;
  if (gravity === 'handled') return began && !ended && count >= 10 && share >= 0.3;
  if (isStartUp(streak, log, now)) return false;
  if (gravity === 'grave') return count > 2 || !recoveredAtOnce(streak.last, log);
  if (count <= 2) return isLoneError(streak, log);
  if (isOccasional(streak)) return false;
  if (began && ended) return count >= 5;
  if (began) return count >= 5 || gravity === 'blocking' || share >= 0.2;
  if (ended) return count >= 20 && share >= 0.2;
  if (retriesWork(streak, log) || isScattered(streak)) return false;
  if (share >= 0.2 && count >= log.timeline.total * 0.1) return true;
  if (gravity === 'blocking' && (share >= 0.04 || !mayPass(streak.last.text))) return true;
  if (count < 5) return false;
  const busy = siblings.filter(({ timeline }) => timeline.total >= 10 * streak.gap);
  return neverSucceeds(streak, log) || (busy.length > 0 && !busy.some((sibling) => shows(sibling, streak)));
}

/** A program that logs little else fills its log with errors that come hours apart. */
function isOccasional({ first, last, count, gravity, surged }: Streak): boolean {
  const pace = ((timeOf(last.at) ?? 0) - (timeOf(first.at) ?? Infinity)) / (count - 1);
  return !surged && pace > 20 * MINUTE && (gravity === 'plain' || mayPass(last.text));
}

/** With no times to go by, a few passing errors that differ from each other are no sign of one lasting fault. */
function isScattered({ first, last, count }: Streak): boolean {
  return count < 5 && last.at === undefined && mayPass(last.text) && headline(first) !== headline(last);
}

/** It failed while the program was starting, and then the program got going. */
function isStartUp({ first, last, count, began, ended, gravity }: Streak, log: Reading, now: number): boolean {
  if (gravity === 'grave' && !mayPass(last.text)) return false;
  const serving = log.ordinary.find((other) => other.count <= 2 && SERVING.test(other.first.text));
  if (serving && serving.first.line > last.line && log.timeline.before(first.line) < 200) return true;
  if (began) return false;
  if (ended) return mayPass(last.text) || recoveryAfter(last.line, log.ordinary) !== undefined;
  // A wait loop ends without a word.
  const [from = now, to = now] = [timeOf(first.at), timeOf(last.at)];
  const pace = (to - from) / Math.max(1, count - 1);
  return failureIn(last.text)?.words === 'waiting' && pace >= SECOND / 2 && now - to > 30 * SECOND + 10 * pace;
}

function isLoneError({ templates, gravity, began, last }: Streak, log: Reading): boolean {
  const declared = templates.some(({ level, trace }) => level === 'error' || (trace && !level));
  if (!declared || mayPass(last.text) || recoveredAtOnce(last, log)) return false;
  if (log.digest.tail.at(-1)?.line === last.line && (gravity === 'blocking' || !began)) return true;
  if (!began) return false;
  const alike = log.streaks.filter((other) => other.gravity === 'plain' && other.count <= 2);
  return gravity === 'blocking' || (log.timeline.total >= 1000 && alike.length <= 2);
}

function recoveredAtOnce({ line }: LogEntry, { ordinary, timeline }: Reading): boolean {
  const recovery = recoveryAfter(line, ordinary);
  return recovery !== undefined && timeline.before(recovery.line) - timeline.before(line) <= 10;
}

function retriesWork({ count }: Streak, { ordinary }: Reading): boolean {
  return sum(ordinary.filter(({ last }) => RETRY_WORKED.test(last.text)).map((other) => other.count)) >= count / 3;
}

/** An endpoint that always fails is broken, however small its part of the traffic. */
function neverSucceeds({ last, count }: Streak, { ordinary }: Reading): boolean {
  const endpoint = statusIn(last.text)?.startsWith('5') ? endpointOf(last) : undefined;
  const served = ordinary.filter((other) => statusIn(other.last.text) && endpointOf(other.last));
  if (!endpoint || served.some(({ first, last }) => endpointOf(first) !== endpointOf(last))) return false;
  return sum(served.filter((other) => endpointOf(other.last) === endpoint).map((other) => other.count)) < count * 2;
}

function belongsWith(streak: Streak, group: readonly Streak[], { timeline }: Reading): boolean {
  const end = Math.max(...group.map(({ to, ended, count }) => (ended && count > 2 ? to.line : Infinity)));
  if (end < streak.from.line && timeline.before(streak.from.line) - timeline.before(end) > LEAD_IN) return false;
  const root = rootOf(headline(streak.first));
  const roots = group.flatMap(({ first, count }) => (count > 2 && rootOf(headline(first))) || []);
  return !root || roots.length === 0 || roots.some((other) => other.startsWith(root) || root.startsWith(other));
}

/** A few errors of a new kind just before the flood are where it started. */
function heralds(streak: Streak, flood: Streak, { timeline }: Reading): boolean {
  if (streak.gravity === 'handled' || streak.count > 4 || !streak.templates.some(isTrouble)) return false;
  if (flood.began && !streak.began) return false;
  const lead = timeline.before(flood.from.line) - timeline.before(streak.first.line);
  return lead > (flood.surged ? -timeline.total / 12 : 0) && lead <= Math.max(LEAD_IN, 3 * flood.gap);
}

function isBare({ first }: Streak): boolean {
  return failureIn(first.text)?.words === '5xx' && endpointOf(first) !== undefined;
}
