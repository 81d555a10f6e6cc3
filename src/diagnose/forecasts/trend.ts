import { medianOf } from '../analyzers/metrics/growth.ts';
import { quantile, type Sample } from '../series.ts';
import { DAY, HOUR, MINUTE } from '../time.ts';

/** The history that `outlookOf` expects: a week and a day, so that a weekly clean-up is in it. */
export const HISTORY = { seconds: (8 * DAY) / 1000, step: 600 };

/** Steady growth of a share of some limit. Times are in milliseconds. */
export interface Climb {
  shape: 'climbing';
  /** Until its peaks reach 1. */
  left: number;
  perMs: number;
  /** How long it has been seen to grow. */
  span: number;
}

/** `recurring`: it rises now, but has fallen back from such a height more than once. */
export type Outlook = Climb | { shape: 'recurring' | 'unclear' };

/** A stretch of time, by its floor, middle and ceiling. */
interface Slice {
  at: number;
  levels: number[];
  middle: number;
}

/** Slices of a whole day cancel a daily ripple. Shorter ones see what began recently. */
const widths = [DAY, 8 * HOUR, 4 * HOUR, 2 * HOUR, HOUR, 30 * MINUTE];
/** A forecast reaches no further than this many times the growth that it rests on. */
const REACH = 4;
/** Growth that has lasted longer is seen by wider slices. */
const MAX_SLICES = 48;
const unclear = { shape: 'unclear' } as const;

/** Where a share of a limit is heading. The samples are oldest first. */
export function outlookOf(samples: readonly Sample[], now: number): Outlook {
  const [first, last] = [samples[0], samples.at(-1)];
  if (!first || !last || now - last.at > HOUR || now - first.at < 12 * HOUR) return unclear;
  const outlooks = widths.map((width) => atWidth(samples, now, width));
  const climbs = outlooks.filter((each) => each.shape === 'climbing');
  // The widest view is the surest, unless growth has since sped up.
  if (climbs.length) return climbs.reduce((best, each) => (each.perMs > 2 * best.perMs ? each : best));
  const recent = between(samples, now - 6 * HOUR, now).map(({ value }) => value);
  return recurrence(samples, last.value - quantile(recent, 0), now) ?? outlooks.find(isRecurring) ?? unclear;
}

function isRecurring({ shape }: Outlook): boolean {
  return shape === 'recurring';
}

function atWidth(samples: readonly Sample[], now: number, width: number): Outlook {
  const run = risingRun(samples, now, width);
  if (!run) return unclear;
  const { perMs, span } = run;
  // Less than half a day of growth is told from the morning of a daily cycle only by the day before.
  if (span < 12 * HOUR && now - (samples[0]?.at ?? now) < DAY + span) return unclear;
  if (span <= 12 * HOUR && roseYesterday(samples, now, run)) return unclear;
  const asOfNow = (from: number, to: number): number[] =>
    between(samples, from, to).map(({ at, value }) => value + perMs * (now - at));
  const latest = medianOf(samples.slice(-3));
  if (latest < quantile(asOfNow(now - 2 * width, now - width), 0.02) - perMs * Math.max(width / 2, HOUR))
    return unclear;
  const left = Math.max(0, 1 - Math.max(latest, quantile(asOfNow(now - width, now), 0.9))) / perMs;
  if (left > REACH * span) return unclear;
  return recurrence(samples, perMs * span, now - span + width) ?? { shape: 'climbing', left, perMs, span };
}

type Run = Pick<Climb, 'perMs' | 'span'>;

