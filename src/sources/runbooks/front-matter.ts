import {
  type Document,
  type ErrorCode,
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  LineCounter,
  parseDocument,
} from 'yaml';
import { type Field, Mistake } from './fields.ts';

const MAX_FIELDS = 2000;
const opening = /^\s*-{3,}[ \t]*(?:ya?ml)?\n/i;
const closing = /^(?:-{3,}|\.{3})[ \t]*$/m;
const startsWithKey = /^(?:[ \t]*(?:#.*)?\n)*[ \t]*["']?[\w-]+["']?[ \t]*:/;
const quoteGlob = 'Put a value that starts with "*" in quotes.';

// The parser's own messages quote the source, which may hold a secret.
const fixes: Partial<Record<ErrorCode, string>> = {
  DUPLICATE_KEY: 'This key is given twice. Keep one.',
  TAB_AS_INDENT: 'Indent with spaces, not tabs.',
  BAD_ALIAS: quoteGlob,
  BAD_DQ_ESCAPE: 'Use single quotes around a value with a backslash.',
};
const usualFix = 'Check the indentation and brackets, and quote values that hold ": " or start with ">", "!" or "{".';

function fieldsOf(document: Document, lineAt: (offset: number) => number): Field {
  let left = MAX_FIELDS;
  function convert(node: unknown, key: string, start: unknown): Field {
    const line = lineAt((isNode(start) && start.range?.[0]) || 0);
    const value = isAlias(node) ? node.resolve(document) : node;
    if (isAlias(node) && !value) throw new Mistake(line, 'YAML reads a leading "*" as an alias.', quoteGlob);
    if (--left < 0) throw new Mistake(line, `The front matter has over ${MAX_FIELDS} values.`, 'Shorten it.');
    if (isSeq(value)) return { key, line, items: value.items.map((item) => convert(item, key, item)) };
    if (!isMap(value)) return { key, line, text: isScalar(value) ? String(value.value ?? '').trim() : '' };
    return { key, line, entries: value.items.map((pair) => convert(pair.value, String(pair.key), pair.key)) };
  }
  return convert(document.contents, '', document.contents);
}

/** Splits a file. A leading `---` that no keys follow is a rule in plain Markdown. Throws a Mistake. */
export function splitFrontMatter(text: string): { entries: Field[]; body: string } {
  const head = opening.exec(text)?.[0];
  if (head === undefined) return { entries: [], body: text };
  const rest = text.slice(head.length);
  const end = closing.exec(rest);
  const before = head.split('\n').length - 1;
  const keys = startsWithKey.test(rest) || rest.trimStart().startsWith('{');
  if (!keys) return { entries: [], body: text };
  if (!end) throw new Mistake(before, 'The front matter never ends.', 'Close it with a line that holds only "---".');
  const lineCounter = new LineCounter();
  const lineAt = (offset: number): number => before + lineCounter.linePos(offset).line;
  // Editors and web pages indent with no-break spaces, which YAML would take as part of a key.
  const yaml = rest.slice(0, end.index).replaceAll('\u00a0', ' ');
  const document = parseDocument(yaml, { schema: 'failsafe', lineCounter, prettyErrors: false, logLevel: 'error' });
  const broken = document.errors[0] ?? document.warnings.find(({ code }) => code === 'TAG_RESOLVE_FAILED');
  if (broken) {
    const line = lineAt(Math.min(broken.pos[0], yaml.trimEnd().length));
    throw new Mistake(line, 'The front matter is not valid YAML.', fixes[broken.code] ?? usualFix);
  }
  const { entries } = fieldsOf(document, lineAt);
  if (!entries) throw new Mistake(before + 1, 'The front matter has no keys.', 'Put a space after each colon.');
  return { entries, body: rest.slice(end.index + end[0].length) };
}
