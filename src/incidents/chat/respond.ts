import type { Card } from '../../domain/chat.ts';
import type { Intent, Said } from '../../domain/chat-events.ts';
import type { Incident } from '../../domain/incidents.ts';
import type { Report } from '../../domain/report.ts';
import { clip, sentence } from '../../domain/text.ts';
import type { Transaction } from '../../domain/work.ts';
import type { MemoryDesk } from '../../knowledge/memory/curate.ts';
import type { RunDesk } from '../runs/desk.ts';
import { answerCard, helpCard, notice, refusalCard, statusCard } from './answers.ts';
import { decide, isWaiting, waitingCard } from './approvals.ts';
import { askFleet, steerTasks } from './fleet-thread.ts';
import type { Looked } from './look.ts';
import { decideOnProposal } from './proposals.ts';
import { openTasksCard, type TaskPort } from './tasks.ts';

/** One event being handled. The desks write within `tx`, so the deed and its reply are stored together or not at all. */
export interface Turn {
  tx: Transaction;
  said: Said;
  incident: Incident;
  /** The revision that the event's message showed. */
  shown: Report | undefined;
  caller: { name: string; can: readonly string[] };
  runs: RunDesk;
  memory: MemoryDesk;
  tasks?: TaskPort | undefined;
  /** The clusters of the thread's report, if it is a fleet's. */
  fleet?: string[] | undefined;
  hasModel: boolean;
  now: number;
}

export interface Response {
  card?: Card;
  /** The incident's report that the card shows, so that it can be judged. */
  report?: Report | null;
  /** The run that has more to say, and the call of it that the card shows. */
  follow?: { run: string; call: string | null };
}

async function ask(question: string, turn: Turn): Promise<Response> {
  const { runs, tasks, fleet, incident, caller } = turn;
  if (tasks && fleet) return askFleet(question, tasks, turn);
  const run = await runs.ask({ question, incident: incident.id }, caller);
  return 'declined' in run ? { card: notice(run.reason) } : { follow: { run: run.id, call: null } };
}

async function judge(right: boolean, { memory, incident, shown, caller }: Turn): Promise<Card> {
  if (incident.mergedInto)
    return notice(`Mark it in the thread of incident ${incident.mergedInto}, where this goes on.`);
  if (!shown) return notice("That message is not the incident's diagnosis. Mark the report, or leave a note.");
  const entry = await memory.judge({ ...incident, report: shown }, right, caller.name);
  if ('declined' in entry) return notice(entry.reason);
  if (entry.standing === 'corrected') return notice(sentence(`A person's correction stands: ${clip(entry.title)}`));
  const marked = sentence(`Marked ${right ? 'right' : 'wrong'}: ${clip(entry.title)}`);
  return notice(right ? marked : `${marked} Say "note" and the real cause, and Lookout will recall it.`);
}

async function note(text: string, { memory, incident, caller }: Turn): Promise<Card> {
  const entry = await memory.note({ text, object: incident.report?.findings[0]?.object }, caller.name);
  return notice('declined' in entry ? entry.reason : 'Noted.');
}

/** What a recheck finds reaches the incident itself the usual way, through an investigation. */
async function passOn({ card, digest }: Looked, { tx, incident, now }: Turn): Promise<Response> {
  const head = await tx.incidents.head(incident.mergedInto ?? incident.id);
  if (digest && head?.resolvedAt === null && head.digest !== digest)
    await tx.queue.enqueue(head.id, head.severity, now);
  return card ? { card } : {};
}

async function refuse({ why }: Extract<Intent, { type: 'refused' }>, { tx, said, incident }: Turn): Promise<Response> {
  if (said.intent.type === 'remark' && why !== 'rate') return {};
  const tell = why === 'long' || why === 'rate' || (await tx.chatEvents.firstRefusal(said, incident.id, why));
  return tell ? { card: refusalCard(why) } : {};
}

/** For an event whose run has ended, or waits. */
export async function report(id: string, { tx, said, hasModel }: Turn): Promise<Response> {
  const run = await tx.runs.get(id);
  if (!run) return { card: notice('The answer is no longer stored. Ask again.') };
  if (isWaiting(run)) return { card: waitingCard(run), follow: { run: id, call: run.waitingFor.call } };
  if (run.state !== 'done') return { follow: { run: id, call: null } };
  if (!run.report) return { card: notice(`There is no answer. ${run.reason ?? ''}`.trim()) };
  // Code's report is all that "why" asks for.
  const complete = said.intent.type === 'why' && !hasModel;
  const gaps = run.report.gaps.filter(({ source }) => !complete || source !== 'model');
  return { card: answerCard({ ...run.report, gaps }) };
}

/** `looked` is given for the intents that read the cluster. */
export async function respond(intent: Intent, turn: Turn, looked: Looked | undefined): Promise<Response> {
  const steered = await steerTasks(intent, turn);
  if (steered) return steered;
  switch (intent.type) {
    case 'refused':
      return refuse(intent, turn);
    case 'help':
      return { card: helpCard(turn.hasModel) };
    case 'tasks':
      return { card: await openTasksCard(turn.tx) };
    case 'cancel':
      return { card: notice("Only a task can be cancelled, in the task's own thread.") };
    case 'remark':
      return {};
    case 'status':
      return { card: statusCard(turn.incident, turn.now), report: turn.incident.report };
    case 'changes':
    case 'recheck':
    case 'propose':
      return looked ? passOn(looked, turn) : { card: notice('Lookout could not look. Try again.') };
    case 'why':
      // In this form the word can only be a name, so the answer says if nothing has it.
      return ask(`why is ${intent.text.replace(/( (in|-n) \S+)?$/, ' failing$1')}?`, turn);
    case 'question':
      return ask(intent.text, turn);
    case 'note':
      return { card: await note(intent.text, turn) };
    case 'verdict':
      return { card: await judge(intent.right, turn) };
    case 'approval':
      return (await decideOnProposal(intent, turn)) ?? { card: await decide(intent, turn) };
  }
}
