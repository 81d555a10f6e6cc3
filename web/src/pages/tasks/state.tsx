import type { VNode } from 'preact';
import type { TaskHead, TaskState } from '../../../../src/domain/tasks.ts';
import { Badge, type Tone } from '../../components/index.ts';

const looks: Record<TaskState, [Tone, string]> = {
  queued: ['neutral', 'Queued'],
  running: ['info', 'Running'],
  waiting: ['info', 'Waiting for clusters'],
  blocked: ['warning', 'Blocked'],
  done: ['ok', 'Done'],
  cancelled: ['neutral', 'Cancelled'],
};

export function State({ task: { state, needs } }: { task: TaskHead }): VNode {
  const [tone, words] = looks[state];
  return <Badge tone={tone}>{needs?.approval ? 'Needs approval' : words}</Badge>;
}

export function isOpen({ state }: TaskHead): boolean {
  return state !== 'done' && state !== 'cancelled';
}

/** The one thing to know of a card. */
export function newsOf({ needs, retry, result, steps }: TaskHead): string | undefined {
  if (retry && !needs) return `Will try again: ${retry.reason}`;
  return needs?.text ?? result?.summary ?? steps.find(({ done }) => !done)?.title;
}
