export interface Quantity {
  value: number;
  /** Empty for a bare number. */
  unit: string;
}

const spellings: Record<string, string> = {
  '%': '%|percent|per cent',
  ms: 'ms|millis|milliseconds?',
  s: 's|secs?|seconds?',
  // Kubernetes writes both minutes and millicores as `m`.
  m: 'm|mins?|minutes?|millicores?',
  h: 'h|hrs?|hours?',
  d: 'd|days?',
  w: 'weeks?',
  mo: 'months?',
  y: 'years?',
  b: 'b|bytes?',
  ki: 'kib?|kibibytes?',
  mi: 'mib?|mebibytes?',
  gi: 'gib?|gibibytes?',
  ti: 'tib?|tebibytes?',
  kb: 'kb?|kilobytes?',
  mb: 'mb|megabytes?',
  gb: 'gb?|gigabytes?',
  tb: 'tb|terabytes?',
  '': 'x|st|nd|rd|th',
};
const units = Object.entries(spellings).map(([unit, words]) => ({ unit, pattern: new RegExp(`^(?:${words})$`) }));

/** Not a piece of a name, an address, a version, a date or a time. A port and either side of `2/3` are numbers. */
const NUMBER = new RegExp(
  String.raw`(?<![\w.]|\w-|(?:^|[^\w.-]|\dt)\d\d?:|:\d\d:)(\d{1,3}(?:,\d{3})+(?!\d)|\d+)(\.\d+)?` +
    String.raw`(?:[ -]?(${Object.values(spellings).join('|')}))?(?![\w%]|[.-]\w|(?<=(?<!\d)\d\d?):\d\d)`,
  'g',
);

const small =
  'zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen';
const values = new Map([
  ...small.split(' ').map((word, at) => [word, at] as const),
  ...'twenty thirty forty fifty sixty seventy eighty ninety'
    .split(' ')
    .map((word, at) => [word, 20 + at * 10] as const),
  ['twice', 2],
  ['thrice', 3],
]);
const scales = new Map(Object.entries({ dozen: 12, hundred: 100, thousand: 1e3, million: 1e6, billion: 1e9 }));
const WORD = `(?:${[...values.keys()].join('|')}|(?:${[...scales.keys()].join('|')})s?)`;
const WORDS = new RegExp(
  String.raw`(?<![\w./-])(?:\d+ (?=hundred|thousand|[mb]illion))?${WORD}(?:[ -]${WORD})*(?![\w/]|[.-]\w)`,
  'gi',
);
/** "One" is more often a pronoun than a count. */
const COUNTED = /^ (?:replica|pod|restart|time|node|error|endpoint|second|minute|hour|day|percent)\b/i;

function worth(words: string): number {
  let total = 0;
  let group = 0;
  for (const word of words.toLowerCase().split(/[ -]/)) {
    const scale = scales.get(word.replace(/s$/, ''));
    group = scale ? (group || 1) * scale : group + (values.get(word) ?? Number(word));
    if (scale && scale >= 1e3) [total, group] = [total + group, 0];
  }
  return total + group;
}

/** "twenty-five pods" becomes "25 pods". */
export function inDigits(text: string): string {
  return text.replace(WORDS, (words, at: number) =>
    words.toLowerCase() === 'one' && !COUNTED.test(text.slice(at + 3, at + 16)) ? words : String(worth(words)),
  );
}

/** The numbers in a text, and the text without them. */
export function takeQuantities(text: string): { quantities: Quantity[]; rest: string } {
  const quantities: Quantity[] = [];
  const rest = text.replace(new RegExp(NUMBER, 'gi'), (_, whole: string, fraction = '', written = '') => {
    const unit = units.find(({ pattern }) => pattern.test(written.toLowerCase()))?.unit ?? '';
    quantities.push({ value: Number(whole.replaceAll(',', '') + fraction), unit: written === 'M' ? 'mb' : unit });
    return ' ';
  });
  return { quantities, rest };
}
