import { estimateTokens } from '../tokens.ts';

const OPEN = '<data>\n';
const CLOSE = '\n</data>';
/** Our fence, and the marks with which chat templates end a turn or a tool's result. */
const MARKS = /<(?=[\s/\p{Cf}]{0,20}(?:data\b|tool_|(?:start|end)_of_turn)|[|｜])/giu;
/** No token is taken to be longer, which bounds how much of a huge text is measured. */
const CHARACTERS_A_TOKEN = 8;

export function defuse(text: string): string {
  return text.replace(MARKS, '&lt;');
}

/** Marks text as data. Nothing inside can close the fence. */
export function fence(text: string): string {
  return `${OPEN}${defuse(text)}${CLOSE}`;
}

/** The longest start or end of a text within the tokens, in whole lines where that loses little. */
export function edge(text: string, tokens: number, side: 'head' | 'tail'): string {
  const take = (length: number): string => (side === 'head' ? text.slice(0, length) : text.slice(text.length - length));
  let [low, high] = [0, Math.min(text.length, Math.floor(tokens) * CHARACTERS_A_TOKEN)];
  if (high === text.length && estimateTokens(text) <= tokens) return text;
  while (high - low > Math.max(1, low / 32)) {
    const middle = Math.ceil((low + high) / 2);
    if (estimateTokens(take(middle)) <= tokens) low = middle;
    else high = middle;
  }
  const part = take(low).replace(/^[\udc00-\udfff]|[\ud800-\udbff]$/g, '');
  const lines = side === 'head' ? part.slice(0, part.lastIndexOf('\n') + 1) : part.slice(part.indexOf('\n') + 1);
  return lines.length > part.length * 0.7 ? lines : part;
}

/** Keeps the head and the tail, and the fence if there is one. `hint` says where the rest is. */
export function shorten(text: string, tokens: number, hint = ''): string {
  if (text.length <= tokens * CHARACTERS_A_TOKEN && estimateTokens(text) <= tokens) return text;
  if (text.startsWith(OPEN) && text.endsWith(CLOSE)) {
    return fence(shorten(text.slice(OPEN.length, -CLOSE.length), tokens - estimateTokens(OPEN + CLOSE), hint));
  }
  const mark = `\n[... part left out${hint && `: ${hint}`} ...]\n`;
  const half = Math.max(0, (tokens - estimateTokens(mark)) / 2);
  return `${edge(text, half, 'head').trimEnd()}${mark}${edge(text, half, 'tail')}`;
}
