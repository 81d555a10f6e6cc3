import { z } from 'zod';
import { groupBy } from '../../diagnose/collections.ts';
import { type Matcher, unquote } from '../../diagnose/promql/parse.ts';
import { present } from '../../domain/reads.ts';
import { firstAndLast, holdsText } from '../../evidence/logs/search.ts';
import { matchLines } from './logs.ts';
import { refuseMatchers } from './matchers.ts';
import { defineTool, minutes, type ToolMaker } from './tool.ts';

const STRING = String.raw`"(?:[^"\\]|\\.)*"|${'`[^`]*`'}`;
const MATCHER = String.raw`(\w+)\s*(=~|!~|!=|=)\s*(${STRING})`;
const FILTER = String.raw`(\|=|!=|\|~|!~)\s*(${STRING})`;
const QUERY = new RegExp(String.raw`^\{(?<selector>(?:\s*${MATCHER}\s*,?)+)\}(?<filters>(?:\s*${FILTER})*)$`);

interface Parsed {
  matchers: Matcher[];
  /** A line passes when it holds one of `texts`, or with `keep` false none. */
  filters: { keep: boolean; texts: string[]; isPattern: boolean }[];
}

function parse(query: string): Parsed | undefined {
  const { selector, filters = '' } = QUERY.exec(query.trim())?.groups ?? {};
  if (!selector) return undefined;
  return {
    matchers: [...selector.matchAll(new RegExp(MATCHER, 'g'))].map(
      ([, label, op, value = '']) => ({ label, op, value: unquote(value) }) as Matcher,
    ),
    filters: [...filters.matchAll(new RegExp(FILTER, 'g'))].map(([, op = '', quoted = '']) => {
      const keep = op.startsWith('|');
      if (!op.endsWith('~')) return { keep, texts: [unquote(quoted)], isPattern: false };
      const words = unquote(quoted)
        .replace(/^\(\?i\)/, '')
        .replace(/^\((.*)\)$/, '$1');
      return { keep, texts: words.split('|'), isPattern: /[\\^$.*+?()[\]{}]/.test(words) };
    }),
  };
}

function refuse({ query }: { query: string }): string | undefined {
  const parsed = parse(query);
  if (!parsed)
    return 'Only a selector and line filters are allowed, as in {namespace="a"} |= "x" != "y". Matches are counted for you.';
  if (parsed.filters.some(({ isPattern }) => isPattern))
    return '|~ and !~ take only plain words, as in "timeout|refused".';
  return refuseMatchers(parsed.matchers);
}

/** Loki gets the selector alone. A filter, parser or format there would work on lines that are not yet redacted. */
export const logqlTool: ToolMaker = ({ gate }) => {
  if (!gate.services.includes('loki')) return undefined;
  return defineTool({
    name: 'logql',
    description: 'Loki logs, also of pods that are gone. Selector and line filters only: {namespace="a"} |= "x"',
    shape: { query: z.string().max(1000), minutes },
    refuse,
    async run({ query, minutes = 60 }) {
      const { matchers = [], filters = [] } = parse(query) ?? {};
      const selector = `{${matchers.map(({ label, op, value }) => `${label}${op}${JSON.stringify(value)}`).join(', ')}}`;
      const read = await gate.read({ type: 'logql', selector, seconds: Math.ceil(minutes * 60) });
      if (read.state === 'unknown') return read;
      const { lines = [], cut } = read.value ?? {};
      const matches = lines
        .map((line) => ({ ...line, text: gate.redactor.text(line.text) }))
        .filter((line) =>
          filters.every(({ keep, texts }) => texts.some((text) => holdsText(line.text, text)) === keep),
        );
      const shown = [...groupBy(firstAndLast(matches), ({ stream }) => stream)].flatMap(([stream, own]) => [
        { text: `${stream}:` },
        ...own,
      ]);
      const excerpt = matchLines({ lines: lines.length, count: matches.length, shown, cut }).join('\n');
      return present([{ source: 'loki', query, excerpt }]);
    },
  });
};
