import { count } from '../../domain/text.ts';

const maxProofs = 6;
/** Quotes, and words that are spelt like a name or a number. */
const SPECIFIC = /(?<=")[^"]{4,}(?=")|\b(?:\w*[\d_]\w*|\w*[a-z][A-Z]\w*|[A-Z]{3,}\w*)\b/g;

/** The lines, beside those already `kept`, that hold what the claims say. An env var's value is on the next line. */
function proofsOf(lines: readonly string[], kept: ReadonlySet<number>, claims: readonly string[]): number[] {
  const proofs = new Set<number>();
  for (const term of new Set(claims.flatMap((claim) => claim.match(SPECIFIC) ?? []))) {
    const holders = lines.flatMap((line, at) => (line.includes(term) ? [at] : []));
    const [first] = holders;
    if (first === undefined || holders.some((at) => kept.has(at) || proofs.has(at))) continue;
    proofs.add(first);
    if (/^\s*value:/.test(lines[first + 1] ?? '')) proofs.add(first + 1);
  }
  return [...proofs].slice(0, maxProofs);
}

/** Keeps both ends, since a stack trace names its error first or last, and the lines that `claims` rest on. */
export function shortened(lines: string[], maxLines: number, claims: readonly string[]): string[] {
  if (lines.length <= maxLines + 1) return lines;
  const half = maxLines / 2;
  const ends = new Set([...lines.keys()].filter((at) => at < half || at >= lines.length - half));
  const kept = [...ends, ...proofsOf(lines, ends, claims)].sort((a, b) => a - b);
  return kept.flatMap((at, index) => {
    const skipped = at - (kept[index - 1] ?? -1) - 1;
    return [...(skipped > 0 ? [`… ${count(skipped, 'more line')} …`] : []), lines[at] ?? ''];
  });
}
