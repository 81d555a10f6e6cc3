const PIECES = /[A-Z]?[a-z]+|[A-Z]+(?![a-z])| +|[!-/:-@[-`{-~]+|\d+|[^ -~]+/g;
/** Marks that every vocabulary holds as one token. */
const JOINED_MARKS = /":"|","|":|",|"}|{"|\["|"]|="|:\/\/|--|\.\.\./g;
const RARE_PAIRS = /[^aeiouy](?=[^aeiouy]{2})|[jqz]|x(?![aeiptc]|$)/g;

function isDigit(character: string | undefined): boolean {
  return character !== undefined && character >= '0' && character <= '9';
}

/** A word after a space is mostly one token. Letters inside a hash or a generated name are nearly one each. */
function wordTokens(word: string, before: string | undefined, after: string | undefined): number {
  const { length } = word;
  if (isDigit(before) || isDigit(after) || length > 20) return Math.ceil(length * 0.75);
  if (length > 1 && word === word.toUpperCase()) return 0.6 + length * 0.55;
  const rare = word.toLowerCase().match(RARE_PAIRS)?.length ?? 0;
  return Math.min(length, 1 + Math.max(0, length - 3) * (before === ' ' ? 0.13 : 0.22) + rare * 0.6);
}

function pieceTokens(piece: string, before: string | undefined, after: string | undefined): number {
  const first = piece[0] ?? '';
  if (first === ' ') {
    const joinsNext = after !== undefined && after > ' ' && after <= '~' && !isDigit(after);
    return Math.ceil((piece.length - Number(joinsNext)) / 8);
  }
  if (isDigit(first)) return piece.length;
  if (first < ' ' || first > '~') return Buffer.byteLength(piece);
  if (/[a-z]/i.test(first)) return wordTokens(piece, before, after);
  return piece.replace(JOINED_MARKS, '.').length;
}

/**
 * How many tokens a text takes, erring high, since the model's tokenizer is not known. It assumes a small
 * vocabulary: a token for each digit, and one for each byte outside ASCII.
 */
export function estimateTokens(text: string): number {
  let tokens = 0;
  for (const { 0: piece, index } of text.matchAll(PIECES)) {
    tokens += pieceTokens(piece, text[index - 1], text[index + piece.length]);
  }
  return Math.ceil(tokens);
}
