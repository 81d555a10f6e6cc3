import type { Series } from '../../domain/signals.ts';

export interface Timing {
  forSeconds: number;
  keepFiringForSeconds: number;
}

/** In seconds since the epoch. `end` is the first evaluation at which it no longer held. */
export interface Spell {
  start: number;
  end: number;
}

/** The unbroken stretches in which a series had a value. For a rule's expression, that is when it was true. */
export function spellsOf({ points }: Series, step: number): Spell[] {
  const spells: Spell[] = [];
  for (const [time] of points) {
    const last = spells.at(-1);
    if (last && time - last.end < step / 2) last.end = time + step;
    else spells.push({ start: time, end: time + step });
  }
  return spells;
}

/** When one series would have been firing, had Prometheus evaluated its rule every `step` seconds with this timing. */
export function backtest(series: Series, step: number, { forSeconds, keepFiringForSeconds }: Timing): Spell[] {
  const wholeSteps = (seconds: number): number => Math.ceil(seconds / step) * step;
  const firings: Spell[] = [];
  for (const { start, end } of spellsOf(series, step)) {
    const last = firings.at(-1);
    const until = end + wholeSteps(keepFiringForSeconds);
    if (last && start - last.end < step / 2) last.end = until;
    else if (start + wholeSteps(forSeconds) < end - step / 2) {
      firings.push({ start: start + wholeSteps(forSeconds), end: until });
    }
  }
  return firings;
}

export interface Tuning {
  field: 'for' | 'keep_firing_for';
  seconds: number;
  firings: number;
}

/**
 * The mildest change that cuts the firings to a tenth, or to two. One that still fires is preferred to one that
 * would have kept quiet throughout. Failing that, the best that at least halves them.
 */
export function tune(history: readonly Series[], step: number, timing: Timing): Tuning | undefined {
  const firings = (change: Partial<Timing>): number =>
    history.reduce((sum, series) => sum + backtest(series, step, { ...timing, ...change }).length, 0);
  const now = firings({});
  const longer = (minutes: number[], than: number): number[] => minutes.map((m) => m * 60).filter((s) => s > than);
  const trials = [
    ...longer([1, 2, 3, 5, 10, 15, 30], timing.forSeconds).map(
      (seconds): Tuning => ({ field: 'for', seconds, firings: firings({ forSeconds: seconds }) }),
    ),
    ...longer([5, 10, 15, 30], timing.keepFiringForSeconds).map(
      (seconds): Tuning => ({ field: 'keep_firing_for', seconds, firings: firings({ keepFiringForSeconds: seconds }) }),
    ),
  ];
  const enough = trials.filter((trial) => trial.firings <= Math.max(2, now / 10));
  const halving = trials.filter((trial) => trial.firings <= now / 2).sort((a, b) => a.firings - b.firings);
  return enough.find((trial) => trial.firings > 0) ?? enough[0] ?? halving[0];
}
