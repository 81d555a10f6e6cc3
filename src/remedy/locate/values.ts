import { parseQuantity } from '../../domain/quantity.ts';

/** The API server rewrites quantities: `0.5` becomes `500m`, and `1024Mi` becomes `1Gi`. */
export function sameScalar(a: string, b: string | undefined): boolean {
  if (a === b || b === undefined) return a === b;
  return /[a-z]$/i.test(a) || /[a-z]$/i.test(b) ? parseQuantity(a) > 0 && parseQuantity(a) === parseQuantity(b) : false;
}

function squeezed(text: string): string {
  return text.replace(/\s+/g, ' ').trim();
}

/** Whether a report could show this value so. A report's values are on one line, and may be redacted or cut. */
export function isShownAs(value: string, shown: string): boolean {
  const text = squeezed(value);
  const [first = '', ...rest] = shown.split(/\[redacted(?:-\d+)?\]|…/);
  const last = rest.pop();
  if (last === undefined) return sameScalar(text, squeezed(shown));
  let at = text.startsWith(first) ? first.length : -1;
  for (const piece of rest) at = at < 0 || !text.includes(piece, at) ? -1 : text.indexOf(piece, at) + piece.length;
  return at >= 0 && text.slice(at).endsWith(last);
}

/** Whether a line of `text` that `other` lacks is among those that a report shows, joined, for an edited file. */
export function hasLineIn(text: string, other: string, shown: string): boolean {
  const others = new Set(other.split('\n').map(squeezed));
  return text
    .split('\n')
    .map(squeezed)
    .some(
      (line) => /\w/.test(line) && !others.has(line) && (` ${shown} `.includes(` ${line} `) || isShownAs(line, shown)),
    );
}
