import type { TaskRecord } from '../../domain/task-queue.ts';
import type { Planner, TaskFilter, TaskReader, TaskRequest, TaskTree } from '../../domain/tasks.ts';
import { clip, count, iso } from '../../domain/text.ts';
import type { Store, Transaction } from '../../domain/work.ts';
import { createRedactor } from '../../evidence/redact/redactor.ts';
import { maxQuestionLength } from '../../incidents/question.ts';
import { decided, decisionMade } from '../../incidents/runs/approval.ts';
import { type Caller, type Declined, obstacleTo } from '../../incidents/runs/desk.ts';
import type { AuditSettings } from '../audit/settings.ts';
import { withdrawRuns, writesSoFar } from './approvals.ts';
import { follow, noteChange, put, regroup, tell } from './move.ts';
import { note } from './news.ts';
import { cancelled, isSettled, opened, replied, resumed, takesReply } from './rules.ts';
import { withFindings } from './view.ts';

type Answer = Promise<TaskTree | Declined>;

/**
 * Where people ask, answer and cancel, whichever way they come. It rejects only when the database fails. Given a
 * transaction, a change is made within it.
 */
export interface TaskDesk extends Pick<TaskReader, 'list'> {
  add(request: TaskRequest, caller: Caller, tx?: Transaction): Answer;
  reply(id: string, text: string, caller: Caller, tx?: Transaction): Answer;
  decide(id: string, decision: { call: string; approve: boolean }, caller: Caller, tx?: Transaction): Answer;
  cancel(id: string, caller: Caller, tx?: Transaction): Answer;
  get(id: string, tx?: Transaction): Answer;
}

export interface DeskOptions {
  store: Store;
  planner: Planner;
  redact: readonly RegExp[];
  /** For the drift between the clusters of an audit that is not done. */
  audit?: AuditSettings;
  /** Who follows a card of that agent, given what the request asked for. */
  chatFor?(agent: string, asked: TaskRequest['chat']): TaskRequest['chat'];
  /** The agent that takes what is asked in a channel. */
  agentIn?(channel: string): string | undefined;
  now?(): number;
}

const mostRequests = 100;
const mostCards = 5000;
const noSuchTask: Declined = { declined: 'unknown', reason: 'There is no such task.' };
const cannotAsk: Declined = { declined: 'forbidden', reason: 'This user does not have "ask".' };

function conflict(reason: string): Declined {
  return { declined: 'conflict', reason };
}

function badText(what: string, text: string): Declined | undefined {
  if (text.trim() !== '' && text.length <= maxQuestionLength) return undefined;
  return { declined: 'invalid', reason: `A ${what} must be text of 1 to ${count(maxQuestionLength, 'character')}.` };
}

async function lackOfRoom({ tasks }: Transaction, added: number): Promise<Declined | undefined> {
  const open = await tasks.open();
  const total = (of: 'cards' | 'requests'): number => open.reduce((sum, each) => sum + each[of], 0);
  const advice = 'Ask again later, or cancel those that are blocked.';
  if (total('requests') >= mostRequests) {
    return { declined: 'busy', reason: `${mostRequests} requests are already open. ${advice}` };
  }
  if (total('cards') + added <= mostCards) return undefined;
  return { declined: 'busy', reason: `The board holds at most ${count(mostCards, 'open card')}. ${advice}` };
}

/** Returns the card's id. */
async function open(
  tx: Transaction,
  asked: TaskRequest,
  by: string | null,
  now: number,
  options: DeskOptions,
): Promise<string | Declined> {
  const { planner, chatFor = (_agent, chat) => chat } = options;
  const redactor = createRedactor(options.redact);
  const request = redactor.text(asked.request.trim());
  const key = asked.key === undefined ? undefined : JSON.stringify([by, asked.key]);
  const earlier = key === undefined ? undefined : (await tx.tasks.withKey(key))?.task;
  if (earlier) return earlier.request === request ? earlier.id : conflict('That key was used for another request.');
  const agent = asked.agent ?? (asked.chat && options.agentIn?.(asked.chat.channel));
  const plan = planner({ ...asked, request, agent });
  if ('refused' in plan) return { declined: 'invalid', reason: clip(redactor.text(plan.refused), 500) };
  const order = { request, requestedBy: by, chat: chatFor(plan.agent, asked.chat) ?? null };
  const cards = opened(order, plan, () => tx.tasks.newId(now), now);
  const full = await lackOfRoom(tx, cards.length);
  if (full) return full;
  await tx.tasks.add(cards, key);
  noteChange(tx, cards[0].task, by);
  await tell(tx, cards[0], now, { atOnce: true });
  return cards[0].task.id;
}

