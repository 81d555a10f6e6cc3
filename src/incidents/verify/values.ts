import { inline } from '../../domain/field-paths.ts';
import { parseQuantity } from '../../domain/quantity.ts';
import type { FieldChange } from '../../domain/report.ts';
import { isRedacted } from '../../evidence/redact/placeholders.ts';

const quantityPath = /(^|\.)(limits|requests|hard|capacity|default|defaultRequest|max|min)\.|sizeLimit$/;

/** The API server rewrites a quantity: 1024Mi as 1Gi, and 0.5 as 500m. */
export function sameValue(path: string, a: string | null, b: string | null): boolean {
  if (a === b) return true;
  if (a === null || b === null || !quantityPath.test(path)) return false;
  return Math.abs(parseQuantity(a) - parseQuantity(b)) < parseQuantity(a) * 1e-9;
}

/** Without a word that a cut has broken. */
function wordsOf(text: string | null): string[] {
  const whole = (text ?? '').replace(/^…\S*|\S*…$|\[redacted-\d+\]/g, ' ');
  return whole.match(/[^\s"',:=[\]{}]+/g) ?? [];
}

function timesIn(words: readonly string[], word: string): number {
  return words.filter((each) => each === word).length;
}

/** Of a file, a long line or a structure, a field shows only a part, and the API server adds defaults. */
function holdsPart({ from, to }: FieldChange, live: string): boolean | undefined {
  const [old, wanted, present] = [wordsOf(from), wordsOf(to), new Set(wordsOf(live))];
  if (!wanted.every((word) => present.has(word))) return false;
  const flat = live.replace(/\s+/g, ' ');
  const [stillThere, there] = [from, to].map((part) => part && ` ${flat} `.includes(` ${part} `));
  if (stillThere && !there) return false;
  if (there && !stillThere) return true;
  const removed = old.filter((word) => !wanted.includes(word));
  if (removed.length > 0) return !removed.every((word) => present.has(word));
  return wanted.some((word) => timesIn(wanted, word) > timesIn(old, word)) || undefined;
}

/** Whether the live value is the field's new one. Undefined when redaction hides the difference. */
export function holds(field: FieldChange, value: unknown): boolean | undefined {
  const { path, from, to } = field;
  // The API server drops what is empty, and gives a removed field its default.
  if (value === undefined) return to === null || ['', '""', 'false', '0', '[]', '{}'].includes(to);
  const live = inline(value);
  if (to === null) return typeof value === 'object' ? false : !isRedacted(live) && !sameValue(path, from, live);
  const isPart = typeof value === 'object' || live.includes('\n') || /^…|…$/.test(to);
  if (isPart) return live === to && !isRedacted(to) ? true : holdsPart(field, live);
  return isRedacted(to) || isRedacted(live)
    ? undefined
    : sameValue(path, to, live.replace(/\s+/g, ' ').trim()) || live === to;
}
