import type { Change } from '../domain/report.ts';
import type { Request } from '../domain/request.ts';
import { count } from '../domain/text.ts';
import type { Gate } from '../evidence/gate.ts';
import { changesOf } from '../incidents/changes.ts';
import { gapLines, line, listing } from './mcp-results.ts';

const mostFields = 8;

function itemOf({ summary, fields }: Change): string {
  const shown = fields
    .slice(0, mostFields)
    .map(({ path, from, to }) => `${line(path, 160)}: ${line(from ?? '(none)', 120)} → ${line(to ?? '(none)', 120)}`);
  const more = fields.length > mostFields ? [`and ${fields.length - mostFields} more`] : [];
  return [`- ${line(summary)}`, ...shown, ...more].join('\n  - ');
}

export async function changeList(gate: Gate, { targets: [target] }: Request): Promise<string> {
  const subject = target && target.type !== 'cluster' ? target : undefined;
  const { changes, more, gaps } = await changesOf(gate, { ...subject, namespace: subject?.namespace ?? '' });
  const older = more ? `, without ${count(more, 'older one')}` : '';
  const head = changes.length
    ? `${count(changes.length, 'change')}, newest first${older}. A recent change need not be the cause.`
    : 'No change is on record.';
  return listing(head, changes.map(itemOf), gapLines(gaps));
}
