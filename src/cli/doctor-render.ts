import { literal } from '../channels/render/markdown.ts';
import { plainLine, visibleJson } from '../channels/render/plain.ts';
import type { Format } from '../channels/render/render.ts';
import type { Check, PermissionRow } from '../domain/checks.ts';
import { count, listOf } from '../domain/text.ts';
import type { Examination } from './doctor-checks.ts';

const labels: Record<Check['status'], string> = { ok: 'ok', warning: 'WARNING', failed: 'FAILED' };

function answerOf({ allowed, namespaces }: PermissionRow): string {
  if (allowed) return 'yes';
  return namespaces.length > 0 ? `in ${listOf(namespaces)}` : 'no';
}

/** A table for each cluster, with its heading first. */
function permissionTables(rows: readonly PermissionRow[]): string[][][] {
  return [...new Set(rows.map(({ cluster }) => cluster))].map((cluster) => [
    ['Result', `In ${cluster}, can I`, 'Wanted', 'Answer'],
    ...rows
      .filter((row) => row.cluster === cluster)
      .map((row) => [
        labels[row.status],
        `${row.verbs.join(', ')} ${row.resource}`,
        row.expected === 'allowed' ? 'yes' : 'no',
        answerOf(row),
      ]),
  ]);
}

function textTable(table: string[][]): string {
  const rows = table.map((row) => row.map(plainLine));
  const widths = rows[0]?.map((_, at) => rows.reduce((most, row) => Math.max(most, row[at]?.length ?? 0), 0)) ?? [];
  const line = (row: string[]): string =>
    row.map((cell, at) => (at < row.length - 1 ? cell.padEnd(widths[at] ?? 0) : cell)).join('  ');
  return rows.map(line).join('\n');
}

function markdownTable([heading = [], ...rows]: string[][]): string {
  // A code span does not keep a bar from ending its cell.
  const cell = (text: string): string => literal(plainLine(text).replaceAll('|', '¦'));
  const line = (row: string[]): string => `| ${row.map(cell).join(' | ')} |`;
  return [line(heading), `|${' --- |'.repeat(heading.length)}`, ...rows.map(line)].join('\n');
}

export function renderExamination({ checks, permissions = [] }: Examination, format: Format): string {
  const total = (wanted: Check['status']): number => checks.filter(({ status }) => status === wanted).length;
  if (format === 'json')
    return `${visibleJson({ schema: 1, passed: total('failed') === 0, checks, permissions }, 2)}\n`;
  const summary = `${total('ok')} passed, ${count(total('warning'), 'warning')}, ${total('failed')} failed.`;
  const tables = permissionTables(permissions);
  if (format === 'markdown') {
    const rows = checks.map(({ status, name, detail, fix = '' }) => [labels[status], name, detail, fix]);
    return `${[summary, ...[[['Result', 'Check', 'Detail', 'Fix'], ...rows], ...tables].map(markdownTable)].join('\n\n')}\n`;
  }
  const rows = checks.flatMap(({ status, name, detail, fix }) => [
    [labels[status], name, detail],
    ...(fix ? [['', '', `Fix: ${fix}`]] : []),
  ]);
  // The verdict comes last, where a terminal leaves it in view.
  return `${[...[...tables, rows].map(textTable), summary].join('\n\n')}\n`;
}
