import { estimateTokens } from '../tokens.ts';

const OPEN = '<data>\n';
const CLOSE = '\n</data>';
/** Our fence, and the marks with which chat templates end a turn or a tool's result. */
const MARKS = /<(?=[\s/\p{Cf}]{0,20}(?:data\b|tool_|(?:start|end)_of_turn)|[|｜])/giu;
/** No token is taken to be longer, which bounds how much of a huge text is measured. */
const CHARACTERS_A_TOKEN = 8;
const LEAST_STRIDE = 16;

export function defuse(text: string): string {
  return text.replace(MARKS, '&lt;');
}

/** Marks text as data. Nothing inside can close the fence. */
export function fence(text: string): string {
  return `${OPEN}${defuse(text)}${CLOSE}`;
}

/** About the longest start or end of a text within the tokens, in whole lines where that loses little. */
export function edge(text: string, tokens: number, side: 'head' | 'tail'): string {
  const span = (from: number, to: number): string =>
    side === 'head' ? text.slice(from, to) : text.slice(text.length - to, text.length - from);
  const most = Math.min(text.length, Math.floor(tokens) * CHARACTERS_A_TOKEN);
  let length = 0;
  for (let left = tokens; length < most; ) {
    const end = Math.min(most, length + Math.max(LEAST_STRIDE, Math.floor(left / 3)));
    left -= estimateTokens(span(length, end));
    if (left < 0) break;
    length = end;
  }
  if (length === text.length) return text;
  const part = span(0, length).replace(/^[\udc00-\udfff]|[\ud800-\udbff]$/g, '');
  const lines = side === 'head' ? part.slice(0, part.lastIndexOf('\n') + 1) : part.slice(part.indexOf('\n') + 1);
  return lines.length > part.length * 0.7 ? lines : part;
}

/** Keeps the head and the tail, and the fence if there is one. `hint` says where the rest is. */
export function shorten(text: string, tokens: number, hint = ''): string {
  if (text.length <= tokens * CHARACTERS_A_TOKEN && estimateTokens(text) <= tokens) return text;
  if (!text.startsWith(OPEN) || !text.endsWith(CLOSE)) return headAndTail(text, tokens, hint);
  return fence(headAndTail(text.slice(OPEN.length, -CLOSE.length), tokens - estimateTokens(OPEN + CLOSE), hint));
}

function headAndTail(text: string, tokens: number, hint: string): string {
  const mark = `\n[... part left out${hint && `: ${hint}`} ...]\n`;
  const half = Math.max(0, (tokens - estimateTokens(mark)) / 2);
  return `${edge(text, half, 'head').trimEnd()}${mark}${edge(text, half, 'tail')}`;
}
