import { plainLine, spelledOut, visibleJson } from '../channels/render/plain.ts';
import { type Format, render } from '../channels/render/render.ts';
import type { TextOptions } from '../channels/render/text.ts';
import type { TaskHead, TaskNeed, TaskTree } from '../domain/tasks.ts';
import { clip, count, listOf } from '../domain/text.ts';
import { asInvoked } from './invocation.ts';

export interface TaskPage {
  items: TaskHead[];
  next: string | null;
}

function columns(rows: string[][]): string[] {
  const cells = rows.map((row) => row.map(plainLine));
  const widthOf = (column: number): number => Math.max(...cells.map((row) => row[column]?.length ?? 0));
  const widths = cells[0]?.map((_, column) => widthOf(column)) ?? [];
  return cells.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widths[column] ?? 0))
      .join('  ')
      .trimEnd(),
  );
}

/** In Markdown it is a code block, which no text of a cluster's or a person's can close. */
function block(lines: string[], format: Format): string {
  const indent = format === 'markdown' ? '    ' : '';
  return `${lines.map((line) => line && indent + line).join('\n')}\n`;
}

export function renderPage(page: TaskPage, format: Format): string {
  if (format === 'json') return `${visibleJson(page, 2)}\n`;
  if (page.items.length === 0) return 'There are no cards.\n';
  const rows = page.items.map(({ id, state, kind, clusters, request }) => [
    id,
    state,
    kind,
    listOf(clusters, 2) || '-',
    clip(request, 80),
  ]);
  const more = page.next ? [`These are the newest ${page.items.length}. Use --state, or the API for the rest.`] : [];
  return block([...columns([['ID', 'STATE', 'KIND', 'CLUSTERS', 'REQUEST'], ...rows]), ...more], format);
}

/** Whole, since a person approves exactly this. */
export function callLines({ tool, arguments: input, call, expiresAt }: NonNullable<TaskNeed['approval']>): string[] {
  return [plainLine(`Call ${call}, until ${expiresAt}: ${tool}`), ...spelledOut(input).split('\n')];
}

function statusOf({ state, needs, retry, result, steps, attempts }: TaskHead): string {
  if (needs) return needs.text;
  if (retry && state === 'queued') return `Try ${attempts} failed, and the next is at ${retry.at}. ${retry.reason}`;
  return result?.summary ?? steps.find(({ done }) => !done)?.title ?? '';
}

function needLines({ id, needs }: TaskHead): string[] {
  if (!needs) return [];
  const next = needs.approval
    ? `"lookout tasks approve ${id}", or "deny"`
    : `"lookout tasks reply ${id} TEXT", or "cancel"`;
  const call = needs.approval ? callLines(needs.approval) : [];
  return ['', plainLine(`Needs: ${needs.text}`), ...call, plainLine(asInvoked(`Run ${next}.`))];
}

export function renderTask(task: TaskTree, format: Format, options?: TextOptions): string {
  if (format === 'json') return `${visibleJson(task, 2)}\n`;
  const { id, state, kind, request, requestedBy, clusters, steps, children, replies, result, retry } = task;
  const about = [
    id,
    state,
    kind === 'agent' ? `agent ${task.agent}` : kind,
    listOf(clusters),
    requestedBy && `by ${requestedBy}`,
  ];
  const rows = children.map((child) => [listOf(child.clusters), child.state, child.id, clip(statusOf(child), 300)]);
  const lines = [
    plainLine(request),
    plainLine(about.filter(Boolean).join(' · ')),
    '',
    ...steps.map(({ title, done }) => plainLine(`[${done ? 'x' : '-'}] ${title}`)),
    ...(rows.length > 0 ? ['', ...columns(rows)] : []),
    ...replies.map(({ by, text }) => plainLine(`Reply${by ? ` by ${by}` : ''}: ${text}`)),
    ...(retry && state === 'queued' ? ['', plainLine(statusOf(task))] : []),
    ...[task, ...children.filter(({ needs }) => needs?.approval)].flatMap(needLines),
    ...(result && (!result.report || state === 'cancelled') ? ['', plainLine(result.summary)] : []),
  ];
  return block(lines, format) + (result?.report ? `\n${render(result.report, format, options)}` : '');
}

/** One line, which changes only when there is news. */
export function progressOf(task: TaskTree): string {
  const { children, state } = task;
  if (children.length === 0) return plainLine(`${state}: ${clip(statusOf(task), 300)}`);
  const done = children.filter((child) => child.state === 'done').length;
  const behind = children.filter(({ retry, needs }) => retry ?? needs).flatMap(({ clusters }) => clusters);
  const trouble = behind.length > 0 ? `; no answer yet from ${listOf(behind)}` : '';
  return plainLine(`${state}: ${done} of ${count(children.length, 'cluster')} done${trouble}`);
}
