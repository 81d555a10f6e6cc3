import { literal } from '../../channels/render/markdown.ts';
import { plainLine, visibleJson } from '../../channels/render/plain.ts';
import type { Format } from '../../channels/render/render.ts';
import type { Score } from './score.ts';

export interface NamedScore extends Score {
  name: string;
}

export interface Tally {
  right: number;
  of: number;
}

const aspects = ['passed', 'object', 'cause', 'change'] as const;

function totalOf(scores: readonly Score[]): Record<(typeof aspects)[number], Tally> & { falseAlarms: number } {
  const tally = (aspect: (typeof aspects)[number]): Tally => ({
    right: scores.filter((score) => score[aspect]).length,
    of: scores.filter((score) => score[aspect] !== null).length,
  });
  return {
    passed: tally('passed'),
    object: tally('object'),
    cause: tally('cause'),
    change: tally('change'),
    falseAlarms: scores.reduce((sum, { falseAlarms }) => sum + falseAlarms, 0),
  };
}

function tableOf(scores: readonly NamedScore[]): string[][] {
  const total = totalOf(scores);
  const mark = (right: boolean | null): string => (right === null ? '-' : right ? 'yes' : 'NO');
  return [
    ['Scenario', 'Passed', 'Object', 'Cause', 'Change', 'False alarms'],
    ...scores.map((score) => [score.name, ...aspects.map((aspect) => mark(score[aspect])), `${score.falseAlarms}`]),
    ['Total', ...aspects.map((aspect) => `${total[aspect].right}/${total[aspect].of}`), `${total.falseAlarms}`],
  ];
}

function asText(table: string[][]): string[] {
  const widthOf = (column: number): number => Math.max(...table.map((row) => row[column]?.length ?? 0));
  return table.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widthOf(column)))
      .join('  ')
      .trimEnd(),
  );
}

function asMarkdown(table: string[][]): string[] {
  const lines = table.map(([name = '', ...cells]) => `| ${[literal(name), ...cells].join(' | ')} |`);
  return lines.toSpliced(1, 0, `|${'---|'.repeat(table[0]?.length ?? 0)}`);
}

/** Each scenario's score, the total, and every miss. The result ends with a newline. */
export function renderScorecard(scores: readonly NamedScore[], format: Format): string {
  if (format === 'json') return `${visibleJson({ schema: 1, total: totalOf(scores), scenarios: scores }, 2)}\n`;
  const misses = scores.flatMap(({ name, misses }) => misses.map((miss) => `${name}: ${miss}`));
  return renderTable(tableOf(scores), misses, format);
}

/** A table whose first row is its head, and lines below it. */
export function renderTable(rows: string[][], notes: string[], format: Exclude<Format, 'json'>): string {
  const table = rows.map((row) => row.map(plainLine));
  const lines = notes.map(plainLine);
  const blocks =
    format === 'markdown' ? [asMarkdown(table), lines.map((line) => `- ${literal(line)}`)] : [asText(table), lines];
  return `${blocks
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join('\n'))
    .join('\n\n')}\n`;
}
