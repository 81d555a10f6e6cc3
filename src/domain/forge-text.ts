import { block, code, literal } from './markdown.ts';

/** Shows as nothing, and ends whatever a forge was about to recognise. */
const BREAK = '\u200b';

/** An issue, merge request, label, milestone, snippet or epic; or a quick action. */
const reference = /[#!~%$&]["\w]|\bGH-\d|^\/[a-z]/i;
const closing = /\b(clos|fix|resolv|implement|reopen)[a-z]*(?=:? +(issues? +)?(\S{0,200}[#!]\d|https?:|[a-z]+-\d))/gi;

function visible(text: string): string {
  return text.replace(/\r\n?|[\u2028\u2029]/g, '\n').replace(/(?![\n\t])[\p{Cc}\p{Bidi_Control}]/gu, '');
}

/** GitLab looks for `Fixes #1` even in code. */
function withoutClosing(text: string): string {
  return text.replace(closing, `$&${BREAK}`);
}

/** GitLab runs a line such as `/merge` with the rights of whoever wrote it. */
export function withoutQuickActions(markdown: string): string {
  return markdown.replace(/^([ \t]*)(?=\/[a-z])/gim, `$1${BREAK}`);
}

function inertLine(line: string): string {
  const words = line.trim().split(/[ \t]+/);
  const shown = words.map((word, at) => {
    if (reference.test(at === 0 ? word : word.replace(/^\//, ''))) return code(word);
    // What could begin a list or a heading means nothing later in the line.
    return at === 0 ? literal(word) : literal(`x ${word}`).slice(2);
  });
  return withoutClosing(shown.join(' '));
}

/** Markdown that shows the text and does nothing: no mention, link, HTML, reference or quick action. Lines stay lines. */
export function inert(text: string): string {
  return visible(text).split('\n').map(inertLine).join('\n');
}

/** A code block that the text cannot leave. It must begin a line. */
export function fenced(text: string, language = ''): string {
  const body = withoutQuickActions(withoutClosing(visible(text))).replace(/\n$/, '');
  return block(language.replace(/[^\w-]/g, ''), [body]);
}

/** The same as `inert` where Markdown is not read: in a title or a commit message. */
export function inertPlain(text: string): string {
  return withoutClosing(visible(text)).replace(
    /(?<!\w)@(?=\w)|[#!](?=\d)|\bGH-(?=\d)|:(?=\/\/)|\bwww(?=\.)|\[(?=skip|no ci|ci skip|actions skip)/gi,
    `$&${BREAK}`,
  );
}
