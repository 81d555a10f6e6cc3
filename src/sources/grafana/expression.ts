import { z } from 'zod';

const condition = z.object({
  evaluator: z.object({ type: z.string(), params: z.array(z.number()).default([]) }),
  operator: z.object({ type: z.string() }).optional(),
  query: z.object({ params: z.array(z.string()).default([]) }).optional(),
  reducer: z.object({ type: z.string() }).optional(),
});

/** One query or expression of a rule, by what its `model` holds. */
export const model = z.object({
  expr: z.string().optional(),
  instant: z.boolean().optional(),
  datasource: z.object({ type: z.string().optional() }).optional().catch(undefined),
  type: z.string().optional(),
  expression: z.string().optional(),
  reducer: z.string().optional(),
  conditions: z.array(condition).optional().catch(undefined),
});

export interface Step extends z.infer<typeof model> {
  /** How far back a range query looks. */
  seconds: number;
}

type Steps = ReadonlyMap<string, Step>;

const overTime = new Map(
  Object.entries({ mean: 'avg', avg: 'avg', min: 'min', max: 'max', sum: 'sum', count: 'count' }),
);
const comparisons = new Map(Object.entries({ gt: '>', lt: '<', gte: '>=', lte: '<=', eq: '==', ne: '!=' }));

/** PromQL that returns a series while the rule's condition holds. Undefined if some step has no equal in PromQL. */
export function expressionOf(steps: Steps, conditionId: string): string | undefined {
  const value = resolve(steps, conditionId);
  // Grafana fires on any value but zero.
  return value && (value.filters ? value.text : `${grouped(value.text)} != 0`);
}

interface Resolved {
  text: string;
  /** It is a comparison already. */
  filters?: boolean;
}

function resolve(steps: Steps, id: string): Resolved | undefined {
  const step = steps.get(id);
  if (!step) return undefined;
  if (step.expr !== undefined) {
    const isPromql = /prometheus|victoriametrics-(metrics|datasource)/.test(step.datasource?.type ?? 'prometheus');
    return isPromql && step.expr.trim() ? { text: step.expr.trim() } : undefined;
  }
  // Without itself, a step that refers to itself ends.
  const rest = new Map([...steps].filter(([other]) => other !== id));
  const input = step.expression?.replace(/^\$/, '') ?? '';
  switch (step.type) {
    case 'reduce':
      return reduced(rest, input, step.reducer);
    case 'threshold':
      return compared(resolve(rest, input), step.conditions?.[0]?.evaluator);
    case 'math':
      return calculated(rest, step.expression ?? '');
    case 'classic_conditions':
      return classic(rest, step.conditions ?? []);
    default:
      return undefined;
  }
}

/** A comment at the end of the text would swallow the bracket. */
function grouped(text: string): string {
  return /^[\w:]+(\{[^{}]*\})?$/.test(text) ? text : `(${text}${text.includes('#') ? '\n' : ''})`;
}

function reduced(steps: Steps, id: string, reducer = 'last'): Resolved | undefined {
  const [value, step] = [resolve(steps, id), steps.get(id)];
  if (!value || reducer === 'last' || step?.instant || !step?.seconds) return value;
  const window = `${grouped(value.text)}[${step.seconds}s:]`;
  if (reducer === 'median') return { text: `quantile_over_time(0.5, ${window})` };
  return overTime.has(reducer) ? { text: `${overTime.get(reducer)}_over_time(${window})` } : undefined;
}

function compared(value?: Resolved, evaluator?: z.infer<typeof condition>['evaluator']): Resolved | undefined {
  const [low, high] = evaluator?.params ?? [];
  if (!value || value.filters || !evaluator || low === undefined) return undefined;
  const operand = grouped(value.text);
  const comparison = comparisons.get(evaluator.type);
  if (comparison) return { text: `${operand} ${comparison} ${low}`, filters: true };
  const [, side, included] = /^(within|outside)_range(_included)?$/.exec(evaluator.type) ?? [];
  if (!side || high === undefined) return undefined;
  const [above, below] = included ? ['>=', '<='] : ['>', '<'];
  const within = `${operand} ${above} ${low} ${below} ${high}`;
  return {
    text: side === 'within' ? within : `${operand} ${below} ${low} or ${operand} ${above} ${high}`,
    filters: true,
  };
}

function calculated(steps: Steps, formula: string): Resolved | undefined {
  const reference = /\$\{([^}]+)\}|\$(\w+)/g;
  const bare = formula.replace(reference, '0');
  const inputs = [...formula.matchAll(reference)].map(([, braced, plain]) => resolve(steps, braced ?? plain ?? ''));
  if (inputs.includes(undefined) || /[^\d\s.()<>=+*/%&|-]/.test(bare.replace(/!=|\b(abs|ceil|floor|round)\(/g, ''))) {
    return undefined;
  }
  const filters = /[<>=]/.test(bare) || inputs.some((input) => input?.filters);
  const text = formula
    .replace(/\s*&&\s*/g, ' and ')
    .replace(/\s*\|\|\s*/g, ' or ')
    .replaceAll('**', '^')
    .replace(reference, () => grouped(inputs.shift()?.text ?? ''));
  return { text: text.trim(), filters };
}

/** Classic conditions ignore labels, and are joined from left to right. */
function classic(steps: Steps, conditions: z.infer<typeof condition>[]): Resolved | undefined {
  let text = '';
  for (const { query, reducer, evaluator, operator } of conditions) {
    const part = compared(reduced(steps, query?.params[0] ?? '', reducer?.type), evaluator);
    if (!part) return undefined;
    text = text ? `(${text}) ${operator?.type === 'or' ? 'or' : 'and on ()'} (${part.text})` : part.text;
  }
  return text ? { text, filters: true } : undefined;
}
