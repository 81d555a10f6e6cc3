import { assignments } from './assignments.ts';
import { createHintSearch } from './hints.ts';
import { secretManifests } from './manifests.ts';
import { privateKeys } from './pem.ts';
import type { Span } from './spans.ts';
import { urls } from './urls.ts';
import { vendors } from './vendors.ts';

const FINDERS = [assignments, urls, privateKeys, secretManifests, ...vendors];
const hintsIn = createHintSearch(FINDERS.map(({ hints }) => hints));

const ESCAPE = /\\(?:u00[2-7][\da-fA-F]|["'\\/nrt])|%[02-7][\da-fA-F]|&(?:quot|amp|#34|#39);/g;
const NAMED: Record<string, string> = {
  '\\n': '\n',
  '\\r': '\r',
  '\\t': '\t',
  '&quot;': '"',
  '&amp;': '&',
  '&#34;': '"',
  '&#39;': "'",
};
/** Each layer of JSON doubles the backslashes, so real text never has this many. */
const MAX_LAYERS = 12;

/** The one cheap test that most text fails. */
export function mayHoldSecret(text: string): boolean {
  return hintsIn(text) !== 0;
}

/** What the built-in rules find in the text and under each layer of its escaping. Spans may overlap or be empty. */
export function findSecrets(text: string, layer = 0): Span[] {
  const hints = hintsIn(text);
  let spans: Span[] = [];
  FINDERS.forEach(({ find }, index) => {
    if (hints & (1 << index)) spans = spans.concat(find(text));
  });
  if (layer === MAX_LAYERS || text.search(ESCAPE) < 0) return spans;
  const { decoded, origin } = decode(text);
  const inner = findSecrets(decoded, layer + 1);
  return spans.concat(
    inner.map(({ start, end, secret }) => ({ start: origin[start] ?? 0, end: origin[end] ?? 0, secret })),
  );
}

/** Removes one layer of escaping. `origin` maps each position of the result to its position in the text. */
function decode(text: string): { decoded: string; origin: Uint32Array } {
  const origin = new Uint32Array(text.length + 1);
  let [read, written] = [0, 0];
  const decoded = text.replace(ESCAPE, (escaped: string, index: number) => {
    while (read <= index) origin[written++] = read++;
    read = index + escaped.length;
    return (
      NAMED[escaped] ??
      (escaped.length === 2 ? escaped.charAt(1) : String.fromCharCode(Number.parseInt(escaped.slice(-2), 16)))
    );
  });
  while (read <= text.length) origin[written++] = read++;
  return { decoded, origin };
}
