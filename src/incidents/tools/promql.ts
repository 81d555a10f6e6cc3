import { z } from 'zod';
import { type Expr, loadPromql, parsePromql } from '../../diagnose/promql/parse.ts';
import { citeSeries } from '../../diagnose/series.ts';
import { mapRead, unknown } from '../../domain/reads.ts';
import { refuseMatchers } from './matchers.ts';
import { defineTool, minutes, type ToolMaker } from './tool.ts';

const POINTS = 60;
const MAX_SERIES = 40;

/** They cut a label into pieces that redaction cannot know, order by one, or put the query's own words in the answer. */
const REWRITING = /\b(label_replace|label_join|sort_by_label(?:_desc)?|count_values|absent(?:_over_time)?|vector)\b/i;
const STRINGS_AND_COMMENTS = /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`[^`]*`|#[^\r\n]*/g;

function partsOf(expr: Expr): Expr[] {
  return [expr, ...('args' in expr ? expr.args.flatMap(partsOf) : [])];
}

function refuseWords(query: string): string | undefined {
  const name = REWRITING.exec(query.replace(STRINGS_AND_COMMENTS, ' '))?.[1];
  return name && `${name} is not allowed: results must be as they are stored. Select or aggregate the series instead.`;
}

/** Only what parses is sent: other dialects have more ways to rewrite a label. */
async function refuseTree(query: string): Promise<string | undefined> {
  await loadPromql();
  const tree = parsePromql(query);
  if (!tree) return 'That is not valid PromQL.';
  const parts = partsOf(tree);
  const selectors = parts.filter((part) => part.type === 'selector');
  if (selectors.length === 0) return 'The query must select a metric.';
  const functions = parts.map((part) => ('name' in part ? part.name : '')).join(' ');
  return refuseWords(functions) ?? refuseMatchers(selectors.flatMap(({ matchers }) => matchers));
}

export const promqlTool: ToolMaker = ({ gate }) => {
  if (!gate.services.includes('prometheus')) return undefined;
  return defineTool({
    name: 'promql',
    description: 'A PromQL query: now, or over the last minutes.',
    shape: { query: z.string().max(2000), minutes },
    refuse: ({ query }) => refuseWords(query),
    async run({ query: expr, minutes }) {
      const refusal = await refuseTree(expr);
      if (refusal) return unknown('unavailable', refusal);
      const seconds = Math.ceil((minutes ?? 0) * 60);
      const range = seconds ? { range: { seconds, step: Math.max(15, Math.ceil(seconds / POINTS)) } } : {};
      return mapRead(await gate.read({ type: 'promql', expr, ...range }), (series) => {
        const lines = series
          .slice(0, MAX_SERIES)
          .map(({ labels, points }) => citeSeries(expr, [{ labels, points }]).excerpt);
        if (series.length > MAX_SERIES)
          lines.push(`[${series.length - MAX_SERIES} more series: aggregate, or use topk]`);
        if (series[0]?.incomplete) lines.push(`[${series[0].incomplete}]`);
        return [{ ...citeSeries(expr, series), excerpt: lines.join('\n') || 'No series.' }];
      });
    },
  });
};