async function openChildren({ tasks }: Transaction, { task }: TaskRecord): Promise<TaskRecord[]> {
  return (await tasks.children(task.id)).filter((child) => !isSettled(child.task));
}

async function reply(
  tx: Transaction,
  card: TaskRecord,
  text: string,
  by: string | null,
  now: number,
): Promise<Declined | undefined> {
  const children = await openChildren(tx, card);
  const candidates = children.length > 0 ? children : [card];
  const stuck = candidates.filter(({ task }) => takesReply(task));
  if (stuck.length === 0) {
    const approval = candidates.some(({ task }) => task.needs?.approval);
    return conflict(
      approval
        ? 'The task waits for a decision on a call. Approve or refuse that.'
        : `The task is ${card.task.state}, and only a blocked one takes a reply.`,
    );
  }
  for (const each of stuck) {
    const next = resumed(replied(each, by, text, now), now);
    await put(tx, next, { by });
    if (each === card) await follow(tx, next, now);
  }
  if (children.length > 0) await regroup(tx, replied(card, by, text, now), now);
  return undefined;
}

async function decide(
  tx: Transaction,
  card: TaskRecord,
  { call, approve, by }: { call: string; approve: boolean; by: string },
  now: number,
): Promise<Declined | undefined> {
  const approval = card.task.needs?.approval;
  const run = approval && (await tx.runs.head(approval.run));
  if (!run) return conflict('This card is not waiting for approval.');
  if (approval.call !== call)
    return conflict('The task waits for another call. Read it again, and decide on that one.');
  const obstacle = obstacleTo(call, run, now);
  if (obstacle) return conflict(obstacle);
  const decision = { approved: approve, by, at: iso(now) };
  await tx.runs.save(decided(run, decision), now);
  note(tx, decisionMade(run, decision));
  const next = resumed(card, now);
  await put(tx, next, { by });
  await follow(tx, next, now);
  return undefined;
}

async function cancel(
  tx: Transaction,
  card: TaskRecord,
  by: string | null,
  now: number,
): Promise<Declined | undefined> {
  if (card.task.state === 'cancelled') return undefined;
  if (card.task.state === 'done') return conflict('The task is already done.');
  const children = await tx.tasks.children(card.task.id);
  const next = cancelled(
    card,
    by,
    children.map(({ task }) => task),
    now,
  );
  const { result } = next.task;
  if (result && card.task.kind === 'agent') result.summary += ` ${await writesSoFar(tx, card.task.id)}`;
  const ending = [...children.filter(({ task }) => !isSettled(task)), card];
  await withdrawRuns(
    tx,
    ending.map(({ task }) => task),
    now,
  );
  for (const each of ending) {
    await put(tx, each === card ? next : cancelled(each, by, [], now), { by, report: null });
  }
  await follow(tx, next, now);
  return undefined;
}

export function createTaskDesk(options: DeskOptions): TaskDesk {
  const { store, redact, now = Date.now } = options;

  function within<T>(tx: Transaction | undefined, work: (tx: Transaction) => Promise<T>): Promise<T> {
    return tx ? work(tx) : store.transact(work);
  }

  async function get(id: string, tx?: Transaction): Answer {
    const { tasks } = tx ?? store;
    const tree = await tasks.get(id);
    return tree ? withFindings(tree, tasks, options.audit) : noSuchTask;
  }

  async function change(
    id: string,
    given: Transaction | undefined,
    work: (tx: Transaction, card: TaskRecord) => Promise<Declined | undefined>,
  ): Answer {
    const declined = await within(given, async (tx) => {
      const card = await tx.tasks.record(id);
      return card ? work(tx, card) : noSuchTask;
    });
    return declined ?? get(id, given);
  }

  return {
    get,
    list: (filter: TaskFilter) => store.tasks.list(filter),

    async add(request, { name, can }, given) {
      if (!can.includes('ask')) return cannotAsk;
      const id =
        badText('request', request.request) ?? (await within(given, (tx) => open(tx, request, name, now(), options)));
      return typeof id === 'string' ? get(id, given) : id;
    },

    async reply(id, text, { name, can }, given) {
      if (!can.includes('ask')) return cannotAsk;
      return (
        badText('reply', text) ??
        change(id, given, (tx, card) => reply(tx, card, createRedactor(redact).text(text.trim()), name, now()))
      );
    },

    async decide(id, decision, { name, can }, given) {
      if (name === null || !can.includes('approve')) {
        return { declined: 'forbidden', reason: 'Only a named user who has "approve" can decide.' };
      }
      return change(id, given, (tx, card) => decide(tx, card, { ...decision, by: name }, now()));
    },

    async cancel(id, { name, can }, given) {
      return can.includes('ask') ? change(id, given, (tx, card) => cancel(tx, card, name, now())) : cannotAsk;
    },
  };
}
