import { isDeepStrictEqual } from 'node:util';
import { messageOf } from '../../domain/errors.ts';
import { parseObject } from '../../domain/json.ts';
import type { ToolCall } from '../../domain/model.ts';
import { didYouMean } from '../../domain/near.ts';
import { type Read, unknown } from '../../domain/reads.ts';
import type { RunEnding } from '../../domain/runs.ts';
import { clip } from '../../domain/text.ts';
import type { Admission, Sighting } from '../../domain/tools.ts';
import { roundsOf, type StepOf, stepsOf } from './history.ts';
import { answerReserveMs, type LiveRun, msLeft, OUT_OF_TIME } from './live-run.ts';
import { failed } from './loop.ts';
import { CALLS_A_REPLY } from './replies.ts';
import { keep, pageSpec, readPage, show } from './results.ts';
import { defuse, fence } from './text.ts';
import { within } from './waiting.ts';

type Result = Pick<StepOf<'tool'>, 'outcome' | 'told' | 'evidence'>;
type Admitted = Extract<Admission, { admitted: true }>;

const MAY_HAVE_RUN = 'The approved call was interrupted. It may have taken effect, and is not made again.';

function refusal(reason: string): Result {
  return { outcome: 'refused', told: `Refused: ${defuse(clip(reason, 600))}`, evidence: [] };
}

function inputOf(call: ToolCall): Record<string, unknown> | undefined {
  return parseObject(call.arguments.trim() || '{}');
}

function resultTokens({ budget }: LiveRun): number {
  return Math.max(200, Math.min(2000, Math.floor(budget.contextTokens / 7)));
}

function repetition({ run }: LiveRun, call: ToolCall): string | undefined {
  const same = ({ call: other }: { call: ToolCall }): boolean =>
    other.id !== call.id && other.name === call.name && isDeepStrictEqual(inputOf(other), inputOf(call));
  const earlier = stepsOf(run.steps, 'tool').find((step) => step.outcome !== 'refused' && same(step));
  if (earlier) return `You already made this call${earlier.evidence[0] ? `: see ${earlier.evidence[0]}` : ''}.`;
  return stepsOf(run.steps, 'approval').some(same) ? 'A person has already decided on this call.' : undefined;
}

/** What stands against a call, whichever tool it names. */
function objection(live: LiveRun, call: ToolCall): string | undefined {
  const round = roundsOf(live.run.steps).at(-1);
  const position = round?.results.length ?? 0;
  if (position >= CALLS_A_REPLY)
    return `At most ${CALLS_A_REPLY} calls a reply. This one and any after it were not run.`;
  if (round?.reply.finish === 'length' && position === round.reply.calls.length - 1) {
    return 'Your reply was cut off at the length limit, so this call may be incomplete.';
  }
  if (live.run.usage.toolCalls >= live.budget.toolCalls) return 'No tool calls are left.';
  const names = live.specs.map(({ name }) => name);
  if (!names.includes(call.name)) {
    const name = clip(call.name, 64);
    return `There is no tool "${name}". ${didYouMean(name, names) ?? `The tools are ${names.join(', ')}.`}`;
  }
  if (!inputOf(call)) return `The arguments are not a valid JSON object: ${clip(call.arguments, 120)}`;
  return repetition(live, call);
}

function admit({ task }: LiveRun, call: ToolCall): Admission {
  try {
    const tool = task.tools.find(({ spec }) => spec.name === call.name);
    return tool?.admit(inputOf(call)) ?? { admitted: false, reason: 'The tool is gone.' };
  } catch (error) {
    return { admitted: false, reason: task.redact(messageOf(error)) };
  }
}

async function read(live: LiveRun, admission: Admitted): Promise<Read<Sighting[]>> {
  const left = msLeft(live);
  const ms = Math.max(left - answerReserveMs(live), left / 10);
  const late = admission.needsApproval ? MAY_HAVE_RUN : 'The tool did not answer in time.';
  try {
    return (await within(ms, live.task.signal, (signal) => admission.run(signal))) ?? unknown('failed', late);
  } catch (error) {
    return unknown('failed', messageOf(error));
  }
}

async function execute(live: LiveRun, call: ToolCall, admission: Admitted): Promise<Result> {
  const seen = live.task.redact(await read(live, admission));
  if (seen.state === 'unknown') {
    const reason = clip([seen.reason, seen.rejection].filter(Boolean).join(' '), 600);
    return { outcome: 'unknown', told: `It could not be read, which proves nothing:\n${fence(reason)}`, evidence: [] };
  }
  const excerpt = seen.state === 'absent' ? 'Not found: it does not exist.' : 'Nothing matched.';
  const nothing = { source: call.name, query: clip(`${call.name} ${call.arguments}`, 400), excerpt };
  const added = keep(live.run, seen.value?.length ? seen.value : [nothing]);
  return {
    outcome: seen.state === 'absent' ? 'absent' : 'ok',
    told: show(added, resultTokens(live)),
    evidence: added.map(({ id }) => id),
  };
}

async function resultOf(live: LiveRun, call: ToolCall): Promise<Result | RunEnding> {
  const { run, task } = live;
  const approval = stepsOf(run.steps, 'approval').find((step) => step.call.id === call.id);
  if (approval && !approval.approved) return refusal('A person denied this call. Go on without it.');
  const stored = stepsOf(task.trajectory.steps, 'approval').some((step) => step.call.id === call.id);
  if (stored) return { outcome: 'unknown', told: MAY_HAVE_RUN, evidence: [] };
  const reason = objection(live, call);
  if (reason) return refusal(reason);
  if (call.name === pageSpec.name) {
    const page = readPage(run, inputOf(call) ?? {}, resultTokens(live));
    return 'problem' in page ? refusal(page.problem) : { outcome: 'ok', told: page.told, evidence: [page.id] };
  }
  const admission = admit(live, call);
  if (!admission.admitted) return refusal(task.redact(admission.reason));
  const fault = await admission.vet?.(task.signal);
  if (fault) return refusal(task.redact(fault));
  if (admission.needsApproval && !approval) return { state: 'waiting', call };
  if (approval) await within(msLeft(live), task.signal, async () => task.checkpoint?.(structuredClone(run)));
  return task.signal.aborted || msLeft(live) <= 0 ? failed(OUT_OF_TIME) : execute(live, call, admission);
}

/** The next step for a call: a person's decision on it, or its result. */
export async function makeCall(live: LiveRun, call: ToolCall): Promise<StepOf<'tool' | 'approval'> | RunEnding> {
  const { run, task } = live;
  const { ending } = task.trajectory;
  const decided = stepsOf(run.steps, 'approval').some((step) => step.call.id === call.id);
  if (task.decision && ending.state === 'waiting' && ending.call.id === call.id && !decided) {
    const { approved, by, at } = task.decision;
    return { type: 'approval', call, approved, by, at };
  }
  if (task.signal.aborted) return failed(OUT_OF_TIME);
  const began = Date.now();
  const result = await resultOf(live, call);
  if ('state' in result) return result;
  if (result.outcome !== 'refused') run.usage.toolCalls++;
  const step: StepOf<'tool'> = { type: 'tool', call, ...result, ms: Date.now() - began };
  if (decided && run.writers?.includes(call.name)) {
    // So that a crash from here on leaves no doubt about the write. If this fails, the run's end stores it.
    await task.checkpoint?.(structuredClone({ ...run, steps: [...run.steps, step] })).catch(() => undefined);
  }
  return step;
}
