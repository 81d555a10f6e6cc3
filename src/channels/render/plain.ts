// biome-ignore-start lint/suspicious/noControlCharactersInRegex: these are what the patterns remove
const terminalEscapes = /(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]|\x1b[\]PX^_][^\x07\x1b\n]*(?:\x07|\x1b\\)|\x1b[ -/]*[0-~]/g;
// biome-ignore-end lint/suspicious/noControlCharactersInRegex: see above

/** Controls other than tab and newline, direction overrides, and characters that take no space. */
const invisible = /(?![\t\n])[\p{Cc}\p{Bidi_Control}\u200b\u2028\u2029\u2060-\u2064\ufeff\u{e0000}-\u{e007f}]/gu;

/** Text that can neither drive a terminal nor reorder what is around it. Keeps newlines and tabs. */
export function plain(text: string): string {
  return text
    .replace(/\r\n?|[\u2028\u2029]/g, '\n')
    .replace(terminalEscapes, '')
    .replace(invisible, '');
}

/** Plain text that cannot start a line of its own, and so cannot pose as part of the report. */
export function plainLine(text: string): string {
  return plain(text)
    .replace(/[\n\t]/g, ' ')
    .trim();
}

/** JSON with each invisible character as an escape: the same value, and safe to print. */
export function visibleJson(value: unknown, indent?: number): string {
  const asEscape = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return JSON.stringify(value, null, indent).replace(invisible, (found) => found.split('').map(asEscape).join(''));
}

/** With each unseen character as an escape: one that hides or reorders makes a person approve what they did not read. */
export function spelledOut(text: string): string {
  const unseen = /(?![\n\t])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu;
  return text.replace(unseen, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`);
}
