import type { Model, ModelAnswer, ModelReply, ModelRequest } from '../../domain/model.ts';
import type { Answer } from '../../domain/runs.ts';

type Line = string | ModelReply | Partial<ModelAnswer>;
/** Text, a whole reply, part of an answered one, or a function of the request that gives one of those. */
export type Scripted = Line | ((request: ModelRequest, signal: AbortSignal) => Line | Promise<Line>);

function replyOf(line: Line): ModelReply {
  if (typeof line === 'string') return replyOf({ text: line });
  if (line.outcome && line.outcome !== 'answered') return line;
  const finish = line.calls?.length ? 'tool-calls' : 'stop';
  return { outcome: 'answered', text: '', calls: [], finish, inputTokens: undefined, outputTokens: undefined, ...line };
}

/** Gives the replies in order, and the last one for ever. `requests` holds what it was sent. */
export function scriptedModel(replies: readonly Scripted[]): Model & { requests: ModelRequest[] } {
  const requests: ModelRequest[] = [];
  const model: Model = async (request, signal) => {
    const next = replies[Math.min(requests.push(request), replies.length) - 1] ?? '';
    return replyOf(typeof next === 'function' ? await next(request, signal) : next);
  };
  return Object.assign(model, { requests });
}

/** A reply that calls one tool. Text is sent as the arguments just as it is. */
export function calling(name: string, input: unknown = {}, id = ''): Partial<ModelAnswer> {
  return { calls: [{ id, name, arguments: typeof input === 'string' ? input : JSON.stringify(input) }] };
}

export function answering(answer: Answer): string {
  return JSON.stringify(answer);
}

/** Never settles, whatever its signal does. */
export function hanging(): Promise<never> {
  return new Promise(() => {});
}
