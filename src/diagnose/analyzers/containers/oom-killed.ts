import { parseQuantity } from '../../../domain/quantity.ts';
import { duration } from '../../../domain/text.ts';
import { touchingContainer } from '../../changes/touches.ts';
import { citeLog, citeObject } from '../../cite.ts';
import { moreMemory } from '../../edits.ts';
import { describeContainer, restartNote, runTime } from '../../graph/containers.ts';
import type { Exit, ExitReading } from './exit.ts';

/** Only the runtime's word proves it: exit 137 is any SIGKILL, from a probe or a rollout too. */
export function oomKilled({ container, workload, log }: Exit): ExitReading | undefined {
  const { pod, name, spec, exit } = container;
  const atStart = /OOM-killed|memory limit too low/.test(exit?.message ?? '');
  if (exit?.reason !== 'OOMKilled' && !atStart) return undefined;
  const limit = spec.resources?.limits?.memory ?? pod.spec?.resources?.limits?.memory;
  const lived = runTime(exit);
  const when = lived === undefined || lived < 1000 ? 'as it started' : `${duration(lived)} after it started`;
  const weigh = touchingContainer(
    name,
    [/limits\.memory$/, 2],
    [/\.env\[[^\]]*(MEM|HEAP|CACHE|OPTS|OPTIONS|WORKERS|SIZE|BUFFER|BATCH)/i, 2],
    [/\.(image|command|args)\b/, 1],
    [/\.env(?!\[[^\]]*(LOG|VERSION|TRACE))/i, 1],
  );
  return {
    cause: 'oom-killed',
    problem: `${describeContainer(container)} runs out of memory${limit ? ` at its ${limit} limit` : ''}`,
    explanation: limit
      ? `The kernel killed ${describeContainer(container)} (OOMKilled) ${when}, when it reached its memory limit of ${limit}${restartNote(container)}.`
      : `The kernel killed ${describeContainer(container)} (OOMKilled) ${when}${restartNote(container)}. It has no memory limit, so the node itself ran out.`,
    evidence: [
      citeObject(pod, { container: name, resources: spec.resources ?? {} }),
      ...citeLog(log.query, log.digest?.tail.slice(-5) ?? []),
    ],
    fix: limit
      ? `Raise the memory limit above ${limit}, or reduce what the application holds.`
      : 'Set a memory request that covers its use, and a limit.',
    ...(limit && moreMemory(workload.object, name, limit)),
    // A limit that went up did not cause it.
    touches: (field) =>
      field.path.endsWith('limits.memory') && field.from && parseQuantity(field.to ?? '1Ei') > parseQuantity(field.from)
        ? 0
        : weigh(field),
  };
}
