import { promLiteral } from '../series.ts';
import { type Binary, type Expr, type Grouping, type Matcher, unquote } from './parse.ts';
import { formatSelector } from './selectors.ts';

type Labels = [name: string, value: string][];

/**
 * The expression's text, limited to the series behind one result. A label goes down only as far as it came up
 * unchanged, so the values stay the same. Each matcher also accepts a series without the label, because an alert
 * carries external labels that no stored series has.
 */
export function narrow(expr: Expr, labels: Record<string, string>): string {
  return rewrite(
    expr,
    Object.entries(labels).filter(([, value]) => value !== ''),
  );
}

function rewrite(expr: Expr, labels: Labels): string {
  if (expr.type === 'selector') {
    const added = labels
      .filter(([name]) => !expr.matchers.some(({ label, op }) => label === name && op === '='))
      .map(([label, value]): Matcher => ({ label, op: '=~', value: `${promLiteral(value)}|` }));
    return formatSelector({ ...expr, matchers: [...expr.matchers, ...added] });
  }
  let text = '';
  let at = 0;
  for (const [index, arg] of expr.args.entries()) {
    text += expr.text.slice(at, arg.from - expr.from) + rewrite(arg, passedDown(expr, index, labels));
    at = arg.to - expr.from;
  }
  return text + expr.text.slice(at);
}

function within(labels: Labels, grouping: Grouping | undefined): Labels {
  return grouping ? labels.filter(([name]) => grouping.labels.includes(name) === grouping.keep) : labels;
}

function without(labels: Labels, names: string[]): Labels {
  return within(labels, { keep: false, labels: names });
}

function passedDown(expr: Expr, index: number, labels: Labels): Labels {
  if (expr.type === 'binary') return toSide(expr, index, labels);
  if (expr.type === 'aggregate') {
    const kept = within(labels, expr.grouping);
    return expr.name === 'count_values' ? without(kept, [unquote(expr.args[0]?.text ?? '')]) : kept;
  }
  if (expr.type !== 'call') return labels;
  if (expr.name === 'scalar' || expr.name.startsWith('absent')) return [];
  if (expr.name.startsWith('histogram_')) return without(labels, ['le']);
  return expr.name.startsWith('label_') ? without(labels, [unquote(expr.args[1]?.text ?? '')]) : labels;
}

function toSide({ op, matching, many }: Binary, index: number, labels: Labels): Labels {
  if (many?.side === index) return without(labels, many.extra);
  const givesItsLabels = op === 'or' ? index === 1 : index === 0 && ['and', 'unless'].includes(op);
  return givesItsLabels ? labels : within(labels, matching);
}
