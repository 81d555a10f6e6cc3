import { present } from '../../domain/reads.ts';
import { count } from '../../domain/text.ts';
import { logRefusal } from '../kubernetes/log-text.ts';
import type { LogSection } from './documents.ts';
import type { StoredLog } from './stored.ts';

const maxLines = 10_000;

/**
 * The newest lines of one container's section of a dump. kubectl dumps logs without the runtime's timestamps, so a
 * time that starts a line is the application's own: it stays in the text, and dates nothing.
 */
export function dumpedLog({ text, finished }: LogSection): StoredLog {
  const refusal = logRefusal(text);
  if (refusal) return refusal;
  const body = text.endsWith('\n') ? text.slice(0, -1) : text;
  const start = startOfTail(body);
  const lines = text === '' ? [] : body.slice(start).split('\n');
  const cuts = [
    ...(start > 0 ? [`Only the newest ${count(maxLines, 'line')} were read.`] : []),
    ...(finished ? [] : ['The dump ends in the middle of this log.']),
  ];
  return present({ lines: lines.map((line) => ({ text: line })), cut: cuts.join(' ') || undefined });
}

function startOfTail(body: string): number {
  let newline = body.length;
  for (let kept = 0; kept < maxLines; kept++) {
    newline = newline > 0 ? body.lastIndexOf('\n', newline - 1) : -1;
    if (newline < 0) return 0;
  }
  return newline + 1;
}
