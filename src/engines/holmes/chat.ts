import { z } from 'zod';
import type { HttpAnswer, HttpService } from '../../domain/http.ts';
import { jsonOf } from '../../domain/json.ts';
import type { JsonSchema, ModelAnswer, ModelReply } from '../../domain/model.ts';
import { sentence } from '../../domain/text.ts';

const tokens = z.number().int().nonnegative().optional().catch(undefined);
const usage = z.object({ prompt_tokens: tokens, completion_tokens: tokens }).optional().catch(undefined);

const toolUse = z.object({
  tool_call_id: z.string(),
  tool_name: z.string(),
  description: z.string().catch(''),
  result: z.object({
    status: z.string(),
    data: z.unknown().optional(),
    error: z.string().nullish().catch(undefined),
    params: z.unknown().optional(),
  }),
});

const chatResponse = z.object({
  analysis: z.string(),
  tool_calls: z.array(toolUse.optional().catch(undefined)).catch([]),
  // `costs` covers the whole request. Older servers give only `usage`, which is that of its last model call.
  metadata: z.object({ costs: usage, usage, finish_reason: z.string().optional().catch(undefined) }).catch({}),
});

/** A tool call that HolmesGPT made by itself, with its result. */
export type ToolUse = z.infer<typeof toolUse>;

/** Not yet redacted. */
export interface Chat {
  reply: ModelReply;
  uses: ToolUse[];
}

export interface ChatRequest {
  model: string;
  ask: string;
  instructions: string;
  answerSchema?: JsonSchema | undefined;
}

/** HolmesGPT turns each failure of its model but 401 and 429 into a 500, after retries of its own. */
function refusal({ status, body, retryAfterMs }: HttpAnswer): ModelReply {
  const said = `HolmesGPT answered ${status}`;
  if ([429, 502, 503].includes(status)) return { outcome: 'retry', reason: `${said}.`, afterMs: retryAfterMs };
  if (status === 401 || status === 403) {
    return { outcome: 'failed', reason: `${said}. Check model.token, and the key that HolmesGPT has for its model.` };
  }
  if (status === 404) return { outcome: 'failed', reason: `${said}. Give model.url without /api/chat.` };
  const detail = z.object({ detail: z.string() }).safeParse(jsonOf(body)).data?.detail;
  const reason = detail ? `${said}: ${detail.replace(/\bhttps?:\/\/\S+/g, '(an address)')}` : said;
  return { outcome: 'failed', reason: sentence(reason) };
}

function failed(reason: string): Chat {
  return { reply: { outcome: 'failed', reason }, uses: [] };
}

function chatOf(answer: HttpAnswer): Chat {
  if (answer.status !== 200) return { reply: refusal(answer), uses: [] };
  if (answer.cut) return failed('The answer of HolmesGPT was too large to read. Lower its MAX_STEPS.');
  const { data } = chatResponse.safeParse(jsonOf(answer.body));
  if (!data) return failed('The answer is not that of a HolmesGPT server. Check model.url.');
  const { costs, usage, finish_reason } = data.metadata;
  const reply: ModelAnswer = {
    outcome: 'answered',
    text: data.analysis.split('</think>').at(-1) ?? '',
    calls: [],
    finish: finish_reason === 'length' ? 'length' : 'stop',
    inputTokens: (costs ?? usage)?.prompt_tokens,
    outputTokens: (costs ?? usage)?.completion_tokens,
  };
  return { reply, uses: data.tool_calls.filter((use) => use !== undefined) };
}

/** One request, which is a whole investigation by HolmesGPT. It never throws. */
export async function chat(http: HttpService, request: ChatRequest, signal: AbortSignal): Promise<Chat> {
  const { model, ask, instructions, answerSchema: schema } = request;
  const json = {
    ask,
    model,
    stream: false,
    additional_system_prompt: instructions,
    response_format: schema && { type: 'json_schema', json_schema: { name: 'answer', strict: true, schema } },
  };
  const answer = await http.request({ method: 'POST', path: '/api/chat', json, signal });
  if (answer.answered) return chatOf(answer);
  const reason = `HolmesGPT ${answer.reason}.`;
  // After a timeout it is still at work, and a second request would double its load.
  const passing = ['ECONNREFUSED', 'ECONNRESET', 'EAI_AGAIN'].includes(answer.code ?? '');
  return passing ? { reply: { outcome: 'retry', reason }, uses: [] } : failed(reason);
}
