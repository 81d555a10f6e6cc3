import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { z } from 'zod';
import { didYouMean } from '../../domain/near.ts';

/** A mapping whose unknown keys are errors, with a suggestion. */
export function mapping<Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape, z.core.$strict> {
  const known = Object.keys(shape);
  return z.strictObject(shape, {
    error(issue) {
      if (issue.code !== 'unrecognized_keys') return undefined;
      const [key = ''] = issue.keys;
      // `{token:abc}` and `{token: a,bc}` turn part of a secret into a key with no value.
      const hasValue = issue.input?.[key] !== undefined;
      const suggestion = didYouMean(key, known);
      const shown = /^[\w-]{1,40}$/.test(key) && (hasValue || suggestion) ? ` "${key}"` : '';
      return `has an unknown key${shown}. ${suggestion ?? `Its keys are: ${known.join(', ')}.`}`;
    },
  });
}

/** Fails a transform. The message follows the key's name, and never holds the value. */
export function reject(context: z.core.ParsePayload, message: string): never {
  context.issues.push({ code: 'custom', message, input: undefined });
  return z.NEVER;
}

export function uniqueNames(items: readonly { name: string }[], context: z.RefinementCtx): void {
  const index = items.findIndex((item, at) => items.findIndex(({ name }) => name === item.name) < at);
  if (index >= 0) context.addIssue({ code: 'custom', path: [index, 'name'], message: 'is already used above.' });
}

export const text = z.string().min(1);

/** Prepares one of a fixed set of words, which may be typed in any letter case. */
export function lowerCase(value: unknown): unknown {
  return typeof value === 'string' ? value.toLowerCase() : value;
}

export function resolvePath(dir: string, path: string): string {
  return path.startsWith('~/') ? resolve(homedir(), path.slice(2)) : resolve(dir, path);
}

export function filePath(dir: string): z.ZodType<string, string> {
  return text.transform((path) => resolvePath(dir, path));
}

export const httpUrl = text.transform((value, context) => {
  const url = URL.canParse(value) ? new URL(value) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) return reject(context, 'must be a URL that starts with http(s)://.');
  return value.trim();
});

const unitMs: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
const durationPart = /(\d+(?:\.\d+)?) ?(ms|s|m|h|d)/g;
const durationForm = 'must be a duration with a unit, such as 500ms, 10s or 1m30s.';

/** `10s` or `1m30s`, as milliseconds. */
export const duration = z.string({ error: durationForm }).transform((value, context) => {
  const typed = value.trim().toLowerCase();
  if (typed === '' || typed.replace(durationPart, '') !== '') return reject(context, durationForm);
  const parts = [...typed.matchAll(durationPart)].map(([, amount, unit = '']) => Number(amount) * (unitMs[unit] ?? 0));
  return Math.round(parts.reduce((sum, part) => sum + part));
});

export const positiveDuration = duration.refine((ms) => ms > 0, 'must be longer than 0s.');

export const timeLimit = duration.refine((ms) => ms > 0 && ms <= 3_600_000, 'must be between 1ms and 1h.');
