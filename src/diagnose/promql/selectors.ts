import type { Expr, Matcher, Selector } from './parse.ts';

export interface Use {
  selector: Selector;
  /** The rule allows for its absence: it stands in `absent()`, after `unless`, or on one side of `or`. */
  guarded: boolean;
}

export function selectorsOf(expr: Expr, guarded = false): Use[] {
  if (expr.type === 'selector') return [{ selector: expr, guarded }];
  return expr.args.flatMap((arg, index) => {
    const either = expr.type === 'binary' && (expr.op === 'or' || (expr.op === 'unless' && index === 1));
    return selectorsOf(arg, guarded || either || (expr.type === 'call' && expr.name.startsWith('absent')));
  });
}

export function formatMatcher({ label, op, value }: Matcher): string {
  return `${/^[a-z_]\w*$/i.test(label) ? label : JSON.stringify(label)}${op}${JSON.stringify(value)}`;
}

export function formatSelector({ metric, matchers }: Pick<Selector, 'metric' | 'matchers'>): string {
  const plain = metric === undefined || /^[a-z_:][\w:]*$/i.test(metric);
  const all: Matcher[] = plain ? matchers : [{ label: '__name__', op: '=', value: metric }, ...matchers];
  return `${plain ? (metric ?? '') : ''}${all.length ? `{${all.map(formatMatcher).join(',')}}` : ''}`;
}

/** The expression on one line, without comments. Strings stay as they are. */
export function oneLine(source: string): string {
  return source
    .replace(/("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`[^`]*`)|(?:\s|#.*)+/g, (_, text?: string) => text ?? ' ')
    .trim();
}
