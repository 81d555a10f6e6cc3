import http from 'node:http';
import { text } from 'node:stream/consumers';

function refusal(status, error, headers = {}) {
  return { status, body: { error }, headers };
}

/** An overflow, as each server words it. */
export const overflows = {
  'llama.cpp': (limit, used) =>
    refusal(400, {
      code: 400,
      message: `request (${used} tokens) exceeds the available context size (${limit} tokens), try increasing it`,
      type: 'exceed_context_size_error',
      n_prompt_tokens: used,
      n_ctx: limit,
    }),
  openai: (limit, used) =>
    refusal(400, {
      message: `This model's maximum context length is ${limit} tokens. However, your messages resulted in ${used} tokens.`,
      type: 'invalid_request_error',
      param: 'messages',
      code: 'context_length_exceeded',
    }),
  azure: (limit, used) =>
    refusal(400, {
      message: `Input tokens exceed the configured limit of ${limit} tokens. Your messages resulted in ${used} tokens.`,
      code: 'context_length_exceeded',
    }),
  vllm: (limit, used) => ({
    status: 400,
    body: {
      object: 'error',
      message: `This model's maximum context length is ${limit} tokens. However, you requested ${used} tokens.`,
      type: 'BadRequestError',
      code: 400,
    },
  }),
  litellm: (limit, used) =>
    refusal(400, {
      message: `litellm.BadRequestError: OpenAIException - request (${used} tokens) exceeds the available context size (${limit} tokens), try increasing it`,
      type: null,
      code: '400',
    }),
};

export const errors = {
  rateLimit: (seconds = 0) =>
    refusal(429, { message: 'Rate limit reached.', code: 'rate_limit_exceeded' }, { 'retry-after': String(seconds) }),
  noQuota: refusal(429, { message: 'You exceeded your current quota.', code: 'insufficient_quota' }),
  loading: refusal(503, { code: 503, message: 'Loading model', type: 'unavailable_error' }),
  badKey: refusal(401, { message: 'Incorrect API key provided.', code: 'invalid_api_key' }),
  filtered: refusal(400, { message: 'The response was filtered.', param: 'prompt', code: 'content_filter' }),
  insideOk: refusal(200, { message: 'The upstream server failed.', code: 502 }),
};

function completion({ text = '', calls = [], finish, reasoning, usage }, number, promptTokens) {
  const toolCalls = calls.map(({ id, name, arguments: given = {} }, at) => ({
    id: id ?? `call_${number}_${at}`,
    type: 'function',
    function: { name, arguments: typeof given === 'string' ? given : JSON.stringify(given) },
  }));
  const content = typeof text === 'string' ? text : JSON.stringify(text);
  const message = {
    role: 'assistant',
    content,
    reasoning_content: reasoning,
    tool_calls: calls.length > 0 ? toolCalls : undefined,
  };
  return {
    id: `chatcmpl-${number}`,
    object: 'chat.completion',
    created: 1,
    model: 'fake',
    choices: [{ index: 0, message, finish_reason: finish ?? (calls.length > 0 ? 'tool_calls' : 'stop') }],
    usage: usage ?? { prompt_tokens: promptTokens, completion_tokens: Math.ceil(JSON.stringify(message).length / 4) },
  };
}

/**
 * A local chat completions server. `script` is a list of replies, of which the last repeats, or one function. A reply is:
 * - a string, or `{text, calls: [{name, arguments}], finish, reasoning, usage}`; objects in `text` and `arguments` become JSON
 * - `{hang: true}`, or `{drop: true}` to close the connection
 * - `{status, body, headers}`, such as those in `errors` and `overflows`
 * - a function of the request's body and its number, from 1, that yields one of these.
 *
 * With `contextTokens` it refuses what does not fit, at `charsPerToken`, in the words of `server`.
 * `requests` holds the parsed bodies, `received` adds path, headers and raw text. The caller closes it.
 */
export async function startFakeOpenAi(
  script,
  { contextTokens = Infinity, charsPerToken = 3.5, server = 'llama.cpp' } = {},
) {
  const replies = [script].flat();
  const fake = { url: '', requests: [], received: [], overflowed: 0, close };
  let played = 0;

  async function replyTo(body) {
    const promptTokens = Math.ceil(JSON.stringify([body.messages, body.tools]).length / charsPerToken);
    const wanted = promptTokens + (body.max_tokens ?? body.max_completion_tokens ?? 0);
    if (wanted > contextTokens) {
      fake.overflowed += 1;
      return overflows[server](contextTokens, wanted);
    }
    const number = ++played;
    const next = replies[Math.min(number, replies.length) - 1];
    const given = typeof next === 'function' ? await next(body, number) : next;
    const reply = typeof given === 'string' ? { text: given } : given;
    if (reply.hang || reply.drop || reply.status) return reply;
    return { status: 200, body: completion(reply, number, promptTokens) };
  }

  async function route(request) {
    const raw = await text(request);
    const { pathname } = new URL(request.url, fake.url);
    if (pathname.endsWith('/models')) return { status: 200, body: { data: [{ id: 'fake' }] } };
    if (!pathname.endsWith('/chat/completions')) return refusal(404, { message: 'File Not Found' });
    const body = JSON.parse(raw);
    fake.requests.push(body);
    fake.received.push({ path: request.url, headers: request.headers, raw });
    return replyTo(body);
  }

  const listener = http.createServer(async (request, response) => {
    const { hang, drop, status, headers, body } = await route(request);
    if (drop) response.destroy();
    if (hang || drop) return;
    response.writeHead(status, { 'content-type': 'application/json', ...headers });
    response.end(typeof body === 'string' ? body : JSON.stringify(body));
  });

  function close() {
    listener.closeAllConnections();
    listener.close();
  }

  await new Promise((resolve) => listener.listen(0, '127.0.0.1', resolve));
  fake.url = `http://127.0.0.1:${listener.address().port}/v1`;
  return fake;
}
