import { isScalar, visit } from 'yaml';
import { isFields } from '../../domain/json.ts';
import type { KubeObject } from '../../domain/objects.ts';
import type { Redactor } from '../../evidence/redact/redactor.ts';
import type { Splice } from './changes.ts';
import { documentsOf, parseText } from './nodes.ts';

/** Where a secret stands in a text, and what is shown in its place. */
export interface Hidden {
  start: number;
  end: number;
  label: string;
}

const LABEL = /(\[redacted-\d+\])/;
/** Also as a model may have copied one: without its brackets, encoded, or in other letters. */
const PLACEHOLDER = /redacted[-_ ]?\d|(?:[[<]|%5B)(?:redacted|withheld)(?:[\]>]|%5D)|\[cut: |\(not known\)/gi;
const WITHHELD = '[withheld]';

function countPlaceholders(text: string): number {
  const decoded = (text.match(/[A-Za-z\d+/]{14,}/g) ?? []).map((word) =>
    Buffer.from(word, 'base64').toString('latin1'),
  );
  return [text.normalize('NFKC').replace(/\p{Cf}/gu, ''), ...decoded].join('\n').match(PLACEHOLDER)?.length ?? 0;
}

export function holdsPlaceholder(text: string): boolean {
  return countPlaceholders(text) > 0;
}

/** In the text, or in what its escapes stand for. */
export function addsPlaceholder(before: string, after: string): boolean {
  const values = (text: string): string => JSON.stringify(documentsOf(text));
  return (
    countPlaceholders(after) > countPlaceholders(before) ||
    countPlaceholders(values(after)) > countPlaceholders(values(before))
  );
}

/** Matches what redaction left against the text, from each end in turn, and takes the wider reading. */
function align(text: string, redacted: string): Hidden[] {
  if (text === redacted) return [];
  const parts = redacted.split(LABEL);
  const kept = parts.filter((_, at) => at % 2 === 0);
  const labels = parts.filter((_, at) => at % 2 === 1);
  const everything = [{ start: 0, end: text.length, label: WITHHELD }];
  const [head = '', tail = ''] = [kept[0], kept.at(-1)];
  if (labels.length === 0 || !text.startsWith(head) || !text.endsWith(tail)) return everything;
  const [starts, ends] = [[head.length], [text.length - tail.length]];
  for (const piece of kept.slice(1, -1)) {
    const found = text.indexOf(piece, (starts.at(-1) ?? 0) + 1);
    if (found < 0) return everything;
    starts.push(found + piece.length);
  }
  for (const piece of kept.slice(1, -1).reverse())
    ends.unshift(text.lastIndexOf(piece, (ends[0] ?? 0) - piece.length - 1));
  return labels.map((label, at) => ({ start: starts[at] ?? 0, end: ends[at] ?? text.length, label }));
}

/** The strings that are secrets by where they stand, such as the item after `--password`, with their redacted forms. */
function* secretLeaves(value: unknown, redacted: unknown, path: string[]): Iterable<[string[], string, string]> {
  if (Array.isArray(value) || isFields(value)) {
    // The redactor drops a list's nulls, and may rename a map's keys.
    const entries = Object.entries(value).filter(([, item]) => item !== null);
    for (const [at, [key, item]] of entries.entries()) {
      const twin = Array.isArray(redacted) ? redacted[at] : isFields(redacted) ? redacted[key] : undefined;
      yield* secretLeaves(item, twin, [...path, key]);
    }
  } else if (path[0] === 'secretGenerator' && path[2] === 'literals') yield [path, String(value), WITHHELD];
  else if (typeof redacted === 'string' && LABEL.test(redacted) && !redacted.includes('[cut: ')) {
    yield [path, String(value), redacted];
  }
}

function byStructure(text: string, redactor: Redactor): Hidden[] {
  const parsed = parseText(text);
  if ('error' in parsed) return [];
  const offset = Number(text.startsWith('\ufeff'));
  return parsed.documents.flatMap((document, at) => {
    const value = parsed.values[at];
    const redacted = isFields(value) ? redactor.object(value as KubeObject) : redactor.value(value);
    return [...secretLeaves(value, redacted, [])].flatMap(([path, leaf, shown]) => {
      const direct = document.getIn(path, true);
      const nodes = isScalar(direct) ? [direct] : [];
      // Through an alias, the secret is written wherever its anchor is.
      if (nodes.length === 0)
        visit(document, { Scalar: (_, node) => void (String(node.value) === leaf && nodes.push(node)) });
      return nodes.flatMap(({ range }) => {
        const [start, end] = [(range?.[0] ?? 0) + offset, (range?.[1] ?? 0) + offset];
        return align(leaf, shown).flatMap((secret) =>
          within(text, start, end, leaf.slice(secret.start, secret.end), secret.label),
        );
      });
    });
  });
}

/** Each place of each line of a secret in a node. All of the node, if it is written with escapes. */
function within(text: string, start: number, end: number, secret: string, label: string): Hidden[] {
  const source = text.slice(start, end);
  const lines = secret
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean);
  if (!lines.every((line) => source.includes(line))) return [{ start, end, label }];
  return lines.flatMap((line) => {
    const found: Hidden[] = [];
    for (let at = source.indexOf(line); at >= 0; at = source.indexOf(line, at + line.length)) {
      found.push({ start: start + at, end: start + at + line.length, label });
    }
    return found;
  });
}

/** In order and apart. It also teaches the redactor, so a second call may find more. */
export function secretsIn(text: string, redactor: Redactor): Hidden[] {
  const all = [...byStructure(text, redactor), ...align(text, redactor.text(text))].sort((a, b) => a.start - b.start);
  const merged: Hidden[] = [];
  for (const secret of all) {
    const last = merged.at(-1);
    if (last && secret.start < last.end) last.end = Math.max(last.end, secret.end);
    else merged.push({ ...secret });
  }
  return merged;
}

/** The text with the same lines, and labels in place of its secrets. */
export function hide(text: string, secrets: readonly Hidden[]): string {
  return secrets.reduceRight(
    (shown, { start, end, label }) =>
      shown.slice(0, start) + text.slice(start, end).replace(/\S[^\r\n]*/g, label) + shown.slice(end),
    text,
  );
}

/** The line of the first secret of the new text that the splices write, wholly or in part. */
export function lineOfAddedSecret(
  after: string,
  splices: readonly Splice[],
  secrets: readonly Hidden[],
): number | undefined {
  let moved = 0;
  for (const { at, remove, insert } of splices) {
    const [start, end] = [at + moved, at + moved + insert.length];
    const secret = secrets.find((each) => each.start < end && start < each.end);
    if (secret) return after.slice(0, Math.max(start, secret.start)).split('\n').length;
    moved += insert.length - remove;
  }
  return undefined;
}
