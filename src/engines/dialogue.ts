import type { Converse, Dialogue, Question, Turn } from '../domain/dialogue.ts';
import type { Budget, Model, ModelReply } from '../domain/model.ts';
import type { RunStep } from '../domain/runs.ts';
import { count, sentence } from '../domain/text.ts';
import { objectsIn } from './claims/json-objects.ts';
import type { Limits } from './limits.ts';
import { unlessTruncated } from './loop/requests.ts';
import { pause, within } from './loop/waiting.ts';
import { windowOf } from './loop/window.ts';
import { estimateTokens } from './tokens.ts';

interface Options {
  model: Model;
  name: string;
  budget: Budget;
  limits: Limits;
}

const ATTEMPTS = 3;
const FIRST_BACKOFF_MS = 250;
const LONGEST_WAIT_MS = 30_000;
const LONGEST_REPLY = 64_000;
const TOO_LATE = { refused: 'The model did not answer in time. See deadlines.engine.', passing: true };

function turnOf(reply: ModelReply): Turn {
  if (reply.outcome === 'overflow') return { overflow: true };
  if (reply.outcome === 'retry') return { refused: sentence(reply.reason), passing: true };
  if (reply.outcome === 'failed') return { refused: sentence(reply.reason) };
  const text = reply.text.split('</think>').at(-1) ?? '';
  const cut = reply.finish === 'length' || text.length > LONGEST_REPLY;
  return { objects: cut ? [] : objectsIn(text), cut };
}

function newDialogue({ model, name, budget, limits }: Options, signal: AbortSignal): Dialogue {
  const steps: RunStep[] = [];
  let asked = 0;
  let spent = 0;

  async function send({ system, text, answerSchema }: Question): Promise<ModelReply | undefined> {
    const { output, scale } = windowOf(budget, steps);
    const messages = [{ role: 'user' as const, text }];
    const request = { system, messages, tools: [], answerSchema, maxOutputTokens: output };
    const tokens = estimateTokens(system + text);
    const settle = await limits.rate.book(Math.ceil(tokens * scale) + output, signal);
    const given = settle && (await within(Number.POSITIVE_INFINITY, signal, (ending) => model(request, ending)));
    if (!settle || !given) return undefined;
    const used =
      given.outcome === 'answered'
        ? (given.inputTokens || tokens) + (given.outputTokens || Math.min(output, estimateTokens(given.text)))
        : 0;
    settle(used);
    spent += used;
    const reply = unlessTruncated({ request, tokens }, given);
    steps.push({ type: 'model', reply, promptTokens: tokens, ms: 0 });
    return reply;
  }

  async function ask(question: Question): Promise<Turn> {
    if (++asked > budget.steps) {
      return { refused: `The model had no valid patch after ${count(budget.steps, 'step')}. See model.budget.steps.` };
    }
    for (let attempt = 1; ; attempt++) {
      const reply = await send(question);
      if (!reply || signal.aborted) return TOO_LATE;
      if (reply.outcome !== 'retry' || attempt === ATTEMPTS) return turnOf(reply);
      const ms = reply.afterMs ?? FIRST_BACKOFF_MS * 3 ** (attempt - 1);
      if (ms > LONGEST_WAIT_MS) return turnOf(reply);
      await pause(ms, signal);
    }
  }

  function room(): number {
    const { prompt, output, scale } = windowOf(budget, steps);
    return Math.min(prompt, Math.floor((budget.tokens - spent - output) / scale));
  }

  return { model: name, room, tokensIn: estimateTokens, ask };
}

/** Each dialogue counts as one run of the model. */
export function converser(options: Options): Converse {
  return (signal, work) => options.limits.turns.hold(signal, () => work(newDialogue(options, signal)));
}
