import type { LabelSelector } from './objects.ts';

type Labels = Readonly<Record<string, string | undefined>>;
type Requirement = NonNullable<LabelSelector['matchExpressions']>[number];

/** One `matchExpressions` entry. `Gt` and `Lt` occur in node affinity only. */
export function meets(labels: Labels, { key = '', operator, values = [] }: Requirement): boolean {
  const value = Object.hasOwn(labels, key) ? labels[key] : undefined;
  switch (operator) {
    case 'In':
      return value !== undefined && values.includes(value);
    case 'NotIn':
      return value === undefined || !values.includes(value);
    case 'Exists':
      return value !== undefined;
    case 'DoesNotExist':
      return value === undefined;
    case 'Gt':
      return Number(value) > Number(values[0]);
    case 'Lt':
      return Number(value) < Number(values[0]);
    default:
      return false;
  }
}

/** An empty selector selects everything. */
export function selects(selector: LabelSelector, labels: Labels = {}): boolean {
  for (const key in selector.matchLabels) if (labels[key] !== selector.matchLabels[key]) return false;
  return selector.matchExpressions?.every((requirement) => meets(labels, requirement)) ?? true;
}

function formatRequirement({ key, operator, values = [] }: Requirement): string {
  if (operator === 'Exists') return `${key}`;
  if (operator === 'DoesNotExist') return `!${key}`;
  return `${key} ${operator?.toLowerCase()} (${[...values].sort().join(',')})`;
}

/** The form that `kubectl -l` and the API's `labelSelector` take. Equal selectors give equal text. */
export function formatSelector(selector: LabelSelector): string {
  const equalities = Object.entries(selector.matchLabels ?? {}).map(([key, value]) => `${key}=${value}`);
  return [...equalities, ...(selector.matchExpressions ?? []).map(formatRequirement)].sort().join(',');
}
