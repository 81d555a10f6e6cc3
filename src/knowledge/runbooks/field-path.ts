import { Uncheckable } from './template.ts';

type Step = { key: string } | { where: string; is: string } | 'all';

const step =
  /\.?(?:((?:\\\.|[\w/-])+)|\[(?:(\*)|(\d+)|["']([^"']+)["']|(?:\?\(@\.)?(\w+)\s*==?\s*["']?([^\]"')]+)["']?\)?)\])/y;

/** Reads `spec.containers[0].image`, `conditions[type=Ready]`, `labels["a.b/c"]`, and the same in kubectl's JSONPath. */
export function stepsOf(path: string): Step[] {
  const text = path.replace(/^\{(.*)\}$/, '$1').replace(/^\$/, '');
  const steps: Step[] = [];
  for (let at = 0; at < text.length; at = step.lastIndex) {
    step.lastIndex = at;
    const [whole, plain, all, index, quoted, where, is = ''] = step.exec(text) ?? [];
    if (!whole) throw new Uncheckable('its field is not a path such as status.conditions[type=Ready].status');
    steps.push(all ? 'all' : where ? { where, is } : { key: plain?.replaceAll('\\.', '.') ?? index ?? quoted ?? '' });
  }
  return steps;
}

function child(value: unknown, key: string): unknown {
  return typeof value === 'object' && value && Object.hasOwn(value, key) ? Reflect.get(value, key) : undefined;
}

function follow(value: unknown, next: Step): unknown[] {
  if (next !== 'all' && 'key' in next) return [child(value, next.key)];
  const items: unknown[] = Array.isArray(value) ? value : [];
  if (next === 'all') return items;
  return items.filter((item) => String(child(item, next.where)).toLowerCase() === next.is.toLowerCase());
}

/** The plain values at a path, as text. None when it is not set. */
export function valuesAt(object: unknown, path: string): string[] {
  const found = stepsOf(path).reduce<unknown[]>((held, next) => held.flatMap((each) => follow(each, next)), [object]);
  return found.flat().flatMap((value) => (value === undefined || typeof value === 'object' ? [] : String(value)));
}
