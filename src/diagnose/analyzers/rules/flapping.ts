import type { Rule, Series } from '../../../domain/signals.ts';
import { count, duration } from '../../../domain/text.ts';
import type { Fault } from '../../fault.ts';
import { backtest, tune } from '../../promql/backtest.ts';
import { SECOND } from '../../time.ts';
import { citeQuery, HISTORY, labelText, moment, ruleRef } from './queries.ts';

const MIN_FIRINGS = 6;
const BRIEF_SECONDS = 900;

/** A rule that fires again and again for the same series, briefly. `history` is where `expr` was true. */
export function flapping(rule: Rule, expr: string, history: readonly Series[]): Fault | undefined {
  const { step } = HISTORY;
  const flappers = history
    .map((series) => ({ series, firings: backtest(series, step, rule) }))
    .filter(({ firings }) => firings.length >= MIN_FIRINGS)
    .sort((a, b) => b.firings.length - a.firings.length);
  const lengths = flappers.flatMap(({ firings }) => firings.map(({ start, end }) => end - start)).sort((a, b) => a - b);
  const median = lengths[Math.floor(lengths.length / 2)];
  if (median === undefined || median > BRIEF_SECONDS) return undefined;
  const tuning = tune(
    flappers.map(({ series }) => series),
    step,
    rule,
  );
  if (!tuning) return undefined;

  const setting = `${tuning.field}: ${tuning.seconds / 60}m`;
  const outcome = `would have fired ${count(tuning.firings, 'time')}, not ${lengths.length}`;
  const price = tuning.field === 'for' ? 'fire' : 'resolve';
  const delay = tuning.seconds - (tuning.field === 'for' ? rule.forSeconds : rule.keepFiringForSeconds);
  const lines = flappers.slice(0, 5).map(({ series, firings }) => {
    const latest = moment(firings.at(-1)?.start ?? 0);
    return `${labelText(series.labels)}: ${count(firings.length, 'firing')}, the latest at ${latest}`;
  });
  return {
    cause: 'rule-flapping',
    object: ruleRef(rule.name),
    severity: 'warning',
    confidence: 'high',
    title: `${rule.name} flaps: with "${setting}" it ${outcome}`,
    explanation: `Replayed over the last ${HISTORY.text}, the rule fires ${lengths.length} times for ${count(flappers.length, 'series', 'series')}, typically for ${duration(median * SECOND)}. With "${setting}" it ${outcome}.`,
    symptom: 'fires and resolves again and again',
    evidence: [citeQuery(expr, lines.join('\n'))],
    remedy: {
      summary: `Set "${setting}" on the rule. It will then ${price} ${duration(delay * SECOND)} later than it does now.`,
      commands: [],
      edit: {
        fields: [
          {
            path: tuning.field,
            from: delay === tuning.seconds ? null : `${tuning.seconds - delay}s`,
            to: `${tuning.seconds / 60}m`,
          },
        ],
        basis: `Replayed over the last ${HISTORY.text} with "${setting}", the rule ${outcome}.`,
      },
    },
  };
}
