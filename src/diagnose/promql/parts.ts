import { uniqueBy } from '../collections.ts';
import type { Expr } from './parse.ts';
import { oneLine, selectorsOf } from './selectors.ts';

const logical = new Set(['and', 'or', 'unless']);
const comparisons = new Set(['==', '!=', '>', '<', '>=', '<=']);

function readsData(expr: Expr): boolean {
  return selectorsOf(expr).length > 0;
}

/** What each condition measures, without its threshold, so that it has a value on either side of it. */
function measures(expr: Expr): Expr[] {
  if (expr.type === 'call' && expr.name === 'absent') return expr.args;
  if (expr.type !== 'binary') return [expr];
  if (logical.has(expr.op) || comparisons.has(expr.op)) return expr.args.filter(readsData).flatMap(measures);
  return [expr];
}

/** The pieces worth a graph each, the main one first: what is measured, then the terms of ratios and differences. */
export function partsOf(expr: Expr): Expr[] {
  const measured = measures(expr);
  const terms = measured.flatMap((part) => (part.type === 'binary' && part.args.every(readsData) ? part.args : []));
  return uniqueBy([...measured, ...terms].filter(readsData), ({ text }) => oneLine(text));
}
