export const WILDCARD = '<*>';

/** What is left of a line without its variable parts, and the numbers that were among them. */
interface Shape {
  /** A 52-bit hash of the pattern. */
  key: number;
  values: number[];
}

/** Where a word or a number stands in the text. */
interface Place {
  start: number;
  end: number;
}

/** A number, and what it was multiplied by to be in milliseconds or megabytes. */
type NumberPlace = Place & { scale: number };

/** The parts of a scan that only the first line of a template needs. */
interface Details {
  masks: (Place & { mask: string })[];
  numbers: NumberPlace[];
}

const MAX_NUMBERS = 12;
const [DOT, ZERO] = [0x2e, 0x30];
const STATUS_CLASSES = ['', '1xx', '2xx', '3xx', '4xx', '5xx'];
// These look back from the start of a word.
const STATUS =
  /(?<=(?:HTTP(?:\/[\d.]{1,3})?\\?"?|(?:status|code|returned|responded|answered)\\?"?[=:]?|\b(?:GET|HEAD|POST|PUT|PATCH|DELETE) \S{1,200}(?: ->?)?|\|) ?"?)\d{3}(?! ms)/iy;
const FAILURES = /(?<=(?:failed|failures|errors)"?(?:=|: ?))/iy;
const LEVEL = /(?<=(?:level|severity)(?:": ?|=))/y;
const PORT = /(?<=(?:[.-]|\/\/)\w{0,30}:)/y;
const HOST = /(?<=\/\/|(?:host|server|upstream|addr|address|backend|peer)"?[=: ] ?"?)/iy;
/** `v1`, `s3`, `x509`, `oauth2`, `db-1.prod.svc` */
const NAME = /^(?:[a-z]+\d|x509|[\w.-]+\.[a-z]{2,})$/i;
const UNIT = /(?:[num]?s|[mhd]|min|sec|[kKMGT]i?[Bb]?|B)(?![\w-])/y;
/** A program picks the unit to suit the value, so all times share one mask, and all sizes another. */
const SCALED = /(?:[nuµm]?s|[kKMG]i?B|[KMG]i|B)(?![\w-])/y;
const TIMES: Record<string, number> = { ns: 1e-6, us: 1e-3, µs: 1e-3, ms: 1, s: 1000 };
const SIZES: Record<string, number> = { B: 2 ** -20, k: 2 ** -10, K: 2 ** -10, M: 1, G: 2 ** 10 };
const [TIME_MASK, SIZE_MASK] = [`${WILDCARD}ms`, `${WILDCARD}MB`];

const [OTHER, LETTER, DIGIT, JOINER, COLON] = [0, 1, 2, 3, 4] as const;
const CLASSES = new Uint8Array(0x10000)
  .fill(LETTER, 0x41, 0x5b)
  .fill(LETTER, 0x61, 0x7b)
  .fill(LETTER, 0x5f, 0x60)
  .fill(DIGIT, ZERO, ZERO + 10)
  .fill(JOINER, 0x2d, DOT + 1)
  .fill(COLON, 0x3a, 0x3b);

/** The line being scanned, ended by zeros: reading an array is much faster than reading a slice of a string. */
const MAX_SCANNED = 8192;
const codes = new Uint16Array(MAX_SCANNED + 2);
const codeBytes = Buffer.from(codes.buffer, 0, 2 * MAX_SCANNED);

export function shapeOf(text: string): Shape {
  return scan(text);
}

/**
 * Masks each word that has a digit in it, except those that tell lines apart: a level, the class of an HTTP status,
 * a host's name, a service's port.
 */
export function patternOf(text: string): string {
  const details: Details = { masks: [], numbers: [] };
  scan(text, details);
  let pattern = '';
  let copied = 0;
  for (const { start, end, mask } of details.masks) {
    pattern += text.slice(copied, start) + mask;
    copied = end;
  }
  return pattern + text.slice(copied);
}

/** Where each of the shape's values stands, without its unit. */
export function placesOf(text: string): NumberPlace[] {
  const details: Details = { masks: [], numbers: [] };
  scan(text, details);
  return details.numbers;
}

/** Runs on every line, so it reads by hand and builds no text. */
function scan(text: string, details?: Details): Shape {
  const values: number[] = [];
  const length = codeBytes.write(text, 'utf16le') / 2;
  codes[length] = codes[length + 1] = 0;
  let high = 0;
  let low = 0;
  for (let from = 0; from < length; ) {
    let digit = from;
    while (digit < length && !isDigit(codeAt(digit))) digit++;
    const start = digit < length ? wordStart(digit, from) : length;
    let end = length;
    let mask = '';
    if (digit < length) {
      end = wordEnd(digit, start);
      const digits = start === digit ? numberEnd(text, start, end) : start;
      const meaning = digits > start ? meaningOfNumber(text, start, end) : maskOfWord(text, start, end);
      mask = meaning ?? WILDCARD;
      if (meaning === undefined) {
        const scaled = codeAt(digits) > 0x40 && matchesAt(SCALED, text, digits);
        end = scaled ? SCALED.lastIndex : digits;
        const scale = scaled ? (TIMES[text.slice(digits, end)] ?? SIZES[text.charAt(digits)] ?? 1) : 1;
        if (scaled) mask = text[end - 1] === 's' ? TIME_MASK : SIZE_MASK;
        else if (isNoFailure(text, start, end)) mask = '0';
        if (values.length < MAX_NUMBERS) {
          values.push(valueAt(start, digits) * scale);
          details?.numbers.push({ start, end: digits, scale });
        }
      }
      details?.masks.push({ start, end, mask });
    }
    for (let at = from; at < start; at++) {
      high = mixHigh(high, codeAt(at));
      low = mixLow(low, codeAt(at));
    }
    for (let at = 0; at < mask.length; at++) {
      high = mixHigh(high, mask.charCodeAt(at));
      low = mixLow(low, mask.charCodeAt(at));
    }
    from = end;
  }
  return { key: (high >>> 0) * 2 ** 20 + (low >>> 12) + values.length, values };
}

function mixHigh(hash: number, code: number): number {
  return (Math.imul(hash ^ code, 0x01000193) + 1) | 0;
}

function mixLow(hash: number, code: number): number {
  return Math.imul(hash + code, 0x5bd1e995) ^ (hash >>> 15);
}

/** `failed=0` must not share a template with `failed=3`. */
function isNoFailure(text: string, start: number, end: number): boolean {
  return end - start === 1 && codeAt(start) === ZERO && matchesAt(FAILURES, text, start);
}

function isDigit(code: number): boolean {
  return code >= 48 && code <= 57;
}

function codeAt(at: number): number {
  return codes[at] ?? 0;
}

function classAt(at: number): number {
  return at < 0 ? OTHER : (CLASSES[codeAt(at)] ?? OTHER);
}

function wordStart(digit: number, floor: number): number {
  let start = digit;
  while (start > floor) {
    const kind = classAt(start - 1);
    if (kind !== LETTER && (kind !== JOINER || classAt(start - 2) !== LETTER)) break;
    start--;
  }
  return start;
}

function wordEnd(digit: number, start: number): number {
  let dotted = false;
  for (let end = digit + 1; ; end++) {
    const kind = classAt(end);
    if (kind === OTHER) return end;
    if (kind === LETTER || kind === DIGIT) continue;
    const next = classAt(end + 1);
    if (kind === JOINER && (next === LETTER || next === DIGIT)) dotted ||= codeAt(end) === DOT;
    // A colon joins the parts of a time, but not an address and its port.
    else if (kind !== COLON || next !== DIGIT || dotted || start < digit) return end;
  }
}

/** Where the digits end if the word is a number with an optional unit; else its start. */
function numberEnd(text: string, start: number, end: number): number {
  let at = start;
  while (at < end && isDigit(codeAt(at))) at++;
  if (at < end && codeAt(at) === DOT) for (at++; at < end && isDigit(codeAt(at)); ) at++;
  if (at - start > 18 || end - at > 3) return start;
  return at === end || (matchesAt(UNIT, text, at) && UNIT.lastIndex === end) ? at : start;
}

function valueAt(start: number, end: number): number {
  let value = 0;
  let scale = 1;
  for (let at = start; at < end; at++) {
    const code = codeAt(at);
    if (code === DOT) scale = 10 ** (end - at - 1);
    else value = value * 10 + (code - ZERO);
  }
  return value / scale;
}

/** What stands in the pattern for a number that is a code rather than a measure. */
function meaningOfNumber(text: string, start: number, end: number): string | undefined {
  const length = end - start;
  if (length < 2 || length > 5 || !isDigit(codeAt(end - 1))) return undefined;
  if (length === 2 && matchesAt(LEVEL, text, start)) return text.slice(start, end);
  const status = length === 3 && STATUS_CLASSES[codeAt(start) - ZERO];
  if (status && matchesAt(STATUS, text, start)) return status;
  if (classAt(start - 1) !== COLON || !matchesAt(PORT, text, start)) return undefined;
  return length < 5 ? text.slice(start, end) : WILDCARD;
}

function maskOfWord(text: string, start: number, end: number): string {
  if (classAt(start) !== LETTER) return WILDCARD;
  const word = text.slice(start, end);
  if (start === 0 && /^[IWEF]\d{4}$/.test(word)) return word.charAt(0) + WILDCARD;
  const hasPort = classAt(end) === COLON && classAt(end + 1) === DIGIT;
  return hasPort || NAME.test(word) || matchesAt(HOST, text, start) ? word : WILDCARD;
}

function matchesAt(sticky: RegExp, text: string, at: number): boolean {
  sticky.lastIndex = at;
  return sticky.test(text);
}
