import { z } from 'zod';
import { providers } from '../../../sources/models/config.ts';
import { oneCredential, serviceKeys } from '../service.ts';
import { httpUrl, lowerCase, mapping, text, timeLimit } from '../values.ts';

const publicUrls: Record<string, string> = {
  openai: 'https://api.openai.com/v1',
  anthropic: 'https://api.anthropic.com/v1',
  google: 'https://generativelanguage.googleapis.com/v1beta',
};

function count(least: number, most: number): z.ZodInt {
  const error = `must be a whole number from ${least} to ${most}.`;
  return z.int({ error }).min(least, error).max(most, error);
}

/** The limits of one run, which an agent may set for itself. */
export const runBudget = {
  steps: count(1, 100).describe('Model calls in one run. The last has no tools.'),
  toolCalls: count(0, 1000).describe('Tool calls in one run.'),
  tokens: count(1000, 100_000_000).describe('Input and output tokens in one run.'),
  outputTokens: count(16, 1_000_000).describe('Tokens in one reply, thinking included.'),
};

const budget = mapping({
  steps: runBudget.steps.default(8),
  toolCalls: runBudget.toolCalls.default(16),
  tokens: runBudget.tokens.default(100_000),
  outputTokens: runBudget.outputTokens.default(1024),
  concurrency: count(1, 100).default(1).describe('Runs at the same time.'),
  tokensPerMinute: count(1000, 1_000_000_000).default(200_000).describe('Tokens a minute, over all runs.'),
});

export function modelSection(dir: string) {
  return mapping({
    provider: z
      .preprocess(lowerCase, z.enum([...providers, 'holmes']))
      .default('openai-compatible')
      .describe('Which API the model speaks, or holmes for a HolmesGPT server.'),
    ...serviceKeys(dir),
    url: httpUrl.optional().describe("The API's base address. Optional for openai, anthropic and google."),
    timeout: timeLimit.optional().describe('How long one request may take. Default: all of deadlines.engine.'),
    name: text.describe("The model's name at the provider; for Azure, the deployment's."),
    contextTokens: count(2048, 100_000_000).default(32_768).describe('The context window that the server really has.'),
    use: z
      .preprocess(lowerCase, z.enum(['auto', 'always', 'never']))
      .default('auto')
      .describe('auto asks the model only when code is unsure.'),
    thinking: z.boolean().optional().describe('false asks the server to turn thinking off.'),
    budget: budget.prefault({}).describe('Limits that code enforces.'),
  }).transform((given, context) => {
    function refuse(path: string[], message: string): void {
      context.addIssue({ code: 'custom', path, message });
    }
    const model = { ...given, url: given.url ?? publicUrls[given.provider] ?? '' };
    if (!model.url) refuse(['url'], `is required for the provider ${model.provider}.`);
    if (!given.url && model.url && !given.token && !given.headers) {
      refuse(['token'], `is required for the provider ${model.provider}. No key is taken from the environment.`);
    }
    if (model.budget.outputTokens > model.contextTokens / 2) {
      refuse(['budget', 'outputTokens'], 'must be at most half of contextTokens, to leave room for the prompt.');
    }
    oneCredential({ ...model, timeout: 0 }, context);
    return model;
  });
}
