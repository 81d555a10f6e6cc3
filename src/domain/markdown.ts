/** More backticks than any run in the text. */
function fenceFor(text: string, least: number): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  return '`'.repeat(Math.max(least, longest + 1));
}

export function code(text: string): string {
  const fence = fenceFor(text, 1);
  return fence.length > 1 ? `${fence} ${text} ${fence}` : `${fence}${text}${fence}`;
}

export function block(language: string, lines: readonly string[]): string {
  const body = lines.join('\n');
  const fence = fenceFor(body, 3);
  return `${fence}${language}\n${body}\n${fence}`;
}

const entities: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;' };

/** Viewers turn a URL into a link and an @name into a page, escaped or not; only a code span stops that. */
function escapeWord(word: string): string {
  if (/:\/\/|www\.|@/i.test(word)) return code(word);
  return word
    .replace(/[\\`*[\]|~#$]|(?<![a-z\d])_|_(?![a-z\d])/gi, '\\$&')
    .replace(/[&<>]/g, (sign) => entities[sign] ?? sign);
}

/** One plain line, as Markdown that shows exactly that line. */
export function literal(text: string): string {
  const escaped = text.split(' ').map(escapeWord).join(' ');
  return escaped.replace(/^[-+=]/, '\\$&').replace(/^(\d+)([.)])/, '$1\\$2');
}
