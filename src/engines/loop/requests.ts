import { messageOf } from '../../domain/errors.ts';
import type { ModelReply, ModelRequest } from '../../domain/model.ts';
import type { RunEnding } from '../../domain/runs.ts';
import { count, duration, sentence } from '../../domain/text.ts';
import { estimateTokens } from '../tokens.ts';
import { isClosed, roundsOf, type StepOf, setbacks } from './history.ts';
import { answerReserveMs, type LiveRun, msLeft, OUT_OF_TIME, slowestReplyMs } from './live-run.ts';
import { failed } from './loop.ts';
import { fitPrompt, type Prompt } from './prompt.ts';
import { tidyReply } from './replies.ts';
import { pause, within } from './waiting.ts';
import { wasTruncated, windowOf } from './window.ts';

const FIRST_BACKOFF_MS = 250;
const LONGEST_WAIT_MS = 3_600_000;
const FRUITLESS_ROUNDS = 3;

function tokensLeft({ budget, run }: LiveRun): number {
  return budget.tokens - run.usage.inputTokens - run.usage.outputTokens;
}

/** Why the tools must now be taken away, if they must. */
export function exhausted(live: LiveRun): string | undefined {
  const { run, budget, specs } = live;
  const rounds = roundsOf(run.steps);
  if (rounds.length >= budget.steps - 1) return 'This is the last step.';
  if (run.usage.toolCalls >= budget.toolCalls) return 'No tool calls are left.';
  const fruitful = rounds.findLastIndex(({ results }) => results.some(({ outcome }) => outcome !== 'refused'));
  if (rounds.length - 1 - fruitful >= FRUITLESS_ROUNDS) return 'Your calls bring nothing new.';
  if (msLeft(live) <= answerReserveMs(live) + slowestReplyMs(live)) return 'Time is nearly up.';
  const window = windowOf(budget, run.steps);
  const prompt = fitPrompt(live, specs, window.prompt);
  if (!prompt) return 'The context window has no room for tools.';
  // As much again is kept for the answer.
  return 2 * (prompt.tokens * window.scale + window.output) > tokensLeft(live) ? 'Few tokens are left.' : undefined;
}

async function backOff(live: LiveRun): Promise<RunEnding | undefined> {
  const attempts = setbacks(live.run.steps);
  const reply = attempts.at(-1)?.reply;
  if (reply?.outcome !== 'retry') return undefined;
  const ms = reply.afterMs ?? FIRST_BACKOFF_MS * 3 ** (attempts.length - 1);
  if (ms >= Math.min(msLeft(live), LONGEST_WAIT_MS)) {
    return failed(`${sentence(reply.reason)} A retry in ${duration(ms)} would be past the deadline.`);
  }
  await pause(ms, live.task.signal);
  return undefined;
}

async function send(live: LiveRun, request: ModelRequest): Promise<ModelReply> {
  try {
    const reply = await within(msLeft(live), live.task.signal, (signal) => live.model(request, signal));
    return reply ?? { outcome: 'failed', reason: OUT_OF_TIME };
  } catch (error) {
    return { outcome: 'failed', reason: `The request to the model failed: ${sentence(messageOf(error))}` };
  }
}

/** Adds a request to the run's usage, by estimate where the provider gives no count. Yields its tokens. */
function charge({ run: { usage } }: LiveRun, prompt: Prompt, reply: ModelReply, maxOutput: number): number {
  usage.modelCalls++;
  if (reply.outcome !== 'answered') return 0;
  const written = [reply.text, ...reply.calls.map((call) => call.name + call.arguments)].join('');
  const input = reply.inputTokens || prompt.tokens;
  const output = reply.outputTokens || Math.min(maxOutput, estimateTokens(written));
  usage.inputTokens += input;
  usage.outputTokens += output;
  return input + output;
}

export function unlessTruncated(prompt: Prompt, reply: ModelReply): ModelReply {
  if (reply.outcome !== 'answered' || !wasTruncated(prompt, reply)) return reply;
  const reason = `The server silently cut the prompt to ${count(reply.inputTokens ?? 0, 'token')}.`;
  return { outcome: 'overflow', reason, contextTokens: reply.inputTokens };
}

/** Sends the next request, within every limit. */
export async function ask(live: LiveRun): Promise<StepOf<'model'> | RunEnding> {
  const { run, task, budget } = live;
  const tooLate = await backOff(live);
  if (tooLate) return tooLate;
  if (task.signal.aborted || msLeft(live) <= 0) return failed(OUT_OF_TIME);
  const window = windowOf(budget, run.steps);
  const affordable = Math.floor((tokensLeft(live) - window.output) / window.scale);
  const tools = isClosed(run.steps) ? [] : live.specs;
  const prompt = fitPrompt(live, tools, Math.min(window.prompt, affordable));
  if (!prompt && affordable < window.prompt) {
    return failed(`The run's ${count(budget.tokens, 'token')} did not last for an answer. Raise model.budget.tokens.`);
  }
  if (!prompt) {
    return failed("Even the shortest prompt does not fit the model's context window. Check model.contextTokens.");
  }
  const booked = Math.ceil(prompt.tokens * window.scale) + window.output;
  const settle = await live.rate.book(booked, task.signal);
  if (!settle) return failed('The deadline passed while the run waited for model.budget.tokensPerMinute.');
  const began = Date.now();
  const reply = await send(live, { ...prompt.request, maxOutputTokens: window.output });
  settle(charge(live, prompt, reply, window.output));
  const kept = tidyReply(unlessTruncated(prompt, reply), run.steps, task.redact);
  return { type: 'model', reply: kept, promptTokens: prompt.tokens, ms: Date.now() - began };
}
