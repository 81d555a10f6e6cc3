import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { startReceiver } from '../testing/receiver.ts';
import { openModel } from './open.ts';
import { errors, overflows, startFakeOpenAi } from './testing/fake-openai.ts';

const key = ['not', 'a', 'real', 'key'].join('-');
const tool = {
  name: 'logs',
  description: 'Reads logs.',
  parameters: { type: 'object', properties: { pod: { type: 'string' } } },
};
const schema = { type: 'object', properties: { cause: { type: 'string' } } };
const question = { system: 'Be brief.', messages: [{ role: 'user', text: 'Why?' }], tools: [], maxOutputTokens: 100 };
const history = [
  ...question.messages,
  { role: 'assistant', text: '', calls: [{ id: 'c1', name: 'logs', arguments: '{"pod":', echo: 'signed' }] },
  { role: 'tool', callId: 'c1', name: 'logs', text: 'panic' },
];

function asker(config, onCall) {
  const { model, close } = openModel({ provider: 'openai-compatible', name: 'm', token: () => key, ...config }, onCall);
  onTestFinished(close);
  return (request = {}, signal = new AbortController().signal) => model({ ...question, ...request }, signal);
}

async function start(script, config = {}, options = {}) {
  const fake = await startFakeOpenAi(script, options);
  onTestFinished(fake.close);
  const calls = [];
  return { fake, calls, ask: asker({ url: fake.url, ...config }, (call) => calls.push(call)) };
}

async function answering(provider, name, body, status = 200) {
  const { url, requests } = await startReceiver((response) => response.writeHead(status).end(JSON.stringify(body)));
  return { requests, ask: asker({ provider, name, url: `${url}/v1`, thinking: false }) };
}

const refusal = (message, status = 400) => ({ status, body: { error: { message } } });

