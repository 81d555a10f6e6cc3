import { approvalCode } from './approval-subjects.ts';
import type { Card, CardPart } from './chat.ts';
import type { TaskHead, TaskNeed, TaskState, TaskTree } from './tasks.ts';
import { clip, count, listOf } from './text.ts';

/** A call that one of a request's cards waits to have approved. */
export interface AwaitedCall {
  card: TaskHead;
  approval: NonNullable<TaskNeed['approval']>;
  subject: string;
  code: string;
}

const stateWords: Record<TaskState, string> = {
  queued: 'Queued',
  running: 'Working',
  waiting: 'Working',
  blocked: 'Blocked',
  done: 'Done',
  cancelled: 'Cancelled',
};

export function awaitedCalls(task: TaskTree): AwaitedCall[] {
  return [task, ...task.children].flatMap((card) => {
    const approval = card.state === 'blocked' ? card.needs?.approval : undefined;
    if (!approval) return [];
    const subject = `${approval.run}:${approval.call}`;
    return [{ card, approval, subject, code: approvalCode(subject) }];
  });
}

function line(label: string, text: string | false | null | undefined, expendable: number): CardPart[] {
  return text ? [{ label, spans: [clip(text, 600)], expendable }] : [];
}

function clustersOf(cards: TaskHead[]): string {
  return listOf(cards.flatMap(({ clusters }) => clusters));
}

/** Where a request stands. It never offers an approval, since it is edited. */
export function progressCard(task: TaskTree): Card {
  const { id, state, request, steps, children, result, needs, retry, replies } = task;
  const over = state === 'done' || state === 'cancelled';
  const having = (...states: TaskState[]): TaskHead[] => children.filter((child) => states.includes(child.state));
  const tally = children.length > 0 && `${having('done').length} of ${count(children.length, 'cluster')}`;
  const failing = having('queued', 'running', 'blocked').filter((child) => child.needs ?? child.retry);
  const pending = having('queued', 'running').filter((child) => !failing.includes(child));
  const trouble = failing.map(
    (child) => `${clustersOf([child])}: ${clip((child.needs?.text ?? child.retry?.reason) || '', 160)}`,
  );
  const reply = replies.at(-1);
  const parts: CardPart[] = [
    ...line('Clusters', tally || clustersOf([task]), 0),
    {
      label: 'Steps',
      spans: [],
      block: steps.map(({ title, done }) => `[${done ? 'x' : ' '}] ${title}`).join('\n'),
      expendable: 2,
    },
    ...line('So far', !over && result?.summary, 1),
    ...line('Waiting for', pending.length > 0 && clustersOf(pending), 3),
    ...trouble.slice(0, 3).flatMap((text) => line('Missing', text, 1)),
    ...line('Also missing', failing.length > 3 && clustersOf(failing.slice(3)), 1),
    ...line('Left out', having('cancelled').length > 0 && clustersOf(having('cancelled')), 3),
    ...line('Will try again', retry?.reason, 1),
    ...line('Needs', children.length === 0 && needs?.text, 0),
    ...line('Last reply', !over && reply && `${reply.text}${reply.by ? ` (${reply.by})` : ''}`, 4),
    { label: 'Task', spans: [{ code: id }], expendable: 5 },
  ];
  const tone = state === 'blocked' ? 'warning' : 'info';
  return { tone, headline: `${stateWords[state]}: ${clip(request, 160)}`, parts, links: [], actions: [] };
}
