import type { Card } from '../../domain/chat.ts';
import type { Intent, Said } from '../../domain/chat-events.ts';
import { progressCard } from '../../domain/task-progress.ts';
import type { TaskHead, TaskRequest, TaskState, TaskTree } from '../../domain/tasks.ts';
import { clip, iso } from '../../domain/text.ts';
import type { Subject } from '../../domain/threads.ts';
import type { Transaction } from '../../domain/work.ts';
import type { Caller, Declined } from '../runs/desk.ts';
import { notice, part, refusalCard } from './answers.ts';
import { decideOutside } from './task-approvals.ts';

type Answer = Promise<TaskTree | Declined>;

/** The task board, which is a layer above this one. */
export interface TaskPort {
  add(request: TaskRequest, caller: Caller, tx?: Transaction): Answer;
  reply(id: string, text: string, caller: Caller, tx?: Transaction): Answer;
  decide(id: string, decision: { call: string; approve: boolean }, caller: Caller, tx?: Transaction): Answer;
  cancel(id: string, caller: Caller, tx?: Transaction): Answer;
}

/** One event being handled outside an incident's thread. */
export interface Errand {
  tx: Transaction;
  said: Said;
  /** What the thread is about. None for a mention that starts one. */
  subject: Subject | undefined;
  caller: { name: string; can: readonly string[] };
  tasks: TaskPort | undefined;
  now: number;
}

const openStates: TaskState[] = ['blocked', 'running', 'waiting', 'queued'];
const mostListed = 10;
const noTask = 'No task is followed in this thread. Say "tasks" for those that are open.';

const commands = [
  ['tasks', 'lists what is open'],
  ['status', "the progress of this thread's task"],
  ['cancel', 'ends it'],
  ['approve, deny', 'decides on a call or a diff that waits, by the code on its card'],
] as const;

function helpCard(): Card {
  return notice('Mention Lookout with a request, and it becomes a task.', [
    ...commands.map(([code, what]) => ({ spans: [{ code }, `: ${what}`], expendable: 0 })),
    part('A blocked task', 'Reply in its thread, and it goes on.', 1),
  ]);
}

export async function openTasks({ tasks }: Transaction): Promise<TaskHead[]> {
  const open: TaskHead[] = [];
  for (const state of openStates) open.push(...(await tasks.list({ state, limit: 100 })).items);
  return open;
}

export async function openTasksCard(tx: Transaction): Promise<Card> {
  const open = await openTasks(tx);
  if (open.length === 0) return notice('No task is open.');
  const lines = open.slice(0, mostListed).map(({ id, state, request, requestedBy }, at) => ({
    label: state,
    spans: [`${clip(request, 120)}${requestedBy ? ` (${requestedBy})` : ''} `, { code: id }],
    expendable: at,
  }));
  const more = open.length > mostListed ? [part('Left out', `${open.length - mostListed} more.`, 0)] : [];
  return notice(open.length === 1 ? 'One task is open.' : `${open.length} tasks are open.`, [...lines, ...more]);
}

export function awaitsReply({ children, ...task }: TaskTree): boolean {
  const cards = children.some(({ state }) => state === 'blocked') ? children : [task];
  return cards.some(({ state, needs }) => state === 'blocked' && !needs?.approval);
}

/** What succeeds needs no answer, since the task's own message shows it. */
export function ifDeclined(result: TaskTree | Declined): Card | undefined {
  return 'declined' in result ? notice(result.reason) : undefined;
}

async function start(request: string, tasks: TaskPort, { tx, said, caller }: Errand): Promise<Card | undefined> {
  const { channel, id, message: thread } = said;
  const task = await tasks.add({ request, key: `${channel} ${id}`, chat: { channel, thread } }, caller, tx);
  if (!('declined' in task)) await tx.threads.putSubject(channel, thread, { task: task.id });
  return ifDeclined(task);
}

async function hearWords(text: string, task: TaskTree | undefined, errand: Errand): Promise<Card | undefined> {
  const { tx, said, caller, tasks, subject } = errand;
  if (!tasks) return undefined;
  if (task && awaitsReply(task)) return ifDeclined(await tasks.reply(task.id, text, caller, tx));
  if (!said.intent.mention) return undefined;
  // A thread follows one thing at a time, so that "cancel" and "approve" have one meaning in it.
  const taken = task ? openStates.includes(task.state) : subject !== undefined;
  if (!taken) return start(text, tasks, errand);
  return notice('This thread follows something else. Mention Lookout in a new message for another request.');
}

function refusal({ why }: Extract<Intent, { type: 'refused' }>, { intent }: Said): Card | undefined {
  if (why === 'stranger' || why === 'long' || why === 'rate') return refusalCard(why);
  const talk = !intent.mention && (intent.type === 'remark' || intent.type === 'question');
  return talk ? undefined : notice(`That needs "${why}" in the user's "can" for this channel.`);
}

async function answer(intent: Intent, errand: Errand): Promise<Card | undefined> {
  const { tx, subject, tasks, caller, said } = errand;
  const task = subject && 'task' in subject ? await tx.tasks.get(subject.task) : undefined;
  switch (intent.type) {
    case 'refused':
      return refusal(intent, said);
    case 'tasks':
      return openTasksCard(tx);
    case 'status':
      return task ? progressCard(task) : openTasksCard(tx);
    case 'cancel':
      return task && tasks ? ifDeclined(await tasks.cancel(task.id, caller, tx)) : notice(noTask);
    case 'approval':
      return decideOutside(intent, task, errand);
    case 'why':
      return hearWords(`why is ${intent.text.replace(/( (in|-n) \S+)?$/, ' failing$1')}?`, task, errand);
    case 'question':
    case 'remark':
      return hearWords(intent.text, task, errand);
    // An incident's commands, and a natural way to answer a blocked task.
    case 'note':
    case 'recheck': {
      const text = intent.type === 'note' ? `Note: ${intent.text}` : intent.type;
      return task && awaitsReply(task) ? hearWords(text, task, errand) : helpCard();
    }
    case 'verdict':
      return undefined;
    default:
      return helpCard();
  }
}

/** Does what was asked, and queues the answer if there is one. */
export async function runErrand(intent: Intent, errand: Errand): Promise<void> {
  const { tx, said, subject, now } = errand;
  const card = await answer(intent, errand);
  if (!card) return;
  const followed = subject && 'task' in subject ? await tx.threads.ofTask(subject.task, said.channel) : undefined;
  // A button's message is itself in a thread, and can start none.
  const thread = followed?.root ?? said.message;
  // Not the task's id, under which newer progress would take the answer's place.
  const incident = {
    ...{ id: `thread ${thread}`, state: 'open' as const, cluster: '', subject: '', openedAt: iso(now) },
    ...{ updatedAt: iso(now), resolvedAt: null, mergedInto: null, alerts: [], alertCount: 0 },
    ...{ episodes: 0, investigations: 0 },
  };
  await tx.outbox.add([said.channel], { event: 'reply', incident, report: null, card, thread, outside: true }, now);
}
