/** The fields of a JSON or logfmt line, by lower-case dotted path. */
export type Fields = ReadonlyMap<string, string>;

const JSON_TOKEN = /"((?:[^"\\]|\\.)*)"?(\s*:)?|[{}]|[\w.+-]+/g;
const LOGFMT_PAIR = /(?:^|\s)([\w.@-]+)=(?:"((?:[^"\\]|\\.)*)"?|(\S*))/g;
const ESCAPES: Record<string, string> = { n: '\n', t: '\t', r: '' };
const MAX_DEPTH = 4;

/** Reads what it can, so a line that was shortened still gives its level and message. Empty for plain text. */
export function fieldsOf(text: string): Fields {
  if (isJson(text)) return jsonFields(text);
  const fields = new Map<string, string>();
  if (!text.includes('=')) return fields;
  for (const [, key = '', quoted, bare = ''] of text.matchAll(LOGFMT_PAIR)) {
    if (!fields.has(key.toLowerCase())) fields.set(key.toLowerCase(), quoted === undefined ? bare : unescaped(quoted));
  }
  return fields;
}

/** The whole line is fields, as opposed to prose with a few `key=value` pairs in it. */
export function isStructured(text: string): boolean {
  return isJson(text) || /^[\w.@-]+=/.test(text);
}

export function messageField(fields: Fields): string | undefined {
  return firstField(fields, ['msg', 'message', '@message', 'fields.message', 'event', 'log', '@m', '@mt', 'body']);
}

const ERROR_KEYS = ['err', 'error', 'exception', 'fields.error', 'attr.error', 'cause']
  .flatMap((key) => [`${key}.message`, `${key}.msg`, key])
  .concat('error_message', 'errormessage', 'exc_info', '@x', 'stack_trace', 'err.stack', 'stack');

export function errorField(fields: Fields): string | undefined {
  return firstField(fields, ERROR_KEYS);
}

/** The first of the keys that holds something. */
export function firstField(fields: Fields, keys: readonly string[]): string | undefined {
  if (fields.size === 0) return undefined;
  for (const key of keys) {
    const value = fields.get(key);
    if (value && !/^(?:null|nil|<nil>|none|false|undefined|0|-)$/i.test(value)) return value;
  }
  return undefined;
}

function isJson(text: string): boolean {
  return /^\s*\{\s*"/.test(text);
}

function jsonFields(text: string): Fields {
  const fields = new Map<string, string>();
  const path: string[] = [];
  let key = '';
  for (const [token, quoted, colon] of text.matchAll(JSON_TOKEN)) {
    if (token === '{') path.push(key && `${key}.`);
    else if (token === '}') key = path.pop()?.slice(0, -1) ?? '';
    else if (colon) key = quoted?.toLowerCase() ?? '';
    else if (path.length <= MAX_DEPTH) {
      const name = path.join('') + key;
      if (!fields.has(name)) fields.set(name, quoted === undefined ? token : unescaped(quoted));
    }
  }
  return fields;
}

function unescaped(text: string): string {
  if (!text.includes('\\')) return text;
  return text.replace(/\\(?:u([\da-f]{4})|(.))/gi, (_, code: string | undefined, char: string) =>
    code ? String.fromCharCode(Number.parseInt(code, 16)) : (ESCAPES[char] ?? char),
  );
}
