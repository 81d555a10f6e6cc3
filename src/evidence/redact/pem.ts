import { type Finder, matchAt, runStart, type Span, spanOf } from './spans.ts';

const BEGIN = /-----BEGIN [A-Z\d ]{0,30}PRIVATE KEY(?: BLOCK)?-----/g;
const UNTERMINATED =
  /(?:(?:\s|\\{1,16}[nr]){0,80}(?:(?:Proc-Type|DEK-Info): [\w,-]{1,80}|[A-Za-z\d+/]{16,}=*)){1,400}/y;
/** "PRIVATE KEY" in base64, at each of its three alignments. */
const ENCODED = /UFJJVkFURSBLRV|BSSVZBVEUgS0VZ|QUklWQVRFIEtFW/g;
const ENCODED_REST = /[A-Za-z\d+/]*(?:\r?\n[ \t]{0,80}[A-Za-z\d+/]{2,}(?==|\r?\n|$)){0,400}=*/y;
const MAX_LINES = 400;

/** Private keys. The BEGIN and END lines stay, so that a reader knows what was there. */
export const privateKeys: Finder = {
  hints: ['private', ...ENCODED.source.split('|')],
  find: (text) => [...blocks(text), ...encodedBlocks(text)],
};

function blocks(text: string): Span[] {
  return Array.from(text.matchAll(BEGIN)).flatMap(({ 0: begin, index }) => {
    const from = index + begin.length;
    const next = text.indexOf('-----', from);
    const isClosed = next >= 0 && text.startsWith('-----END', next);
    const body = isClosed ? text.slice(from, next) : (matchAt(UNTERMINATED, text, from) ?? '');
    const start = from + (/^(?:\s|\\{1,16}[nr]){0,80}/.exec(body)?.[0].length ?? 0);
    const margin = /(?:\s|\\{1,16}[nr])*$/.exec(body.slice(-40))?.[0].length ?? 0;
    const end = from + body.length - margin;
    return end > start ? [spanOf(text, start, end)] : [];
  });
}

function encodedBlocks(text: string): Span[] {
  const spans: Span[] = [];
  let end = 0;
  for (const { index } of text.matchAll(ENCODED)) {
    if (index < end) continue;
    const start = runStart(text, index, /[A-Za-z\d+/]/, end);
    end = index + (matchAt(ENCODED_REST, text, index)?.length ?? 0);
    spans.push(spanOf(text, start, end));
  }
  return spans;
}

/**
 * Follows a private key printed over several log lines, and returns the part of each line that belongs to it.
 * The first line that cannot be part of a key ends it, so a key without its END line hides nothing else.
 */
export function followPrivateKeys(): (line: string) => Span[] {
  let left = 0;
  let column = -1;
  return (line) => {
    const begin = line.includes('-----BEGIN ') ? line.search(BEGIN) : -1;
    if (begin >= 0) [left, column] = [line.includes('-----END', begin) ? 0 : MAX_LINES, -1];
    if (begin >= 0 || left === 0) return [];
    left--;
    if (/^\s*$|(?:Proc-Type|DEK-Info|Version|Comment): /.test(line)) return [];
    const footer = line.indexOf('-----END');
    const head = footer < 0 ? line : line.slice(0, footer);
    const long = /(?<![A-Za-z\d+/])[A-Za-z\d+/]{40,}=*/.exec(head);
    if (long && footer < 0) {
      column = long.index;
      return [spanOf(line, column, column + long[0].length)];
    }
    const start = long?.index ?? (column < 0 ? Math.max(0, head.search(/\S/)) : column);
    const rest = matchAt(/[A-Za-z\d+/=]+(?=(?:\\n)?["',}\s]{0,9}$|(?:\\n)?",)/y, head, start) ?? '';
    const isBody = rest !== '' && (rest.length >= 16 || (column >= 0 && rest.length % 4 === 0));
    if (footer >= 0 || !isBody || rest.length < 16) left = 0;
    return isBody ? [spanOf(line, start, start + rest.length)] : [];
  };
}
