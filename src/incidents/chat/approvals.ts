import { approvalCode } from '../../domain/approval-subjects.ts';
import type { Card, CardPart } from '../../domain/chat.ts';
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

function callParts(run: Waiting): CardPart[] {
  const { tool, arguments: given } = run.waitingFor;
  const code = codeOf(run);
  return [
    { label: 'Call', spans: [{ code: tool }], block: given, expendable: 0 },
    { label: 'Decide', spans: [{ code: `approve ${code}` }, ' or ', { code: `deny ${code}` }], expendable: 0 },
  ];
}

export function waitingCard(run: Waiting): Card {
  const asked = run.question ? [part('Question', clip(run.question), 1)] : [];
  const headline = `The model waits for approval to call ${clip(run.waitingFor.tool, 80)}.`;
  return {
    ...notice(headline, [...callParts(run), ...asked], 'warning'),
    actions: [true, false].map((approve) => ({
      text: approve ? 'Approve' : 'Deny',
      action: { type: 'approval', subject: subject(run), approve },
    })),
  };
}

/** Whether a word that names no call can only mean this one: the thread showed it first, and no other just before. */
async function isPlainlyMeant(run: Waiting, { tx, said, incident }: Turn): Promise<boolean> {
  const { channel, heardAt } = said;
  const told =
    run.question === null
      ? (await tx.threads.get(incident.id, channel))?.gist.approval === subject(run)
      : (await tx.chatEvents.shownCall(channel, run.id)) === run.waitingFor.call;
  if (!told || run.updatedAt > heardAt) return false;
  if (await tx.chatEvents.undelivered(channel, incident.id, run.updatedAt)) return false;
  const steps = (await tx.runs.get(run.id))?.trajectory?.steps ?? [];
  return !steps.some((step) => step.type === 'approval' && heardAt - Date.parse(step.at) < echoMs);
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
  if (!named && !(await isPlainlyMeant(run, turn))) {
    return { ...waitingCard(run), headline: 'Nothing was decided: confirm that this is the call that you mean.' };
  }
  const { call, tool } = run.waitingFor;
  const result = await runs.decide(run.id, { call, approve: decision.approve }, caller);
  if ('declined' in result) return notice(result.reason);
  return notice(`${decision.approve ? 'Approved' : 'Denied'}: the call to ${clip(tool, 80)}.`);
}
