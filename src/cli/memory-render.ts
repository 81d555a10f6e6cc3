import { literal } from '../channels/render/markdown.ts';
import { plainLine, visibleJson } from '../channels/render/plain.ts';
import type { Format } from '../channels/render/render.ts';
import type { MemoryEntry } from '../domain/memory.ts';
import { describeRef } from '../domain/objects.ts';
import { clip, count } from '../domain/text.ts';
import type { Page } from '../knowledge/memory/curate-search.ts';
import type { ImportSummary } from '../knowledge/memory/import.ts';

function json(value: unknown): string {
  return `${visibleJson(value, 2)}\n`;
}

function table(rows: string[][], format: Format): string {
  if (format === 'markdown') {
    const cell = (text: string): string => literal(plainLine(text)).replace(/(?<!\\)\|/g, '\\|');
    const [head = [], ...body] = rows.map((row) => row.map(cell));
    return [head, head.map(() => '---'), ...body].map((row) => `| ${row.join(' | ')} |\n`).join('');
  }
  const cells = rows.map((row) => row.map(plainLine));
  const widths = cells.reduce((most, row) => row.map((text, at) => Math.max(text.length, most[at] ?? 0)), [0]);
  const lines = cells.map((row) => row.map((text, at) => text.padEnd(widths[at] ?? 0)).join('  '));
  return lines.map((line) => `${line.trimEnd()}\n`).join('');
}

export function renderList(page: Page, whenEmpty: string, format: Format): string {
  if (format === 'json') return json(page);
  if (page.items.length === 0) return `${plainLine(whenEmpty)}\n`;
  const rows = page.items.map(({ id, origin, standing, count: times, lastSeen, object, title, text }) => [
    id,
    origin,
    standing,
    origin === 'note' ? '' : String(times),
    lastSeen.slice(0, 10),
    object ? describeRef(object) : '',
    clip(origin === 'note' ? text : title, 100),
  ]);
  return table([['ID', 'ORIGIN', 'STANDING', 'TIMES', 'LAST SEEN', 'ABOUT', 'TITLE'], ...rows], format);
}

export function renderEntry(entry: MemoryEntry, done: string, format: Format): string {
  if (format === 'json') return json(entry);
  const { origin, object, firstSeen, lastSeen } = entry;
  const span = [...new Set([firstSeen, lastSeen].map((time) => time.slice(0, 10)))].join(' to ');
  const said = origin === 'note' ? { Note: entry.text, Written: span } : { Title: entry.title, Cause: entry.text };
  const rows = Object.entries({
    Entry: entry.id,
    Standing: `${entry.standing} (${origin})`,
    By: entry.by,
    About: object && `${describeRef(object)}${object.cluster && ` in ${object.cluster}`}`,
    ...said,
    'Cause id': entry.cause,
    Alerts: entry.alerts.join(', '),
    Evidence: entry.evidence,
    Recovery: entry.recovery,
    Seen:
      origin !== 'note' && (entry.count > 0 ? `${count(entry.count, 'time')}, ${span}` : `${span}, not yet resolved`),
    Incident: entry.incident,
    Expires: entry.expiresAt?.slice(0, 10) ?? 'never',
  }).flatMap(([label, value]) => (value ? [[label, value]] : []));
  const fixes = entry.fixes.map((fix) => ['Tried', `${fix.summary} (worked ${fix.worked}, failed ${fix.failed})`]);
  return `${done && `${done}\n\n`}${table([...rows, ...fixes], format)}`;
}

export function renderImport(summary: ImportSummary, format: Format): string {
  if (format === 'json') return json(summary);
  const { imported, updated, known, skipped } = summary;
  const rest = [updated > 0 && `updated ${updated}`, known > 0 && `already knew ${known}`, `skipped ${skipped.length}`];
  const line = `${[`Imported ${count(imported, 'incident')}`, ...rest.filter(Boolean)].join(', ')}.\n`;
  const rows = skipped.map(({ file, line: at, reason }) => [`${file}:${at}`, reason]);
  return rows.length === 0 ? line : `${table([['SKIPPED', 'BECAUSE'], ...rows], format)}\n${line}`;
}
