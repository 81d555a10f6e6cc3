import { type ArgumentRule, anchored } from './config.ts';

export function isMapping(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** What a rule asks for, as the end of "must be ...". */
export function demandOf({ oneOf, pattern, max, forbidden }: ArgumentRule): string {
  if (forbidden) return 'left out';
  const demands = [
    oneOf && `one of ${JSON.stringify(oneOf)}`,
    pattern !== undefined && `text that matches ^(?:${pattern})$`,
    max !== undefined && `a number from 1 to ${max}`,
  ];
  return demands.filter(Boolean).join(' and ');
}

function satisfies(value: unknown, { oneOf, pattern, max, forbidden }: ArgumentRule): boolean {
  if (forbidden) return value === undefined;
  if (oneOf && !oneOf.some((allowed) => allowed === value)) return false;
  if (pattern !== undefined && !(typeof value === 'string' && anchored(pattern).test(value))) return false;
  // To many servers 0 and -1 mean "no limit".
  return max === undefined || (typeof value === 'number' && value >= 1 && value <= max);
}

/** Servers written in Go match keys in any letter case, and others read `a.b` as a path. */
function aliases(key: string, path: readonly string[]): boolean {
  const fold = (text: string): string => text.toLowerCase().toUpperCase().replace(/[_-]/g, '');
  return key !== path[0] && path.some((_, at) => fold(key) === fold(path.slice(0, at + 1).join('.')));
}

/** A list stands for each of its items, and an empty one for a value that was left out. */
function holds(value: unknown, path: readonly string[], rule: ArgumentRule): boolean {
  const [key, ...rest] = path;
  if (key === undefined && rule.forbidden) return value === undefined;
  if (Array.isArray(value)) {
    return value.length ? value.every((item) => holds(item, path, rule)) : satisfies(undefined, rule);
  }
  if (key === undefined || value === undefined) return satisfies(value, rule);
  // Text in place of a mapping could be JSON that the server unpacks.
  if (!isMapping(value)) return value === null && satisfies(undefined, rule);
  if (Object.keys(value).some((other) => aliases(other, path))) return false;
  return holds(Object.hasOwn(value, key) ? value[key] : undefined, rest, rule);
}

/** Why the arguments break a rule. A ruled argument must be given: the server's default may be "everything". */
export function breachOf(input: Record<string, unknown>, rules: Record<string, ArgumentRule>): string | undefined {
  const broken = Object.entries(rules).find(([path, rule]) => !holds(input, path.split('.'), rule));
  if (!broken) return undefined;
  const [path, rule] = broken;
  return `The argument ${path} must be ${rule.forbidden ? '' : 'given, under that very name, as '}${demandOf(rule)}.`;
}
