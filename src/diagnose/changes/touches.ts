import type { FieldChange } from '../../domain/report.ts';
import type { Touches } from '../fault.ts';

const MAX_FIELDS = 6;

/** Path patterns with their weights. The highest that matches counts. */
export type Weights = readonly (readonly [RegExp, number])[];

export function touching(...weights: Weights): Touches {
  return ({ path }) => Math.max(0, ...weights.map(([pattern, weight]) => (pattern.test(path) ? weight : 0)));
}

/** The same, but other containers' fields do not count, and adding this container does. */
export function touchingContainer(container: string, ...weights: Weights): Touches {
  const weigh = touching(...weights);
  return (field) => {
    const [, name, rest] = /[cC]ontainers\[([^\]]+)\](.*)/.exec(field.path) ?? [];
    if (name === undefined) return weigh(field);
    if (name !== container) return 0;
    return rest === '' ? 2 : weigh(field);
  };
}

/** Whether the text holds the word, and not merely as part of a longer one. */
export function mentions(text: string, word: string | null | undefined): boolean {
  if (!word || word.length < 2) return false;
  return new RegExp(`(?<![\\w-])${word.replace(/[^\w\s]/g, '\\$&')}(?![\\w-])`, 'i').test(text);
}

/** A field that could be the cause surely is when the error names it or its new value. */
export function namedIn(text: string, touches: Touches): Touches {
  return (field) => {
    const weight = touches(field);
    const name = /(?:env|volumeMounts)\[([^\]]+)\]/.exec(field.path)?.[1];
    const host = /\/\/(?:[^@/\s]*@)?([^/\s]+)/.exec(field.to ?? '')?.[1];
    const value = /^(true|false|\d{1,2}|debug|info|warn|error)$/i.test(field.to ?? '') ? undefined : field.to;
    return weight > 0 && [name, value, host].some((word) => mentions(text, word)) ? Math.max(weight, 3) : weight;
  };
}

/** Settings that only label a program or change how much it says. */
const cosmetic =
  /env\[[^\]]*(LOG_?(LEVEL|FORMAT|COLOU?R)|VERBOS|COLOU?R|BANNER|RELEASE|BUILD|GIT_|COMMIT|OTEL_|TRAC(E|ING)|TEAM|OWNER)/i;

function weigh(field: FieldChange, touches: Touches): number {
  const weight = touches(field);
  return weight === 1 && cosmetic.test(field.path) ? 0 : weight;
}

/** The fields that touch the fault, the likeliest first. Beside one that surely does, those that merely could are dropped. */
export function rankFields<T extends FieldChange>(
  changed: readonly T[],
  touches: Touches,
): { fields: T[]; weight: number } {
  const weighed = changed
    .map((field) => ({ field, weight: weigh(field, touches) }))
    .sort((a, b) => b.weight - a.weight);
  const weight = weighed[0]?.weight ?? 0;
  const kept = weighed.filter((entry) => entry.weight > (weight >= 2 ? 1 : 0));
  return { fields: kept.slice(0, MAX_FIELDS).map(({ field }) => field), weight };
}

export function describeField({ path, from, to }: FieldChange): string {
  return `${path}: ${from ?? '(not set)'} -> ${to ?? '(removed)'}`;
}

/** A path without the part that a reader can guess: `env[DB_URL].value`. */
export function shortPath(path: string): string {
  return path.replace(/^.*(ontainers\[[^\]]+\]|template\.spec|^spec)\./, '');
}