/** The slices up to now through which floor, middle and ceiling all rose at about one pace. */
function risingRun(samples: readonly Sample[], now: number, width: number): Run | undefined {
  const needed = width === DAY ? 3 : 6;
  const recent = slicesOf(samples, now, width, needed);
  if (recent.length < needed) return undefined;
  const pace = paceOf(recent);
  if (!(pace > 0) || recent.slice(0, -1).some((slice, index) => !risesAt(pace, recent[index + 1], slice)))
    return undefined;
  const all = slicesOf(samples, now, width, MAX_SLICES);
  const end = all.findIndex((slice, index) => !risesAt(pace, all[index + 1], slice));
  const run = all.slice(0, end + 1);
  const [newest, second, oldest] = [run[0], run[1], run.at(-1)];
  if (run.length < needed || !newest || !second || !oldest) return undefined;
  const half = Math.floor(run.length / 2);
  const [late, early] = [paceOf(run.slice(0, half + 1)), paceOf(run.slice(-half - 1))];
  const levelling = late < 0.85 * early || paceOf([newest, second]) < 0.65 * pace;
  return levelling ? undefined : { perMs: late, span: newest.at - oldest.at + width };
}

function risesAt(pace: number, older: Slice | undefined, newer: Slice): boolean {
  if (!older) return false;
  const expected = pace * (newer.at - older.at);
  const rises = newer.levels.map((level, index) => (level - (older.levels[index] ?? level)) / expected);
  return rises.every((rise) => rise > 0.4 && rise < 3);
}

/** The median slope between nearby slices, which one odd slice does not move. */
function paceOf(slices: readonly Slice[]): number {
  const slopes = slices.flatMap((newer, index) =>
    slices.slice(index + 1, index + 7).map((older) => (newer.middle - older.middle) / (newer.at - older.at)),
  );
  return quantile(slopes, 0.5);
}

/** Newest first. One that lacks half of its samples is passed over, unless it is the newest. */
function slicesOf(samples: readonly Sample[], now: number, width: number, most: number): Slice[] {
  const slices: Slice[] = [];
  for (let end = now; slices.length < most && end > (samples[0]?.at ?? end); end -= width) {
    const inside = between(samples, end - width, end);
    if (inside.length * HISTORY.step * 1000 < width / 2) {
      if (end === now) break;
      continue;
    }
    const values = new Float64Array(inside.map(({ value }) => value)).sort();
    const levels = [0.1, 0.5, 0.9].map((share) => values[Math.round(share * (values.length - 1))] ?? 0);
    const at = inside.reduce((sum, each) => sum + each.at, 0) / inside.length;
    slices.push({ at, levels, middle: levels[1] ?? 0 });
  }
  return slices;
}

function roseYesterday(samples: readonly Sample[], now: number, { perMs, span }: Run): boolean {
  const around = (at: number): number => medianOf(between(samples, at - 30 * MINUTE, at + 30 * MINUTE));
  return around(now - DAY) - around(now - DAY - span) > (perMs * span) / 2;
}

/** Set when falls before `until` gave back much of such a rise, from about the height that it has now. */
function recurrence(samples: readonly Sample[], rise: number, until: number): Outlook | undefined {
  const least = Math.max(rise / 3, 0.02);
  const peaks: number[] = [];
  let [high, low, falling] = [Number.NEGATIVE_INFINITY, Number.POSITIVE_INFINITY, false];
  for (const [index, { at, value }] of samples.entries()) {
    if (at > until) break;
    if (falling && value > low + least) [high, falling] = [value, false];
    [high, low] = [Math.max(high, value), falling ? Math.min(low, value) : value];
    // One low sample is a glitch.
    if (falling || Math.max(value, samples[index + 1]?.value ?? value) > high - least) continue;
    peaks.push(high);
    falling = true;
  }
  // What fell only once it had run out will run out again.
  const spared = peaks.filter((peak) => peak < 0.98);
  if (spared.length === 0 || medianOf(samples.slice(-3)) > Math.max(...spared) + least) return undefined;
  return spared.length > 1 ? { shape: 'recurring' } : unclear;
}

/** After `from`, up to and including `to`. */
function between(samples: readonly Sample[], from: number, to: number): Sample[] {
  return samples.slice(firstAfter(samples, from), firstAfter(samples, to));
}

function firstAfter(samples: readonly Sample[], time: number): number {
  let [low, high] = [0, samples.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((samples[middle]?.at ?? time) > time) high = middle;
    else low = middle + 1;
  }
  return low;
}
