/** A label's value by lower-case name. */
export type Lookup = (name: string) => string | undefined;

/** Why a check cannot be made. Its message ends a sentence. */
export class Uncheckable extends Error {}

const placeholder =
  /\{\{\s*(?:[$.]?labels\.|[$.])?([a-z_]\w*)\s*\}\}|\$\{(?:labels\.)?([a-z_]\w*)\}|\$(?:labels\.)?([a-z_]\w*)/gi;
const promqlPiece = /#.*|(=~|!~|!=|=)?(\s*)("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`[^`]*`)|[^#"'`=!]+|./gs;

function replace(template: string, value: (name: string, typed: string) => string): string {
  return template.replace(placeholder, (typed, a?: string, b?: string, c?: string) =>
    value((a ?? b ?? c ?? '').toLowerCase(), typed),
  );
}

/** Fills words for people. What names no label stays as it was typed. */
export function fillProse(template: string, lookup: Lookup): string {
  return replace(template, (name, typed) => lookup(name) ?? typed);
}

/** Throws Uncheckable when a label is missing: an empty value would select something else. */
export function fillText(template: string, lookup: Lookup, quote = (value: string) => value): string {
  return replace(template, (name) => {
    const value = lookup(name);
    if (!value) throw new Uncheckable(`there is no "${name}" label`);
    if (value.includes('[redacted')) throw new Uncheckable(`the "${name}" label was redacted`);
    return quote(value);
  });
}

function inString(value: string): string {
  return JSON.stringify(value).slice(1, -1);
}

/** Labels go only into the quoted values of matchers, escaped for the quotes and, after `=~`, as a pattern. */
export function fillQuery(template: string, lookup: Lookup): string {
  return template.replace(promqlPiece, (piece, op?: string, space?: string, quoted?: string) => {
    if (piece.startsWith('#') || piece.search(placeholder) < 0) return piece;
    if (!op || !quoted) throw new Uncheckable('a label may stand only in the quoted value of a matcher');
    const source = quoted.startsWith('`') ? JSON.stringify(quoted.slice(1, -1)) : quoted;
    const filled = fillText(source, lookup, (value) => {
      const text = inString(op.endsWith('~') ? value.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&') : value);
      return source.startsWith("'") ? text.replace(/\\.|'/g, (c) => ({ '\\"': '"', "'": "\\'" })[c] ?? c) : text;
    });
    return `${op}${space}${filled}`;
  });
}
