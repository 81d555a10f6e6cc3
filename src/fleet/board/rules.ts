// Every way in which a card can change. Each transition is pure, and returns the card as it is to be stored.
import type { TaskRecord } from '../../domain/task-queue.ts';
import type { StepOutcome, TaskHead, TaskNeed, TaskPlan, TaskResult } from '../../domain/tasks.ts';
import { clip, count, iso, listOf, sentence } from '../../domain/text.ts';

/** The waits between five tries, which add up to 10 minutes. */
const waitsMs = [15_000, 45_000, 180_000, 360_000];
export const mostTries = waitsMs.length + 1;
const repliesKept = 20;
const linesShown = 5;

export function isSettled({ state }: TaskHead): boolean {
  return state === 'done' || state === 'cancelled';
}

export function nextStep({ steps }: TaskHead): number {
  return steps.findIndex(({ done }) => !done);
}

/** Only a running card has a lease, and only a blocked one has needs. */
function moved(card: TaskRecord, changes: Partial<TaskHead>, now: number, dueAt: number | null = null): TaskRecord {
  const task = { ...card.task, needs: null, retry: null, ...changes, updatedAt: iso(now) };
  return { ...card, task, dueAt, lease: null };
}

/** A wait for approval is due all the time, since what ends it happens to the run and not to the card. */
function blocked(card: TaskRecord, needs: TaskNeed, now: number, attempts = card.task.attempts): TaskRecord {
  return moved(card, { state: 'blocked', needs, attempts }, now, needs.approval ? now : null);
}

type Order = Pick<TaskHead, 'request' | 'requestedBy'> & Pick<TaskRecord, 'chat'>;

/** The request's card, and then its children. */
export function opened(
  { chat, ...order }: Order,
  plan: TaskPlan,
  newId: () => string,
  now: number,
): [TaskRecord, ...TaskRecord[]] {
  const { kind, agent, clusters, namespace, childSteps } = plan;
  function cardOf(parent: string | null, on: string[], titles: string[]): TaskRecord {
    const task: TaskHead = {
      ...{ id: newId(), parent, kind, ...order, agent, clusters: on, namespace, state: 'queued' },
      steps: titles.map((title) => ({ title, done: false })),
      ...{ attempts: 0, retry: null, needs: null, replies: [], result: null, createdAt: iso(now), updatedAt: iso(now) },
    };
    return { task, dueAt: now, lease: null, chat: parent === null ? chat : null };
  }
  const card = cardOf(null, clusters, plan.steps);
  const children = childSteps ? clusters.map((cluster) => cardOf(card.task.id, [cluster], childSteps)) : [];
  return children.length > 0 ? [moved(card, { state: 'waiting' }, now), ...children] : [card];
}

export function claimed(card: TaskRecord, lease: string, until: number, now: number): TaskRecord {
  return { ...moved(card, { state: 'running', retry: card.task.retry }, now, until), lease };
}

/** At a clean shutdown, which is no try. */
export function released(card: TaskRecord, now: number): TaskRecord {
  return moved(card, { state: 'queued', retry: card.task.retry }, now, now);
}

function failed(card: TaskRecord, reason: string, now: number, waitMs = waitsMs[card.task.attempts] ?? 0): TaskRecord {
  const attempts = card.task.attempts + 1;
  if (attempts >= mostTries) {
    const text = `${sentence(reason)} That was try ${attempts} of ${mostTries}. Reply to try again, or cancel.`;
    return blocked(card, { text }, now, attempts);
  }
  return moved(card, { state: 'queued', attempts, retry: { reason, at: iso(now + waitMs) } }, now, now + waitMs);
}

/** Its lease ran out. That is a try, so that a card which brings the server down ends up blocked. */
export function abandoned(card: TaskRecord, now: number): TaskRecord {
  return failed(card, 'Lookout stopped while it worked on this.', now, 0);
}

function headOf({ report, ...result }: TaskResult): NonNullable<TaskHead['result']> {
  return result;
}

