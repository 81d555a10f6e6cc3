const KINDS = { other: 0, lower: 1, upper: 2, digit: 3, space: 4, mark: 5 } as const;
type Kind = (typeof KINDS)[keyof typeof KINDS];

const ASCII = Array.from({ length: 128 }, (_, code): Kind => {
  const character = String.fromCharCode(code);
  if (/[a-z]/.test(character)) return KINDS.lower;
  if (/[A-Z]/.test(character)) return KINDS.upper;
  if (/\d/.test(character)) return KINDS.digit;
  if (character === ' ') return KINDS.space;
  return /[!-~]/.test(character) ? KINDS.mark : KINDS.other;
});
const VOWELS = ASCII.map((_, code) => /[aeiouy]/i.test(String.fromCharCode(code)));
const RARE_LETTERS = ASCII.map((_, code) => /[jqxz]/i.test(String.fromCharCode(code)));
/** Marks that every vocabulary holds as one token. */
const JOINED_MARKS = /":"|","|":|",|"}|{"|\["|"]|="|:\/\/|--|\.\.\./g;

function kindAt(text: string, index: number): Kind {
  const code = index >= 0 && index < text.length ? text.charCodeAt(index) : 128;
  return code < 128 ? (ASCII[code] ?? KINDS.other) : KINDS.other;
}

/** A word after a space is mostly one token. Letters inside a hash or a generated name are nearly one each. */
function wordTokens(text: string, start: number, end: number): number {
  const length = end - start;
  const before = kindAt(text, start - 1);
  if (before === KINDS.digit || kindAt(text, end) === KINDS.digit || length > 20) return Math.ceil(length * 0.75);
  if (length > 1 && kindAt(text, end - 1) === KINDS.upper) return 0.6 + length * 0.55;
  let [rare, consonants] = [0, 0];
  for (let index = start; index < end; index++) {
    const code = text.charCodeAt(index);
    consonants = VOWELS[code] ? 0 : consonants + 1;
    if (consonants > 2 || RARE_LETTERS[code]) rare++;
  }
  const glued = before === KINDS.lower || before === KINDS.upper ? 0.5 : 0;
  const long = Math.max(0, length - 3) * (before === KINDS.space ? 0.1 : 0.2) + Math.max(0, length - 9) * 0.4;
  return Math.min(length, 1 + glued + long + rare * 0.6);
}

function pieceTokens(text: string, start: number, end: number): number {
  const length = end - start;
  const kind = kindAt(text, start);
  if (kind === KINDS.digit) return length;
  if (kind === KINDS.other) return Buffer.byteLength(text.slice(start, end));
  if (kind === KINDS.mark) return length === 1 ? 1 : text.slice(start, end).replace(JOINED_MARKS, '.').length;
  if (kind !== KINDS.space) return wordTokens(text, start, end);
  const next = kindAt(text, end);
  const alone = Number(next === KINDS.digit || next === KINDS.other);
  // Indentation mostly joins the line break before it, and the last space joins the next word.
  return alone + (text[start - 1] === '\n' ? (length - 1) / 16 : Math.ceil((length - 1) / 16));
}

/**
 * How many tokens a text takes, erring high, since the model's tokenizer is not known. It assumes a small
 * vocabulary: a token for each digit, and one for each byte outside ASCII.
 */
export function estimateTokens(text: string): number {
  let tokens = 0;
  for (let start = 0, end = 1; start < text.length; start = end++) {
    const first = kindAt(text, start);
    const kind = first === KINDS.upper && kindAt(text, end) === KINDS.lower ? KINDS.lower : first;
    while (end < text.length && kindAt(text, end) === kind) end++;
    tokens += pieceTokens(text, start, end);
  }
  return Math.ceil(tokens);
}
