import type { ModelRequest } from '../../domain/model.ts';
import type { ModelConfig } from './config.ts';
import type { Complaint } from './refusals.ts';

/** What a request can do without, and how a server names it when it refuses. The first match is dropped. */
const wordings = [
  ['no-thinking-template', /chat_template_kwargs|enable_thinking/i],
  ['max-tokens', /max_tokens.*(not supported|unsupported|max_completion_tokens'? instead)/i],
  ['temperature', /temperature/i],
  ['no-thinking', /reasoning[_. ]?effort|thinking/i],
  ['calls-without-tools', /must define .?tools|without .?tools=|toolConfig/i],
  ['schema', /response_?format|schema|grammar|structured output|output_(format|config)|json mode|mime ?type/i],
] as const;

export type Feature = (typeof wordings)[number][0];

/** Only those that change this request, so that dropping one never sends the same request again. */
export function featuresFor({ provider, thinking }: ModelConfig, request: ModelRequest): Feature[] {
  const compatible = provider === 'openai-compatible';
  const hasTools = request.tools.length > 0;
  const applies: Record<Feature, boolean> = {
    'no-thinking-template': compatible && thinking === false,
    'max-tokens': compatible,
    temperature: true,
    'no-thinking': thinking === false,
    'calls-without-tools': !hasTools && request.messages.some(({ role }) => role === 'tool'),
    schema: !hasTools && request.answerSchema !== undefined,
  };
  return wordings.map(([feature]) => feature).filter((feature) => applies[feature]);
}

export function refusedFeature({ status, text }: Complaint, sent: ReadonlySet<Feature>): Feature | undefined {
  if (![400, 422, 500, 501].includes(status)) return undefined;
  const named = wordings.find(([feature, wording]) => sent.has(feature) && wording.test(text));
  if (named) return named[0];
  // Servers support different parts of JSON Schema, and do not all say so.
  return status < 500 && sent.has('schema') ? 'schema' : undefined;
}