describe('an OpenAI-compatible server', () => {
  it('gets one request, and its calls come back as written', async () => {
    const written = [
      { id: 'a', name: 'logs', arguments: '{"pod": ' },
      { id: 'b', name: 'rm', arguments: '[]' },
    ];
    const usage = { prompt_tokens: 7, completion_tokens: 3 };
    const { fake, ask, calls } = await start([{ calls: written, finish: 'length', usage }], { thinking: false });
    expect(await ask({ tools: [tool], messages: history })).toEqual({
      outcome: 'answered',
      text: '',
      calls: written,
      finish: 'length',
      inputTokens: 7,
      outputTokens: 3,
    });
    expect(fake.requests).toMatchObject([
      {
        model: 'm',
        temperature: 0.1,
        max_tokens: 100,
        reasoning_effort: 'none',
        chat_template_kwargs: { enable_thinking: false },
        tools: [{ type: 'function', function: tool }],
        messages: [
          { role: 'system', content: 'Be brief.' },
          { role: 'user', content: 'Why?' },
          { role: 'assistant', tool_calls: [{ id: 'c1', function: { name: 'logs', arguments: '{}' } }] },
          { role: 'tool', tool_call_id: 'c1', content: 'panic' },
        ],
      },
    ]);
    expect(calls).toMatchObject([{ source: 'model', method: 'POST', path: '/chat/completions', status: 200 }]);
  });

  it('gets the current key and the configured headers', async () => {
    let current = 'first';
    const { fake, ask } = await start(['ok'], { token: () => current, headers: { 'X-Team': () => 'sre' } });
    await ask();
    current = 'second';
    await ask();
    expect(fake.received.map(({ headers }) => [headers.authorization, headers['x-team']])).toEqual([
      ['Bearer first', 'sre'],
      ['Bearer second', 'sre'],
    ]);
    expect(Object.keys(fake.requests[0]).sort()).toEqual(['max_tokens', 'messages', 'model', 'temperature']);
  });

  it.each([
    [{ text: 'yes', reasoning: 'hm' }, 'yes'],
    ['<think>hm</think>\nyes', 'yes'],
    ['hm</think>yes', 'yes'],
    ['<think>cut sho', ''],
    ['{"quote":"</think>"}', '{"quote":"</think>"}'],
  ])('has its thinking removed from %j', async (reply, text) => {
    expect(await (await start([reply])).ask()).toMatchObject({ text });
  });

  it.each([
    ['temperature', "Unsupported value: 'temperature' does not support 0.1 with this model."],
    [
      'max_tokens',
      "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.",
    ],
    ['reasoning_effort', "litellm.UnsupportedParamsError: openai does not support parameters: ['reasoning_effort']"],
    ['chat_template_kwargs', 'Unrecognized request argument supplied: chat_template_kwargs'],
    ['response_format', 'Invalid request.'],
  ])('is sent %s only until it refuses that', async (field, message) => {
    const { fake, ask } = await start((body) => (field in body ? refusal(message) : 'ok'), { thinking: false });
    expect([await ask({ answerSchema: schema }), await ask({ answerSchema: schema })]).toMatchObject([
      { text: 'ok' },
      { text: 'ok' },
    ]);
    expect(fake.requests.map((body) => field in body)).toEqual([true, false, false]);
    const { [field]: _, ...rest } = fake.requests[0];
    expect(fake.requests[2]).toEqual(field === 'max_tokens' ? { ...rest, max_completion_tokens: 100 } : rest);
  });

  it('keeps the schema when dropping it did not help', async () => {
    const { fake, ask } = await start([refusal('No.'), refusal('No.'), 'ok']);
    expect(await ask({ answerSchema: schema })).toEqual({
      outcome: 'failed',
      reason: "The model's server answered 400: No.",
    });
    await ask({ answerSchema: schema });
    expect(fake.requests[2].response_format.json_schema).toEqual({ name: 'answer', schema, strict: false });
  });

  it('gets past calls as prose if it takes none without tools', async () => {
    const { fake, ask } = await start([
      refusal("Anthropic doesn't support tool calling without `tools=` param specified."),
      'ok',
    ]);
    expect(await ask({ messages: history })).toMatchObject({ text: 'ok' });
    expect(fake.requests[1].messages.at(-1)).toEqual({ role: 'user', content: 'Data from logs:\npanic' });
  });

  it.each(Object.keys(overflows))('overflows in the words of %s', async (server) => {
    const { ask } = await start(['ok'], {}, { contextTokens: 64, server });
    expect(await ask()).toMatchObject({ outcome: 'overflow', contextTokens: 64 });
  });

  it.each([
    ['prompt is too long: 210000 tokens > 200000 maximum', 200_000],
    ['input length and `max_tokens` exceed context limit: 199000 + 8192 > 200000, decrease input length', 200_000],
    ['The input token count (1200000) exceeds the maximum number of tokens allowed (1048576).', 1_048_576],
    ['The decoder prompt (length 9000) is longer than the maximum model length of 8192.', 8192],
    ['the input length exceeds the context length', undefined],
    ['Context size has been exceeded.', undefined],
  ])('overflows with "%s"', async (message, contextTokens) => {
    expect(await (await start([refusal(message, 500)])).ask()).toMatchObject({ outcome: 'overflow', contextTokens });
  });

  it.each([
    [errors.rateLimit(7), 'retry', '429', 7000],
    [errors.loading, 'retry', '503: Loading model.'],
    [errors.insideOk, 'retry', '502: The upstream server failed.'],
    [{ drop: true }, 'retry', 'closed the connection'],
    [errors.noQuota, 'failed', 'no quota'],
    [errors.badKey, 'failed', 'Check model.token'],
    [errors.filtered, 'failed', 'content filter'],
    [refusal('No such model.', 404), 'failed', 'Check model.name'],
    [refusal(`Bad ${key} for http://inner/v1`), 'failed', 'Bad [redacted] for [address]'],
    [{ status: 307, body: '', headers: { location: '/v1/chat/completions' } }, 'failed', 'redirect'],
    [{ status: 200, body: '<html>' }, 'failed', 'not one of the openai-compatible API'],
    [{ status: 200, body: { choices: [] } }, 'failed', 'not one of the openai-compatible API'],
    [() => 'x'.repeat(3 * 2 ** 20), 'failed', 'larger than 2 MiB'],
  ])('is asked once when it answers %j', async (reply, outcome, reason, afterMs) => {
    const { fake, ask } = await start([reply]);
    expect(await ask()).toEqual({ outcome, reason: expect.stringContaining(reason), afterMs });
    expect(fake.requests).toHaveLength(1);
  });

  it('is left when the signal aborts', async () => {
    const controller = new AbortController();
    const { ask } = await start(() => {
      controller.abort();
      return { hang: true };
    });
    expect(await ask({}, controller.signal)).toEqual({
      outcome: 'failed',
      reason: "The model's server was not waited for.",
    });
  });
});

