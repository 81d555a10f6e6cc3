import { createAnthropic } from '@ai-sdk/anthropic';
import { createAzure } from '@ai-sdk/azure';
import { createGoogleGenerativeAI } from '@ai-sdk/google';
import { createOpenAI } from '@ai-sdk/openai';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import type { LanguageModelV3, LanguageModelV3CallOptions, LanguageModelV3GenerateResult } from '@ai-sdk/provider';
import type { Provider } from './config.ts';
import type { Feature } from './features.ts';

export type SdkCall = LanguageModelV3CallOptions;
export type SdkResult = LanguageModelV3GenerateResult;

interface Dialect {
  open(name: string, connection: { baseURL: string; apiKey: string; fetch: typeof fetch }): LanguageModelV3;
  /** The options that differ by provider. */
  options(features: ReadonlySet<Feature>, maxOutputTokens: number): Partial<SdkCall>;
}

/** A strict schema may have no optional field, and the answer is validated anyway. */
const strictJsonSchema = false;

const openAiOptions: Dialect['options'] = (features, maxCompletionTokens) => ({
  providerOptions: {
    openai: {
      store: false,
      strictJsonSchema,
      maxCompletionTokens,
      ...(features.has('no-thinking') && { reasoningEffort: 'none' }),
    },
  },
});

export const dialects: Record<Provider, Dialect> = {
  'openai-compatible': {
    open: (name, connection) =>
      createOpenAICompatible({ ...connection, name: 'server', supportsStructuredOutputs: true }).chatModel(name),
    options: (features, limit) => ({
      // Ollama ignores max_completion_tokens, so max_tokens comes first.
      ...(features.has('max-tokens') && { maxOutputTokens: limit }),
      providerOptions: {
        server: {
          strictJsonSchema,
          ...(!features.has('max-tokens') && { max_completion_tokens: limit }),
          ...(features.has('no-thinking') && { reasoningEffort: 'none' }),
          ...(features.has('no-thinking-template') && { chat_template_kwargs: { enable_thinking: false } }),
        },
      },
    }),
  },
  openai: { open: (name, connection) => createOpenAI(connection).chat(name), options: openAiOptions },
  azure: { open: (name, connection) => createAzure(connection).chat(name), options: openAiOptions },
  anthropic: {
    open: (name, connection) => createAnthropic(connection).messages(name),
    options: (features, maxOutputTokens) => ({
      maxOutputTokens,
      providerOptions: { anthropic: features.has('no-thinking') ? { thinking: { type: 'disabled' } } : {} },
    }),
  },
  google: {
    open: (name, connection) => createGoogleGenerativeAI(connection).chat(name),
    options: (features, maxOutputTokens) => ({
      maxOutputTokens,
      providerOptions: { google: features.has('no-thinking') ? { thinkingConfig: { thinkingBudget: 0 } } : {} },
    }),
  },
};
