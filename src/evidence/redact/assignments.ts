import {
  holdsSecret,
  looksRandom,
  NAME_HINT,
  NAME_HINTS,
  namesSecret,
  type Secrecy,
  schemeLength,
  secrecyOf,
} from './names.ts';
import { type Finder, matchAt, runStart, type Span, spanOf } from './spans.ts';

/** A secret name in a text. `indent` is its column when only spaces or a list dash come before it. */
interface Name {
  text: string;
  secrecy: Secrecy;
  before: string;
  indent: number | undefined;
  end: number;
}

const NAME_TAIL = new RegExp(`(?:${NAME_HINT.source})[\\w.-]*`, 'gi');
const PAIR = /["']?[\s,]{1,80}["']?value["']?[ \t]{0,8}(?:=>|[:=])[ \t]{0,8}|(?:<\/\w{1,9}>|["']>)\s{0,80}<value>/iy;
const ASSIGN = /["']?\]?[ \t]{0,40}(?:=>|:=|=(?!==? )|:(?!:))[ \t]{0,40}/y;
const FLAG_GAP = /["'],\s{0,80}(?=["'])|["']? ["']?(?=["'])|["']?\r?\n[ \t]{0,80}- |[ \t]{1,8}(?:\\\r?\n[ \t]{0,80})?/y;
const TAG_END = /(?: [^<>\n]{0,200})?>\s{0,80}(?:<!\[CDATA\[)?|["']>/y;
const QUOTED = /"""[\s\S]{0,8192}?"""|'''[\s\S]{0,8192}?'''|"(?:[^"\\\n]|\\.)*"?|'(?:[^'\\\n]|\\.|'')*'?|`[^`\n]*`?/y;
const REFERENCE = /(?:\$\([^()\n]{1,200}\)|\$\{[^{}\n]{1,200}\}|\$?\{\{[^\n]{0,200}?\}\}|<[\w' .-]{1,200}>)(?!\w)/y;
/** A quote ends a bare value unless a letter follows it; an escaped quote or line break always does. */
const WORD = /(?:[^\s"'\\]|["'](?=\w)|\\(?![\\"'nr]|u00))+/y;
const LINE = /(?:[^\r\n"\\]|"(?=[^\s,}\]"])|\\(?![\\"'nr]))+/y;
/** What shows that more than one value is on a line: another assignment, or a command's flag. */
const MORE_FIELDS = /[\s;&][\w.-]{1,40}=|\s-/;
const TAG_OR_PORT = /(?:v?\d{1,5}(?:\.\d{1,5}){0,3}(?:-\w{1,20})?|latest)(?![\w.])/y;
const CODE = /[A-Za-z_][A-Za-z_.]{1,80}[([]["'a-z)\\]/y;
const COOKIE = /[\w.-]{1,80}=/y;
const WINDOW = 256;
const NEXT_FIELD = /[&;,](?=[\w.-]{1,40}(?: \w{1,20})?[=:])|<\//;
const PROSE =
  /^(?:not?|is|was|has|must|should|cannot|can't|could|does|unable|failed|failure|error|invalid|expired|missing|required|empty|unset|unknown|unexpected|unauthorized|forbidden|denied|incorrect|wrong|bad|malformed|mismatch|revoked|parameter|unbound|timeout|timed|dial|open|context|permission|connection|too|field|found|ok|set|EOF)[.,:;!]?$/i;

/** Values given to secret names: in config files, flags, headers, query strings, JSON and printed maps. */
export const assignments: Finder = {
  hints: NAME_HINTS,
  find(text) {
    const spans: Span[] = [];
    NAME_TAIL.lastIndex = 0;
    for (let found = NAME_TAIL.exec(text); found; found = NAME_TAIL.exec(text)) {
      const name = nameAt(text, found.index, NAME_TAIL.lastIndex);
      for (const span of name ? valuesOf(text, name) : []) {
        spans.push(span);
        NAME_TAIL.lastIndex = Math.max(NAME_TAIL.lastIndex, span.end);
      }
    }
    return spans;
  },
};

/** Whether the next line of a log can hold the value of a name that ends this one. */
export function awaitsValue(line: string): boolean {
  const name = /(?<![\w.-])([\w.-]+)["']?(?:,|[ \t]?:[ \t]?(?:[|>][+\d-]{0,2}|\[)?)?\s?$/.exec(line)?.[1];
  return name !== undefined && secrecyOf(name) !== undefined;
}

function nameAt(text: string, hint: number, end: number): Name | undefined {
  const start = runStart(text, hint, /[\w.-]/, hint - 100);
  const name = text.slice(start, end);
  const secrecy = secrecyOf(name);
  if (!secrecy) return undefined;
  const before = text.slice(Math.max(0, start - 20), start);
  if (/(?:checksum|hash)\/$|secretsmanager:.*:$/.test(before)) return undefined;
  const margin = runStart(text, start, /[ \t\uFEFF-]/, start - 100);
  const indent = margin === 0 || text[margin - 1] === '\n' ? start - margin : undefined;
  return { text: name, secrecy, before, indent, end };
}

function valuesOf(text: string, name: Name): Span[] {
  const pair = matchAt(PAIR, text, name.end);
  if (pair) {
    const at = name.end + pair.length;
    if (pair.endsWith('>') && pair.includes('<')) return kept(name, elementText(text, at));
    const indent = /\n( *)value/.exec(pair)?.[1]?.length;
    return assigned(text, { ...name, indent }, at, indent === undefined ? '=' : ': ');
  }
  const sign = matchAt(ASSIGN, text, name.end);
  if (sign) return assigned(text, name, name.end + sign.length, sign);
  const tagEnd = /<(?:\w+:)?$|(?:key|name)=["']$/.test(name.before) && matchAt(TAG_END, text, name.end);
  if (tagEnd) return kept(name, elementText(text, name.end + tagEnd.length));
  return spaced(text, name);
}

function assigned(text: string, name: Name, at: number, sign: string): Span[] {
  const isColon = sign.trimEnd().endsWith(':');
  const isQuotedName = /^["']/.test(sign);
  const lead = matchAt(
    isQuotedName ? /\s{0,80}(?:\[\s{0,80})?[bu]?(?=["'])/y : /(?:\[|(?:\[\]string\{)|[bu])?(?=["'`])/y,
    text,
    at,
  );
  if (lead !== undefined) {
    // `secret "db": "reason"` quotes a name in prose.
    if (isQuotedName && /(?:secret|volume|key) "$/i.test(name.before)) return [];
    return quotedValues(text, name, at + lead.length, lead.includes('['));
  }
  if (name.indent !== undefined && isColon) {
    const below = indentedValue(text, at, name.indent);
    if (below) return kept(name, below);
  }
  // `password= user=app` has an empty value, and `/etc/token: denied` names a file.
  if (/^= +$/.test(sign) && (name.indent === undefined || matchAt(/\w{1,40}=\w/y, text, at))) return [];
  if (isColon && /\/[\w.-]*\/$|^\/$|:\/\/$| \/$/.test(name.before)) return [];
  if (
    matchAt(REFERENCE, text, at) ||
    matchAt(/\{(?!\w+\}\w)|map\[|&\w*\{|\[[\]{\s]|[,;&)}](?:\s|$|\w+[=:])/y, text, at)
  )
    return [];
  if (sign === ':' && name.secrecy !== 'password' && matchAt(TAG_OR_PORT, text, at)) return [];
  // A traceback quotes source lines.
  if (sign === ' = ' && matchAt(CODE, text, at)) return [];
  if (name.before.endsWith('${') && matchAt(/[?+]|-?\}/y, text, at)) return [];
  const value = bareValue(text, name, name.before.endsWith('${') && text[at] === '-' ? at + 1 : at, sign);
  if (!value || (isColon && isProse(text, name, value, sign))) return [];
  return keptWhole(text, name, value);
}

function quotedValues(text: string, name: Name, from: number, isList: boolean): Span[] {
  const spans: Span[] = [];
  for (let at = from; ; ) {
    const quoted = matchAt(QUOTED, text, at) ?? '';
    const width = quoted.length >= 6 && /^(?:"""|''')/.test(quoted) ? 3 : 1;
    const isClosed = quoted.length > 1 && quoted.at(-1) === quoted[0];
    const value = spanOf(text, at + width, at + quoted.length - (isClosed ? width : 0));
    // In `msg="bad token:" id="7"` the quote closes the text around the name.
    if (width === 1 && /^(?: +[\w.]+=$|[,}\]]+[\s{[]*$|\s*$)/.test(value.secret)) return spans;
    spans.push(...kept(name, value));
    const comma = isList && matchAt(/,\s{0,80}(?=["'])/y, text, at + quoted.length);
    if (!comma) return spans;
    at += quoted.length + comma.length;
  }
}

function bareValue(text: string, name: Name, from: number, sign: string): Span | undefined {
  const isListed = text[from] === '[' && !text.startsWith('[redacted-', from);
  const at = isListed ? from + 1 : from;
  const scheme = schemeLength(text.slice(at, at + 40));
  if (matchAt(REFERENCE, text, at + scheme)) return undefined;
  const startsLine = name.indent !== undefined && !name.text.startsWith('-');
  const isOnlyField = startsLine && name.secrecy === 'password' && !MORE_FIELDS.test(matchAt(LINE, text, at) ?? '');
  const fillsLine = isOnlyField || (startsLine && sign.endsWith(' '));
  if (fillsLine || (name.secrecy === 'cookie' && sign.includes(':') && !isListed && matchAt(COOKIE, text, at))) {
    const line = matchAt(LINE, text, at) ?? '';
    return spanOf(text, at, at + line.slice(0, `${line} #`.indexOf(' #')).trimEnd().length);
  }
  if (isListed && name.secrecy === 'cookie')
    return spanOf(text, at, at + (matchAt(/[^\]\n]{0,4096}/y, text, at)?.length ?? 0));
  // The window bounds the work for each name; `keptWhole` follows a secret that fills it.
  const window = text.slice(at + scheme, at + scheme + WINDOW);
  let word = matchAt(WORD, window, 0) ?? '';
  const next = word.search(/[?&]$/.test(name.before) ? /&/ : NEXT_FIELD);
  if (next >= 0) word = word.slice(0, next);
  const end = runStart(word, word.length, /[,;)\]}]/, word.startsWith('[redacted-') ? word.indexOf(']') + 1 : 0);
  const isWholeLine = name.indent !== undefined && sign === '=' && word.at(-1) !== ';' && next < 0;
  return spanOf(text, at, at + scheme + (isWholeLine ? word.length : end));
}

/** A YAML block scalar, or a plain value on the line below its name. */
function indentedValue(text: string, at: number, indent: number): Span | undefined {
  const header = matchAt(/(?:[|>][+\d-]{0,2})?[ \t]{0,40}\r?(?:\n|$)/y, text, at);
  if (!header) return undefined;
  let [start, end] = [0, 0];
  for (let position = at + header.length; position < text.length; ) {
    const line = matchAt(/.*\r?\n?/y, text, position) || ' ';
    const column = line.search(/\S/);
    if (column >= 0 && (column <= indent || (!/^[|>]/.test(header) && /:(?:\s|$)|^\s*[-#{[]/.test(line)))) break;
    if (column >= 0) [start, end] = [start || position + column, position + line.trimEnd().length];
    position += line.length;
  }
  return spanOf(text, start, end);
}

function elementText(text: string, at: number): Span {
  return spanOf(text, at, at + (matchAt(/(?:(?!\]\]>)[^<]){1,8192}(?=<\/|\]\]>)/y, text, at)?.trimEnd().length ?? 0));
}

/** `--password x`, and a config directive such as `requirepass x`. */
function spaced(text: string, name: Name): Span[] {
  const gap = matchAt(FLAG_GAP, text, name.end);
  if (!gap) return [];
  const at = name.end + gap.length;
  const isFlag = name.text.startsWith('-');
  const isDirective = /^(?:requirepass|masterauth)$/.test(name.text);
  if (!isFlag && !isDirective && (name.indent === undefined || name.secrecy !== 'password' || /["'\n]/.test(gap)))
    return [];
  const isQuoted = /["']/.test(text.charAt(at));
  if (!isQuoted && matchAt(REFERENCE, text, at)) return [];
  const value = isQuoted
    ? quotedValues(text, name, at, false)[0]
    : bareValue(text, { ...name, indent: undefined }, at, ' ');
  if (
    !value ||
    /^(?:-|[|&<>]+$)/.test(value.secret) ||
    PROSE.test(value.secret) ||
    /^(?:flag|option|or|and|to)$/.test(value.secret)
  )
    return [];
  if (isFlag || isDirective) return isQuoted ? kept(name, value) : keptWhole(text, name, value);
  return /[\d_!@#$%]/.test(value.secret) && matchAt(/["']?;?[ \t\r]{0,9}(?:\n|$)/y, text, value.end) !== undefined
    ? kept(name, value)
    : [];
}

/** Tells `invalid token: expired` from `token: abc123`. */
function isProse(text: string, name: Name, value: Span, sign: string): boolean {
  const words = value.secret.slice(0, 200).split(' ');
  const [first = ''] = words;
  if (name.secrecy === 'cookie' && first.includes('=')) return false;
  if (schemeLength(value.secret) > 0) return PROSE.test(words[1] ?? '');
  const isPhrase = /^(?:open|dial) /.test(value.secret) && name.indent !== undefined && !/[/:]/.test(value.secret);
  if ((!isPhrase && words.some((word) => PROSE.test(word))) || /^[a-z]+\d{0,3}:$/i.test(first)) return true;
  if (namesSecret(name.text, value.secret) && (name.indent === undefined || name.text !== 'secret'))
    return !name.text.includes('_');
  if (name.indent !== undefined || !sign.endsWith(' ')) return false;
  if (!/^[A-Za-z][a-z]{0,19}(?:[-/][a-z]+)*\.?$/.test(first)) return !looksRandom(first) && /^[([]/.test(first);
  const endsField = matchAt(/[,;}\])"']|\s{0,9}$|\r?\n| [\w.-]{1,40}[:=]/y, text, value.end) !== undefined;
  return !endsField || (name.secrecy !== 'password' && /^[a-z]+$/i.test(name.text));
}

function keptWhole(text: string, name: Name, value: Span): Span[] {
  return kept(name, value).map((span) =>
    span.secret.length < WINDOW - 1
      ? span
      : spanOf(text, span.start, span.end + (matchAt(WORD, text, span.end)?.length ?? 0)),
  );
}

function kept(name: Name, value: Span): Span[] {
  const scheme = schemeLength(value.secret);
  const secret = value.secret.slice(scheme);
  if (secret.includes('/') && namesSecret(name.text, secret)) return [];
  return holdsSecret(name.secrecy, secret) ? [{ start: value.start + scheme, end: value.end, secret }] : [];
}