/** What the running card's next step came to. It keeps its lease for the step after. */
export function stepped(card: TaskRecord, outcome: StepOutcome, now: number): TaskRecord {
  if (outcome.outcome === 'retry') return failed(card, outcome.reason, now);
  if (outcome.outcome === 'blocked') return blocked(card, outcome.needs, now);
  const step = nextStep(card.task);
  const steps = card.task.steps.map((each, at) => (at === step ? { ...each, done: true } : each));
  const result = outcome.result ? headOf(outcome.result) : card.task.result;
  if (steps.some(({ done }) => !done)) return { ...moved(card, { steps, result }, now, card.dueAt), lease: card.lease };
  if (!outcome.result) return failed(card, 'The last step gave no result.', now);
  return moved(card, { state: 'done', steps, result }, now);
}

export function takesReply({ state, needs }: TaskHead): boolean {
  return state === 'blocked' && !needs?.approval;
}

export function resumed(card: TaskRecord, now: number): TaskRecord {
  return moved(card, { state: 'queued', attempts: 0 }, now, now);
}

/** Only keeps the words. */
export function replied(card: TaskRecord, by: string | null, text: string, now: number): TaskRecord {
  const replies = [...card.task.replies, { at: iso(now), by, text }].slice(-repliesKept);
  return { ...card, task: { ...card.task, replies, updatedAt: iso(now) } };
}

function obstacleOf({ needs, retry }: TaskHead): string | undefined {
  return needs?.text.replace(/ That was try \d.*$/, '') ?? retry?.reason;
}

/** Its result says what stood in its way. With `children`, it keeps what they found. */
export function cancelled(card: TaskRecord, by: string | null, children: TaskHead[], now: number): TaskRecord {
  const rest = children.length > 0 ? soFar(children)?.summary : obstacleOf(card.task);
  const summary = `Cancelled${by === null ? '' : ` by ${by}`}. ${rest ?? ''}`.trim();
  const proposals = [card.task, ...children].flatMap(({ result }) => result?.proposals ?? []);
  const result = { summary, ...(proposals.length > 0 && { proposals: [...new Set(proposals)] }) };
  return moved(card, { state: 'cancelled', result }, now);
}

/** Why a child that is not done has given no answer. */
export function lackOf(child: TaskHead): string {
  if (child.state === 'cancelled') return child.result?.summary ?? 'Cancelled.';
  return obstacleOf(child) ?? 'It has not answered yet.';
}

function namesOf(children: TaskHead[]): string {
  return listOf(children.flatMap(({ clusters }) => clusters));
}

/** `a and b: text`, with the children that say the same together. */
function byText(children: TaskHead[], textOf: (child: TaskHead) => string): string {
  const groups = new Map<string, TaskHead[]>();
  for (const child of children) {
    const text = textOf(child);
    groups.set(text, groups.get(text) ?? []);
    groups.get(text)?.push(child);
  }
  const lines = [...groups]
    .slice(0, linesShown)
    .map(([text, same]) => `${namesOf(same)}: ${sentence(clip(text, 300))}`);
  const others = [...groups.values()].slice(linesShown).flat();
  return [...lines, ...(others.length > 0 ? [`See also ${namesOf(others)}.`] : [])].join(' ');
}

function soFar(children: TaskHead[]): TaskHead['result'] {
  const done = children.filter(({ state }) => state === 'done');
  if (done.length === 0) return null;
  const lacking = children.filter(({ state }) => state !== 'done');
  const tally = `Answers from ${done.length} of ${count(children.length, 'cluster')}`;
  const found = byText(done, ({ result }) => result?.summary ?? '');
  return { summary: `${tally}${lacking.length > 0 ? `, none from ${namesOf(lacking)}` : ''}. ${found}` };
}

/** A parent, after a change to one of its children. It is queued only once all are settled, and they stay so. */
export function followed(parent: TaskRecord, children: TaskHead[], now: number): TaskRecord {
  const open = children.filter((child) => !isSettled(child));
  const result = soFar(children);
  if (open.length === 0) return moved(parent, { state: 'queued', result }, now, now);
  if (open.some(({ state }) => state !== 'blocked')) return moved(parent, { state: 'waiting', result }, now);
  // A decision is made on the child itself, since two children's calls may have the same id.
  const advice = open.some(takesReply) ? 'Reply to try again' : "Decide on each cluster's card";
  const text = `${byText(open, lackOf)} ${advice}, or cancel a cluster's card to end without it.`;
  return moved(parent, { state: 'blocked', result, needs: { text } }, now);
}
