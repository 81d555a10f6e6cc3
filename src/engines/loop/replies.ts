import { parseObject } from '../../domain/json.ts';
import type { ModelAnswer, ModelReply, ToolCall } from '../../domain/model.ts';
import type { Answer, EngineTask, RunStep } from '../../domain/runs.ts';
import { parseAnswer } from '../answer.ts';
import { roundsOf } from './history.ts';

export const CALLS_A_REPLY = 6;

const CALL_AS_TEXT = [
  /<\/?(?:tool_calls?|tool_use|function_calls?|invoke)\b|<function[= >]|\[TOOL_CALLS]|```tool_(?:code|call)/i,
  /<[|｜](?:python_tag|tool.call)|\bto=functions\./,
  /"(?:name|tool|function)"\s*:\s*"[^"]{1,80}"\s*,\s*"(?:arguments|parameters|args|input)"\s*:/,
  /"(?:tool_calls|function_call)"\s*:/,
  /^\s*\[?[a-z][\w.]{0,63}\((?:\{|\w+=)/,
];

/** The calls redacted. `echo` is opaque and goes back to where it came from, which refuses it if it has changed. */
export function redactCalls(calls: readonly ToolCall[], redact: EngineTask['redact']): ToolCall[] {
  return calls.map((call) => ({ ...call, name: redact(call.name), arguments: redact(call.arguments) }));
}

/** A reply as it is stored: redacted, with call ids that are unique in the run, and with no flood of calls. */
export function tidyReply(reply: ModelReply, steps: readonly RunStep[], redact: EngineTask['redact']): ModelReply {
  if (reply.outcome !== 'answered') return { ...reply, reason: redact(reply.reason) };
  const taken = new Set(roundsOf(steps).flatMap((round) => round.reply.calls.map(({ id }) => id)));
  // One call past the limit stays, so that its refusal tells the model about the rest.
  const calls = redactCalls(reply.calls.slice(0, CALLS_A_REPLY + 1), redact).map((call) => {
    let id = /^[\w-]{1,64}$/.test(call.id) && redact(call.id) === call.id ? call.id : '';
    // Nine letters and digits, which is all that Mistral's template takes.
    for (let n = taken.size + 1; id === '' || taken.has(id); n++) id = `call${String(n).padStart(5, '0')}`;
    taken.add(id);
    return { ...call, id };
  });
  return { ...reply, text: redact(reply.text), calls };
}

export type Verdict = { answer: Answer } | { problem: string; callAsText?: true };

/** Judges a reply that leaves no call to run. */
export function judge({ text, calls, finish }: ModelAnswer): Verdict {
  const whole = parseObject(text.replace(/^\s*```(?:json)?|```\s*$/g, ''));
  // An answer may quote a log line that looks like a call.
  if (!whole?.claims && CALL_AS_TEXT.some((pattern) => pattern.test(text))) {
    return { problem: 'It is a tool call written as text.', callAsText: true };
  }
  if (!whole && finish === 'length') return { problem: 'It was cut off at the length limit, so it must be shorter.' };
  if (!whole && calls.length > 0) return { problem: 'It calls a tool, and no tools are left.' };
  return text.trim() === '' ? { problem: 'It is empty.' } : parseAnswer(text);
}
