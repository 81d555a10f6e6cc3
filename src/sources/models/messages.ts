import { parseObject } from '../../domain/json.ts';
import type { FinishReason, ModelAnswer, ModelMessage, ModelRequest, ToolCall } from '../../domain/model.ts';
import type { Feature } from './features.ts';
import type { SdkCall, SdkResult } from './providers.ts';

type SdkMessage = SdkCall['prompt'][number];

function callPart({ id, name, arguments: written, echo }: ToolCall) {
  return {
    type: 'tool-call' as const,
    toolCallId: id,
    toolName: name,
    // Servers refuse a whole conversation for one call whose arguments are not an object.
    input: parseObject(written) ?? {},
    providerOptions: typeof echo === 'string' ? { google: { thoughtSignature: echo } } : undefined,
  };
}

/** Only text parts are ever made, so there is nothing for the SDK or a provider to download. */
function sdkMessage(message: ModelMessage): SdkMessage {
  const { text } = message;
  if (message.role === 'user') return { role: 'user', content: [{ type: 'text', text }] };
  if (message.role === 'tool') {
    const { callId: toolCallId, name: toolName } = message;
    const output = { type: 'text' as const, value: text };
    return { role: 'tool', content: [{ type: 'tool-result', toolCallId, toolName, output }] };
  }
  const calls = message.calls.map(callPart);
  if (calls.length > 0 && !text.trim()) return { role: 'assistant', content: calls };
  // Anthropic and Google refuse an empty turn.
  return { role: 'assistant', content: [{ type: 'text', text: text.trim() || '(nothing)' }, ...calls] };
}

/** For a server that takes no past calls in a request without tools. */
function asProse(message: ModelMessage): ModelMessage {
  if (message.role === 'user') return message;
  if (message.role === 'tool') return { role: 'user', text: `Data from ${message.name}:\n${message.text}` };
  const calls = message.calls.map((call) => `I used ${call.name} with ${call.arguments}.`);
  return { role: 'assistant', text: [message.text, ...calls].join('\n'), calls: [] };
}

export function sdkCall(request: ModelRequest, features: ReadonlySet<Feature>): SdkCall {
  const { system, tools, answerSchema: schema } = request;
  const keepsCalls = tools.length > 0 || features.has('calls-without-tools');
  const messages = keepsCalls ? request.messages : request.messages.map(asProse);
  return {
    prompt: [{ role: 'system', content: system }, ...messages.map(sdkMessage)],
    tools: tools.map(({ name, description, parameters }) => ({
      type: 'function',
      name,
      description,
      inputSchema: parameters,
    })),
    ...(features.has('temperature') && { temperature: 0.1 }),
    ...(features.has('schema') && { responseFormat: { type: 'json', name: 'answer', schema } }),
  };
}

/** A template may have opened the block in the prompt, and the length limit may cut it short. */
function withoutThinking(written: string): string {
  const text = written.trim();
  // An answer may quote a log line that holds such a tag.
  if (/^(\{|```)/.test(text)) return text;
  const end = /<\/think(ing)?>/.exec(text);
  if (end) return text.slice(end.index + end[0].length).trim();
  return /^<think(ing)?>/.test(text) ? '' : text;
}

export function answerOf({ content, finishReason, usage }: SdkResult): ModelAnswer {
  const calls = content
    .filter((part) => part.type === 'tool-call')
    .map(({ toolCallId, toolName, input, providerMetadata }): ToolCall => {
      const echo = Object.values(providerMetadata ?? {}).find((each) => each?.thoughtSignature)?.thoughtSignature;
      return { id: toolCallId, name: toolName, arguments: input, ...(echo ? { echo } : {}) };
    });
  const finish: FinishReason = finishReason.unified === 'error' ? 'other' : finishReason.unified;
  return {
    outcome: 'answered',
    text: withoutThinking(content.map((part) => (part.type === 'text' ? part.text : '')).join('')),
    calls,
    finish: finish === 'stop' && calls.length > 0 ? 'tool-calls' : finish,
    // No prompt is empty, so a zero means that the server did not count.
    inputTokens: usage.inputTokens.total || undefined,
    outputTokens: usage.outputTokens.total || undefined,
  };
}
