import type { Budget, ModelAnswer } from '../../domain/model.ts';
import type { RunStep } from '../../domain/runs.ts';
import { stepsOf } from './history.ts';
import type { Prompt } from './prompt.ts';

/** Half of the smallest window that servers default to. A lower count is not believed to be a window. */
const LEAST_CUT_TOKENS = 1020;

export interface Window {
  /** The largest prompt, in estimated tokens. */
  prompt: number;
  output: number;
  /** Real tokens for each estimated one. Never below 1: the next text may be denser than the last. */
  scale: number;
}

/** The configured window, corrected by what the server has counted and refused in this run. */
export function windowOf(budget: Budget, steps: readonly RunStep[]): Window {
  let context = Math.min(budget.contextTokens, budget.tokensPerMinute);
  let refused = Number.POSITIVE_INFINITY;
  let scale = 1;
  for (const { reply, promptTokens } of stepsOf(steps, 'model')) {
    if (reply.outcome === 'answered') scale = Math.max(scale, (1.05 * (reply.inputTokens ?? 0)) / promptTokens);
    if (reply.outcome !== 'overflow') continue;
    const stated = reply.contextTokens || context;
    refused = Math.min(refused, promptTokens * (stated < context ? 0.9 : 0.7));
    context = Math.min(context, stated);
  }
  const output = Math.min(budget.outputTokens, Math.floor(context / 2));
  return { prompt: Math.floor(Math.min((context - output) / scale, refused)), output, scale };
}

/**
 * Whether the server dropped part of the prompt without saying so, as Ollama does. It then counts fewer tokens than
 * the prompt has words, or just the size of a usual window for a prompt that is far larger.
 */
export function wasTruncated({ request, tokens }: Prompt, { inputTokens = 0 }: ModelAnswer): boolean {
  if (inputTokens < LEAST_CUT_TOKENS) return false;
  const text = [request.system, ...request.messages.map((message) => message.text)].join(' ');
  const words = text.match(/[A-Za-z]+|\d+/g)?.length ?? 0;
  const usual = 2 ** Math.round(Math.log2(inputTokens));
  return inputTokens < words * 0.9 || (Math.abs(inputTokens - usual) <= 4 && tokens > inputTokens * 1.3);
}
