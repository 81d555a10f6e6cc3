import { spelledOut } from '../../channels/render/plain.ts';
import { approvalCode } from '../../domain/approval-subjects.ts';
import { type Card, type CardPart, longestCall } from '../../domain/chat.ts';
import type { Intent } from '../../domain/chat-events.ts';
import type { RunHead } from '../../domain/run-queue.ts';
import { clip } from '../../domain/text.ts';
import { approvalSubject } from '../../domain/threads.ts';
import { notice, part } from './answers.ts';
import { echoMs } from './proposals.ts';
import type { Turn } from './respond.ts';

type Waiting = RunHead & { waitingFor: NonNullable<RunHead['waitingFor']> };
type Decision = Extract<Intent, { type: 'approval' }>;

export function isWaiting(run: RunHead): run is Waiting {
  return run.state === 'waiting' && run.waitingFor !== null;
}

function subject({ id, waitingFor }: Waiting): string {
  return approvalSubject({ run: id, waitingFor }) ?? '';
}

function codeOf(run: Waiting): string {
  return approvalCode(subject(run));
}

function fitsAnywhere({ waitingFor }: Waiting): boolean {
  return spelledOut(`${waitingFor.tool} ${waitingFor.arguments}`).length <= longestCall;
}

/** The code is expendable and the call is not, so a card that was shortened offers no way to approve. */
function callParts(run: Waiting): CardPart[] {
  const { tool, arguments: given } = run.waitingFor;
  const code = codeOf(run);
  const how = fitsAnywhere(run)
    ? [{ code: `approve ${code}` }, ' or ', { code: `deny ${code}` }]
    : ['On the page of run ', { code: run.id }];
  return [
    { label: 'Call', spans: [{ code: tool }], block: spelledOut(given), expendable: 0 },
    { label: 'Decide', spans: how, expendable: 1 },
  ];
}

export function waitingCard(run: Waiting): Card {
  const asked = run.question ? [part('Question', clip(run.question), 2)] : [];
  const headline = `The model waits for approval to call ${clip(run.waitingFor.tool, 80)}.`;
  return {
    ...notice(headline, [...callParts(run), ...asked], 'warning'),
    actions: [true, false].map((approve) => ({
      text: approve ? 'Approve' : 'Deny',
      action: { type: 'approval', subject: subject(run), approve },
    })),
  };
}

/** Whether a call of any of the thread's runs was decided just before the word was heard. */
async function followsAnother({ id, incident }: Waiting, { tx, said }: Turn): Promise<boolean> {
  const isRecent = (at: number): boolean => said.heardAt - at < echoMs;
  const { items } = await tx.runs.list({ incident: incident ?? undefined, limit: 50 });
  for (const each of new Set([id, ...items.filter(({ updatedAt }) => isRecent(updatedAt)).map((run) => run.id)])) {
    const run = await tx.runs.get(each);
    const earlier = (run?.trajectory?.steps ?? []).filter((step) => step.type === 'approval');
    if ([...earlier, run?.decision].some((made) => made && isRecent(Date.parse(made.at)))) return true;
  }
  return false;
}

/** Whether a word that names no call can only mean this one: the thread showed it first, and no other just before. */
async function isPlainlyMeant(run: Waiting, turn: Turn): Promise<boolean> {
  const { tx, said, incident } = turn;
  const { channel, heardAt } = said;
  const told =
    run.question === null
      ? (await tx.threads.get(incident.id, channel))?.gist.approval === subject(run)
      : (await tx.chatEvents.shownCall(channel, run.id)) === run.waitingFor.call;
  if (!told || run.updatedAt > heardAt) return false;
  if (await tx.chatEvents.undelivered(channel, incident.id, run.updatedAt)) return false;
  return !(await followsAnother(run, turn));
}

export async function decide(decision: Decision, turn: Turn): Promise<Card> {
  const { tx, incident, runs, caller } = turn;
  const ids = [incident.id, incident.mergedInto];
  const waiting = (await tx.runs.unfinished())
    .filter(isWaiting)
    .filter((run) => run.incident && ids.includes(run.incident));
  const named = decision.subject ?? decision.code;
  const [run, another] = named ? waiting.filter((each) => [subject(each), codeOf(each)].includes(named)) : waiting;
  if (!run && decision.code) {
    return notice('Nothing with that code waits for approval. If a diff has changed, use the code on its newest card.');
  }
  if (!run) return notice(named ? 'That call is not waiting for approval.' : 'Nothing here waits for approval.');
  if (another) return notice('Several calls wait. Say which one.', waiting.flatMap(callParts), 'warning');
  // A card that was shortened loses its button, and nothing else tells whether this one was.
  if (decision.approve && !decision.subject && !fitsAnywhere(run)) {
    return notice("Nothing was decided: the call may be too long to have been shown whole. Decide on the run's page.");
  }
  if (!named && !(await isPlainlyMeant(run, turn))) {
    return { ...waitingCard(run), headline: 'Nothing was decided: confirm that this is the call that you mean.' };
  }
  const { call, tool } = run.waitingFor;
  const result = await runs.decide(run.id, { call, approve: decision.approve }, caller);
  if ('declined' in result) return notice(result.reason);
  return notice(`${decision.approve ? 'Approved' : 'Denied'}: the call to ${clip(tool, 80)}.`);
}