describe('the other providers', () => {
  it('OpenAI stores nothing, and a reasoning model gets no temperature', async () => {
    const { fake, ask } = await start([{ finish: 'content_filter' }], { provider: 'openai', name: 'o3' });
    expect(await ask()).toMatchObject({ outcome: 'answered', finish: 'content-filter' });
    expect(fake.requests).toEqual([
      { model: 'o3', store: false, max_completion_tokens: 100, messages: expect.any(Array) },
    ]);
  });

  it.each(['', '/', '/openai', '/openai/v1/'])('Azure is reached from an address that ends in "%s"', async (end) => {
    const { fake } = await start(['ok']);
    const ask = asker({ provider: 'azure', url: new URL(fake.url).origin + end });
    expect(await ask()).toMatchObject({ text: 'ok' });
    expect(fake.received).toMatchObject([{ path: '/openai/v1/chat/completions', headers: { 'api-key': key } }]);
    expect(fake.received[0].headers.authorization).toBeUndefined();
    expect(fake.requests).toMatchObject([{ model: 'm', max_completion_tokens: 100, temperature: 0.1 }]);
  });

  const claude = (content, stop_reason) => ({
    type: 'message',
    content,
    stop_reason,
    usage: { input_tokens: 9, output_tokens: 4 },
  });

  it('Anthropic', async () => {
    const content = [
      { type: 'thinking', thinking: 'hm', signature: 's' },
      { type: 'tool_use', id: 't', name: 'rm', input: { a: 1 } },
    ];
    const { requests, ask } = await answering('anthropic', 'claude-sonnet-4-5', claude(content, 'tool_use'));
    expect(await ask({ tools: [tool], messages: history })).toEqual({
      outcome: 'answered',
      text: '',
      calls: [{ id: 't', name: 'rm', arguments: '{"a":1}' }],
      finish: 'tool-calls',
      inputTokens: 9,
      outputTokens: 4,
    });
    expect(requests).toMatchObject([
      { url: '/v1/messages', headers: { 'x-api-key': key, 'anthropic-version': '2023-06-01' } },
    ]);
    expect(requests[0].json).toMatchObject({
      max_tokens: 100,
      temperature: 0.1,
      thinking: { type: 'disabled' },
      system: [{ text: 'Be brief.' }],
      tools: [{ name: 'logs', input_schema: tool.parameters }],
      messages: [
        { role: 'user' },
        { content: [{ type: 'tool_use', id: 'c1', input: {} }] },
        { content: [{ type: 'tool_result', tool_use_id: 'c1', content: 'panic' }] },
      ],
    });
  });

  it('Anthropic gives the answer as text where the schema must be a tool', async () => {
    const content = [{ type: 'tool_use', id: 't', name: 'json', input: { cause: 'x' } }];
    const { ask } = await answering('anthropic', 'claude-3-haiku-20240307', claude(content, 'tool_use'));
    expect(await ask({ answerSchema: schema })).toMatchObject({ text: '{"cause":"x"}', calls: [], finish: 'stop' });
  });

  it('Google', async () => {
    const parts = [
      { text: 'hm', thought: true },
      { functionCall: { name: 'logs', args: { pod: 'a' } }, thoughtSignature: 'next' },
    ];
    const { requests, ask } = await answering('google', 'gemini-2.5-flash', {
      candidates: [{ content: { role: 'model', parts }, finishReason: 'STOP' }],
      usageMetadata: { promptTokenCount: 9, candidatesTokenCount: 4, thoughtsTokenCount: 2 },
    });
    expect(await ask({ tools: [tool], messages: history })).toMatchObject({
      text: '',
      calls: [{ name: 'logs', arguments: '{"pod":"a"}', echo: 'next' }],
      finish: 'tool-calls',
      inputTokens: 9,
      outputTokens: 6,
    });
    expect(requests).toMatchObject([
      { url: '/v1/models/gemini-2.5-flash:generateContent', headers: { 'x-goog-api-key': key } },
    ]);
    expect(requests[0].json).toMatchObject({
      generationConfig: { maxOutputTokens: 100, temperature: 0.1, thinkingConfig: { thinkingBudget: 0 } },
      tools: [{ functionDeclarations: [{ name: 'logs' }] }],
      contents: [
        { role: 'user' },
        { parts: [{ thoughtSignature: 'signed' }] },
        { parts: [{ functionResponse: { name: 'logs' } }] },
      ],
    });
  });

  it('Google states its delay and its filter in the body', async () => {
    const limited = await answering('google', 'g', { error: { code: 429, details: [{ retryDelay: '12s' }] } }, 429);
    expect(await limited.ask()).toMatchObject({ outcome: 'retry', afterMs: 12_000 });
    const blocked = await answering('google', 'g', { promptFeedback: { blockReason: 'SAFETY' } });
    expect(await blocked.ask()).toMatchObject({ outcome: 'answered', finish: 'content-filter' });
  });

  it.each(['openai-compatible', 'openai', 'azure', 'anthropic', 'google'])(
    '%s takes no key from the environment',
    async (provider) => {
      for (const name of ['OPENAI', 'AZURE', 'ANTHROPIC', 'GOOGLE_GENERATIVE_AI']) vi.stubEnv(`${name}_API_KEY`, key);
      onTestFinished(() => void vi.unstubAllEnvs());
      const { url, requests } = await startReceiver();
      await asker({ provider, url, token: undefined })();
      const names = Object.keys(requests[0].headers).filter((name) => !name.startsWith('anthropic-'));
      expect(names.sort()).toEqual(['connection', 'content-length', 'content-type', 'host', 'user-agent']);
    },
  );
});
