import { parseDocument } from 'yaml';
import { isFields } from '../../domain/json.ts';
import { noise, type Parsed } from './segments.ts';

const noiseLines = new RegExp(`${noise.source}.*`, 'gm');

/** The parser's own messages can quote the file, so only its codes are used. */
const faults: Record<string, string> = {
  BAD_INDENT: 'the indentation is wrong',
  TAB_AS_INDENT: 'a tab is used to indent',
  DUPLICATE_KEY: 'a key is repeated',
  MISSING_CHAR: 'a quote, colon or bracket is missing',
  BAD_DQ_ESCAPE: 'an escape in a quoted string is wrong',
  BLOCK_AS_IMPLICIT_KEY: 'the indentation is wrong, or a value needs quotes',
};

/** Parses one YAML document. */
export function parseYaml(document: string): Parsed {
  // Blanked in place, so that offsets still hold.
  const text = document.replace(noiseLines, (line) => ' '.repeat(line.length));
  return parseItemByItem(text) ?? parse(text);
}

/**
 * The parser holds about a hundred bytes for each byte of a document, so a kubectl list is parsed one item at a time.
 * Gives up on anything else, such as an alias to another item.
 */
function parseItemByItem(text: string): Parsed | undefined {
  const start = text.search(/(?<=^items:\n)- /m);
  if (start < 0) return undefined;
  const length = text.slice(start).search(/\n[^\s#-]/);
  const end = length < 0 ? text.length : start + length + 1;
  const list = parse(text.slice(0, start) + text.slice(end));
  if ('fault' in list || !isFields(list.value)) return undefined;
  const items: unknown[] = [];
  let offset = start;
  for (const part of text.slice(start, end).split(/(?<=\n)(?=- )/)) {
    const item = parse(part);
    if ('fault' in item) return item.fault === aliasFault ? undefined : { ...item, offset: offset + item.offset };
    items.push(...[item.value].flat());
    offset += part.length;
  }
  return { value: { ...list.value, items } };
}

const aliasFault = 'an alias has no anchor, refers to itself, or expands too far';

function parse(text: string): Parsed {
  const document = parseDocument(text, {
    merge: true,
    prettyErrors: false,
    logLevel: 'error',
    resolveKnownTags: false,
  });
  const [error] = document.errors;
  if (error) return { fault: faults[error.code] ?? 'unexpected text', offset: error.pos[0] };
  try {
    const value: unknown = document.toJS();
    // An alias inside its own anchor makes a cycle, which the round trip refuses.
    return { value: text.includes('&') ? JSON.parse(JSON.stringify(value)) : value };
  } catch {
    return { fault: aliasFault, offset: 0 };
  }
}
