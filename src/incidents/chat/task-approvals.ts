import { approvalCode, proposalSubject } from '../../domain/approval-subjects.ts';
import type { Card } from '../../domain/chat.ts';
import type { Intent } from '../../domain/chat-events.ts';
import { type AwaitedCall, awaitedCalls } from '../../domain/task-progress.ts';
import type { TaskTree } from '../../domain/tasks.ts';
import { clip } from '../../domain/text.ts';
import { notice } from './answers.ts';
import { decideOnDiff, echoMs } from './proposals.ts';
import type { Errand } from './tasks.ts';

type Decision = Extract<Intent, { type: 'approval' }>;

const sayWhich = 'Nothing was decided. Use the button on the card that you mean, or the code that it shows.';

async function diffsOf(task: TaskTree | undefined, { tx, subject }: Errand): Promise<string[]> {
  const ids = subject && 'proposal' in subject ? [subject.proposal] : (task?.result?.proposals ?? []);
  const subjects: string[] = [];
  for (const id of ids) {
    const record = await tx.proposals.record(id);
    if (record) subjects.push(proposalSubject(record.proposal));
  }
  return subjects;
}

/** A word that names no call may be a colleague's second one on the call before. */
async function followsAnother({ approval }: AwaitedCall, { tx, said }: Errand): Promise<boolean> {
  const steps = (await tx.runs.get(approval.run))?.trajectory?.steps ?? [];
  return steps.some((step) => step.type === 'approval' && said.heardAt - Date.parse(step.at) < echoMs);
}

/** On a task's call, or on a proposal that has no incident. */
export async function decideOutside(
  { approve, subject, code }: Decision,
  task: TaskTree | undefined,
  errand: Errand,
): Promise<Card | undefined> {
  const { tx, said, caller, tasks } = errand;
  const diffs = await diffsOf(task, errand);
  const diff = subject ?? diffs.find((each) => approvalCode(each) === code);
  const onDiff = diff && (await decideOnDiff(diff, approve, errand));
  // The news of a closed proposal goes to its own thread, which a task's is not.
  if (onDiff) return onDiff.card ?? (task && notice('Denied. The proposal is closed.'));
  const named = subject ?? code;
  const waiting = task ? awaitedCalls(task) : [];
  const [call, another] = waiting.filter((each) => !named || [each.subject, each.code].includes(named));
  if (!task || !tasks || !call) {
    if (named) return notice('That is not waiting for approval here. If it has changed, use its newest card.');
    return notice(diffs.length > 0 ? sayWhich : 'Nothing here waits for approval.');
  }
  const shown = (await tx.threads.ofTask(task.id, said.channel))?.told.find(({ key }) => key === call.subject);
  const unseen = !shown || shown.at > said.heardAt;
  // Each cluster has a run of its own, and a bare word may be meant for the one that was just decided.
  const unclear = unseen || task.children.length > 0;
  if (another || (!named && (unclear || (await followsAnother(call, errand))))) return notice(sayWhich);
  if (approve && !shown?.approvable) {
    return notice("Nothing was decided: this thread has not shown the whole call. Decide on the task's page.");
  }
  const result = await tasks.decide(call.card.id, { call: call.approval.call, approve }, caller, tx);
  if ('declined' in result) return notice(result.reason);
  return notice(`${approve ? 'Approved' : 'Denied'}: the call to ${clip(call.approval.tool, 80)}.`);
}
