/** A JSON Schema, as models and MCP servers take it. */
export type JsonSchema = Record<string, unknown>;

export interface ToolSpec {
  name: string;
  description: string;
  parameters: JsonSchema;
}

export interface ToolCall {
  id: string;
  name: string;
  /** As the model wrote them, so not always JSON. */
  arguments: string;
  /** What the provider wants back with the call, such as Google's thought signature. */
  echo?: unknown;
}

export type ModelMessage =
  | { role: 'user'; text: string }
  | { role: 'assistant'; text: string; calls: ToolCall[] }
  | { role: 'tool'; callId: string; name: string; text: string };

export interface ModelRequest {
  system: string;
  messages: ModelMessage[];
  tools: ToolSpec[];
  /** Only without tools: asks the provider to hold the text to this schema, which it may ignore. */
  answerSchema?: JsonSchema;
  maxOutputTokens: number;
}

export const finishReasons = ['stop', 'tool-calls', 'length', 'content-filter', 'other'] as const;
export type FinishReason = (typeof finishReasons)[number];

export interface ModelAnswer {
  outcome: 'answered';
  /** Without the model's thinking. */
  text: string;
  calls: ToolCall[];
  finish: FinishReason;
  /** Undefined when the provider does not say. */
  inputTokens: number | undefined;
  outputTokens: number | undefined;
}

/** A `reason` is a sentence that holds no address and no credential. It may quote the provider, so redact it. */
export type ModelReply =
  | ModelAnswer
  /** The prompt did not fit the model's window, which some servers state. */
  | { outcome: 'overflow'; reason: string; contextTokens?: number | undefined }
  | { outcome: 'retry'; reason: string; afterMs?: number | undefined }
  | { outcome: 'failed'; reason: string };

/** Sends one request, once. It never throws, and ends at once when the signal aborts. */
export type Model = (request: ModelRequest, signal: AbortSignal) => Promise<ModelReply>;

/** Enforced by code, whatever the model does. */
export interface Budget {
  contextTokens: number;
  /** For one reply. */
  outputTokens: number;
  /** Model calls in a run, of which the last has no tools. The one repair and retries come on top. */
  steps: number;
  toolCalls: number;
  /** Input and output, over a whole run. */
  tokens: number;
  /** Runs at the same time. */
  concurrency: number;
  tokensPerMinute: number;
}
