import type { VNode } from 'preact';
import { signal, useSignal } from '../signal.ts';

const exact = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'long', hourCycle: 'h23' });
const ticks = signal(0);
setInterval(() => ticks.set(ticks.get() + 1), 30_000);

/** In its largest whole unit, such as "40 s" or "3 h". */
export function roughly(ms: number): string {
  const seconds = Math.floor(Math.abs(ms) / 1000);
  if (seconds < 60) return `${seconds} s`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)} min`;
  return seconds < 48 * 3600 ? `${Math.floor(seconds / 3600)} h` : `${Math.floor(seconds / 86_400)} d`;
}

function relative(ms: number): string {
  if (Math.abs(ms) < 60_000) return 'just now';
  return ms > 0 ? `${roughly(ms)} ago` : `in ${roughly(ms)}`;
}

/** How long ago, kept current. The tooltip has the local time and UTC. */
export function Time({ at }: { at: string | number }): VNode {
  useSignal(ticks);
  const date = new Date(at);
  if (Number.isNaN(date.getTime())) return <span>{at}</span>;
  return (
    <time dateTime={date.toISOString()} title={`${exact.format(date)}\n${date.toISOString()}`}>
      {relative(Date.now() - date.getTime())}
    </time>
  );
}
