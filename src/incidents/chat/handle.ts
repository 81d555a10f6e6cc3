import type { Intent, Said } from '../../domain/chat-events.ts';
import { LeaseLost, type Store, type Transaction } from '../../domain/work.ts';
import { createMemoryDesk } from '../../knowledge/memory/curate.ts';
import type { Activity } from '../activity.ts';
import { alertsPerInvestigation } from '../attempt.ts';
import { clustersTold } from '../morning/fleet.ts';
import type { Routing } from '../routing.ts';
import { createRunDesk } from '../runs/desk.ts';
import { insist } from '../worker.ts';
import type { ChatUser } from './hear.ts';
import { rightFor } from './intent.ts';
import { type Looked, look } from './look.ts';
import type { ProposingOptions } from './proposals.ts';
import { report, respond, type Turn } from './respond.ts';
import { runErrand, type TaskPort } from './tasks.ts';
import { placeOf, reply } from './thread.ts';

export interface HandleOptions extends ProposingOptions {
  store: Store;
  users: readonly ChatUser[];
  hasModel: boolean;
  routes?: Routing['routes'];
  /** Without it, a mention starts no task. */
  tasks?: TaskPort | undefined;
}

/** A message is in the room before its id is stored, and after a crash well before. So an unknown one gets time. */
const placeAttempts = 60;
const placeRetryMs = 2000;

/** By the rights that hold now, which a restart may have changed. */
function permitted({ user, intent }: Said, users: readonly ChatUser[]): Intent {
  const can = users.find(({ id }) => id === user)?.can;
  if (!can) return { type: 'refused', why: 'stranger' };
  const right = rightFor(intent);
  return right && !can.includes(right) ? { type: 'refused', why: right } : intent;
}

function auditOf(
  { channel, user, id }: Said,
  incident: string | null,
  intent: Intent,
  run: string | undefined,
): Activity {
  return {
    ...{ type: 'chat-handled', channel, user, event: id, incident, command: intent.type },
    ...(intent.type === 'refused' && { refused: intent.why }),
    ...((intent.type === 'question' || intent.type === 'why') && { question: intent.text }),
    ...(run && { run }),
  };
}

function callerOf({ user }: Said, { users }: HandleOptions): Turn['caller'] {
  return { name: user, can: users.find(({ id }) => id === user)?.can ?? [] };
}

async function settleOutside(tx: Transaction, said: Said, now: number, options: HandleOptions): Promise<Activity[]> {
  const { mention } = said.intent;
  const subject = await tx.threads.subject(said.channel, said.message);
  const mayAppear = !subject && mention !== 'room' && said.attempt < placeAttempts;
  if (mayAppear && (await tx.chatEvents.posting(said.channel))) return [];
  await tx.chatEvents.finish(said);
  const { tasks } = options;
  if (said.run || !(subject || (mention && tasks))) return [];
  const intent = permitted(said, options.users);
  await runErrand(intent, { tx, said, subject, tasks, now, caller: callerOf(said, options) });
  return [auditOf(said, null, intent, undefined)];
}

/** Yields what is to be logged once it is committed. */
async function settle(
  tx: Transaction,
  said: Said,
  looked: Looked | undefined,
  options: HandleOptions,
): Promise<Activity[]> {
  const now = Date.now();
  if (!(await tx.chatEvents.hold(said, now + placeRetryMs))) throw new LeaseLost();
  const place = await placeOf(tx, said.channel, said.message);
  if (!place) return settleOutside(tx, said, now, options);
  const activities: Activity[] = [];
  const store: Store = { ...options.store, runs: tx.runs, transact: (work) => work(tx) };
  const within = { ...options, store, observe: (activity: Activity) => void activities.push(activity) };
  const turn: Turn = {
    ...{ tx, said, now, ...place, hasModel: options.hasModel },
    caller: callerOf(said, options),
    runs: createRunDesk({ ...within, onQueued() {} }),
    memory: createMemoryDesk(within),
    tasks: options.tasks,
    fleet: clustersTold(place.incident, options.routes?.get(said.channel)?.match ?? {}, options.clusters),
  };
  const intent = permitted(said, options.users);
  const response = await (said.run ? report(said.run, turn) : respond(intent, turn, looked));
  const { card, follow } = response;
  if (card) await reply(tx, said.channel, place.incident, { card, report: response.report ?? null }, now);
  await (follow ? tx.chatEvents.follow(said, follow.run, follow.call) : tx.chatEvents.finish(said));
  return said.run ? activities : [auditOf(said, place.incident.id, intent, follow?.run), ...activities];
}

async function lookFor(said: Said, stopping: AbortSignal, options: HandleOptions): Promise<Looked | undefined> {
  const { type } = permitted(said, options.users);
  if (type !== 'changes' && type !== 'recheck' && type !== 'propose') return undefined;
  const place = await options.store.transact((tx) => placeOf(tx, said.channel, said.message));
  const incident = place && (await options.store.incidents.get(place.incident.id, alertsPerInvestigation));
  return incident && look(type, said, incident, stopping, options);
}

/** Does what a claimed event asks, queues the reply and marks the event, in one transaction. */
export async function handle(said: Said, stopping: AbortSignal, options: HandleOptions): Promise<void> {
  const { store, observe } = options;
  const looked = await lookFor(said, stopping, options);
  // An answer cut short by shutdown would blame the cluster for the reads that were abandoned.
  if (stopping.aborted) return void (await store.transact(({ chatEvents }) => chatEvents.hold(said, 0)));
  await insist(async () => {
    for (const activity of await store.transact((tx) => settle(tx, said, looked, options))) observe(activity);
  }, stopping);
}
