// The thread of a fleet's report is an incident's, and also follows each card that was asked for in it.
import { investigator } from '../../domain/agents.ts';
import type { Card } from '../../domain/chat.ts';
import type { Intent } from '../../domain/chat-events.ts';
import { awaitedCalls } from '../../domain/task-progress.ts';
import type { TaskTree } from '../../domain/tasks.ts';
import { clip } from '../../domain/text.ts';
import type { Transaction } from '../../domain/work.ts';
import { notice } from './answers.ts';
import type { Response, Turn } from './respond.ts';
import { decideOutside } from './task-approvals.ts';
import { awaitsReply, ifDeclined, openTasks, type TaskPort } from './tasks.ts';

/** The open cards that were asked for in an incident's thread. */
export async function tasksBelow(tx: Transaction, channel: string, thread: string): Promise<TaskTree[]> {
  if (!(await tx.threads.message(channel, thread))) return [];
  const found: TaskTree[] = [];
  for (const { id } of await openTasks(tx)) {
    const chat = (await tx.tasks.record(id))?.chat;
    const task = chat?.channel === channel && chat.thread === thread && (await tx.tasks.get(id));
    if (task) found.push(task);
  }
  return found;
}

function saying(card: Card | undefined): Response {
  return card ? { card } : {};
}

/** A run is about one cluster, so the board takes the question, and answers in the same thread. */
export async function askFleet(request: string, tasks: TaskPort, { tx, said, caller, fleet }: Turn): Promise<Response> {
  const { channel, id, message: thread } = said;
  const asked = { request, among: fleet, key: `${channel} ${id}`, chat: { channel, thread } };
  return saying(ifDeclined(await tasks.add({ ...asked, kind: 'question', agent: investigator }, caller, tx)));
}

/** Cards in one thread are mostly blocked by the same cluster, and another try harms none. */
async function resume(text: string, blocked: TaskTree[], tasks: TaskPort, { tx, caller }: Turn): Promise<Response> {
  const refusals: (Card | undefined)[] = [];
  for (const { id } of blocked) refusals.push(ifDeclined(await tasks.reply(id, text, caller, tx)));
  return saying(refusals.find(Boolean));
}

async function cancel(open: TaskTree[], tasks: TaskPort, { tx, caller }: Turn): Promise<Response> {
  const [task, another] = open.length > 1 ? open.filter(({ requestedBy }) => requestedBy === caller.name) : open;
  if (task && !another) return saying(ifDeclined(await tasks.cancel(task.id, caller, tx)));
  const ways = open.map(({ id, request }, at) => ({
    spans: [`${clip(request, 120)} `, { code: `lookout tasks cancel ${id}` }],
    expendable: at,
  }));
  return { card: notice('Nothing was cancelled: several tasks are open here. Cancel one on its page.', ways) };
}

/** A mention makes a question of any words, so only the mark tells a new question from a reply. */
function replyIn(intent: Intent): string | undefined {
  const isReply = intent.type === 'remark' || (intent.type === 'question' && !/[?？]/.test(intent.text));
  return isReply ? intent.text : undefined;
}

/** Undefined unless what was said is for one of the thread's cards. */
export async function steerTasks(intent: Intent, turn: Turn): Promise<Response | undefined> {
  const { tx, said, tasks } = turn;
  const text = replyIn(intent);
  if (!tasks || (text === undefined && intent.type !== 'cancel' && intent.type !== 'approval')) return undefined;
  const open = await tasksBelow(tx, said.channel, said.message);
  if (intent.type === 'approval') {
    const task = open.find((each) => awaitedCalls(each).some(({ code }) => code === intent.code));
    return task && saying(await decideOutside(intent, task, { ...turn, tasks, subject: { task: task.id } }));
  }
  if (text === undefined) return open.length > 0 ? cancel(open, tasks, turn) : undefined;
  const blocked = open.filter(awaitsReply);
  return blocked.length > 0 ? resume(text, blocked, tasks, turn) : undefined;
}
