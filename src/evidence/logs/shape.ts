export const WILDCARD = '<*>';

/** A line with its variable parts masked, and the numbers that were among them. */
export interface Shape {
  pattern: string;
  values: number[];
}

/** Where a number stands in the text, without its unit. */
export interface Place {
  start: number;
  end: number;
}

const MAX_NUMBERS = 12;
const STATUS_BEFORE =
  /(?:HTTP(?:\/[\d.]+)?\\?"?|(?:status|code|returned|responded|answered)\\?"?[=:]?|\b(?:GET|HEAD|POST|PUT|PATCH|DELETE) \S+(?: ->?)?|\|) ?"?$/i;
const HOST_BEFORE = /(?:\/\/|(?:host|server|upstream|addr|address|backend|peer)"?[=: ] ?"?)$/i;
/** `v1`, `s3`, `x509`, `oauth2`, `db-1.prod.svc` */
const NAME = /^(?:[a-z]+\d|x509|[\w.-]+\.[a-z]{2,})$/i;

const [OTHER, LETTER, DIGIT, JOINER, COLON] = [0, 1, 2, 3, 4];
const CLASSES = Uint8Array.from({ length: 128 }, (_, code) => {
  const char = String.fromCharCode(code);
  if (/[a-z_]/i.test(char)) return LETTER;
  if (/\d/.test(char)) return DIGIT;
  if (char === ':') return COLON;
  return /[.-]/.test(char) ? JOINER : OTHER;
});

/**
 * Masks each word that has a digit in it, except those that tell lines apart: a level, the class of an HTTP status,
 * a host's name, a service's port. It runs on every line, so it scans by hand, once.
 */
export function shapeOf(text: string, places?: Place[]): Shape {
  const values: number[] = [];
  let pattern = '';
  let copied = 0;
  for (let at = 0; at < text.length; at++) {
    if (!isDigit(text.charCodeAt(at))) continue;
    const start = wordStart(text, at, copied);
    const end = wordEnd(text, at, start);
    const digits = start === at ? numberEnd(text, start, end) : start;
    let mask = digits > start ? meaningOfNumber(text, start, end) : maskOfWord(text, start, end);
    if (mask === undefined) {
      mask = digits === end ? WILDCARD : WILDCARD + text.slice(digits, end);
      if (values.length < MAX_NUMBERS) {
        values.push(Number(text.slice(start, digits)));
        places?.push({ start, end: digits });
      }
    }
    pattern += text.slice(copied, start) + mask;
    copied = at = end;
  }
  return { pattern: pattern + text.slice(copied), values };
}

function isDigit(code: number): boolean {
  return code >= 48 && code <= 57;
}

function classAt(text: string, at: number): number {
  if (at < 0 || at >= text.length) return OTHER;
  const code = text.charCodeAt(at);
  return code < 128 ? (CLASSES[code] ?? OTHER) : OTHER;
}

function wordStart(text: string, digit: number, floor: number): number {
  let start = digit;
  while (start > floor) {
    const kind = classAt(text, start - 1);
    if (kind !== LETTER && (kind !== JOINER || classAt(text, start - 2) !== LETTER)) break;
    start--;
  }
  return start;
}

function wordEnd(text: string, digit: number, start: number): number {
  let dotted = false;
  for (let end = digit + 1; ; end++) {
    const kind = classAt(text, end);
    if (kind === LETTER || kind === DIGIT) continue;
    const next = classAt(text, end + 1);
    if (kind === JOINER && (next === LETTER || next === DIGIT)) dotted ||= text[end] === '.';
    // A colon joins the parts of a time, but not an address and its port.
    else if (kind !== COLON || next !== DIGIT || dotted || start < digit) return end;
  }
}

/** Where the digits end if the word is a number with an optional unit; else its start. */
function numberEnd(text: string, start: number, end: number): number {
  let at = start;
  while (at < end && classAt(text, at) === DIGIT) at++;
  if (at < end && text[at] === '.') for (at++; at < end && classAt(text, at) === DIGIT; ) at++;
  if (at - start > 18 || end - at > 3) return start;
  return at === end || /^(?:[num]?s|[mhd]|min|sec|[kKMGT]i?[Bb]?|B)$/.test(text.slice(at, end)) ? at : start;
}

/** What stands in the pattern for a number that is a code rather than a measure. */
function meaningOfNumber(text: string, start: number, end: number): string | undefined {
  const length = end - start;
  if (classAt(text, end - 1) !== DIGIT) return undefined;
  if (length === 2 && /(?:level|severity)(?:": ?|=)$/.test(before(text, start, 11))) return text.slice(start, end);
  const first = text.charAt(start);
  if (length === 3 && first <= '5' && first >= '1' && text[start + 1] !== '.') {
    if (STATUS_BEFORE.test(before(text, start, 80)) && !text.startsWith(' ms', end)) return `${first}xx`;
  }
  if (text[start - 1] === ':' && length >= 2 && length <= 5 && /[.-]\w*:$|\/\/\w+:$/.test(before(text, start, 24))) {
    return length < 5 ? text.slice(start, end) : WILDCARD;
  }
  return undefined;
}

function maskOfWord(text: string, start: number, end: number): string {
  if (classAt(text, start) !== LETTER) return WILDCARD;
  const word = text.slice(start, end);
  if (start === 0 && /^[IWEF]\d{4}$/.test(word)) return word.charAt(0) + WILDCARD;
  const hasPort = text[end] === ':' && classAt(text, end + 1) === DIGIT;
  return hasPort || NAME.test(word) || HOST_BEFORE.test(before(text, start, 12)) ? word : WILDCARD;
}

function before(text: string, at: number, length: number): string {
  return text.slice(Math.max(0, at - length), at);
}
