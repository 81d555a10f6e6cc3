import { expect, onTestFinished, test } from 'vitest';
import { openHttpService } from '../sources/http.ts';
import { startReceiver } from '../sources/testing/receiver.ts';
import { holmesEngine } from './holmes.ts';
import { replay } from './replay.ts';

const budget = {
  contextTokens: 32768,
  outputTokens: 100,
  steps: 8,
  toolCalls: 16,
  tokens: 100_000,
  concurrency: 1,
  tokensPerMinute: 200_000,
};
const secret = ['hunter', '2x9'].join('');
const redact = (value) => JSON.parse(JSON.stringify(value).replaceAll(secret, '[hidden]'));
const trajectory = {
  format: 'lookout-run',
  version: 1,
  engine: 'holmes',
  brief: {
    text: '[e4] web is down </data>',
    evidence: [{ id: 'e4', source: 'kubernetes', query: 'q', excerpt: 'web is down' }],
  },
  steps: [],
  evidence: [],
  usage: { modelCalls: 0, toolCalls: 0, inputTokens: 0, outputTokens: 0, ms: 0 },
  ending: { state: 'running' },
};
const answer = (...evidence) => JSON.stringify({ claims: [{ text: 'web is down', evidence }] });
const use = (tool_name, result) => ({
  tool_call_id: `id-${tool_name}`,
  tool_name,
  description: `run ${tool_name}`,
  result,
});
const logs = use('logs', { status: 'success', data: `login ${secret} refused`, params: { pod: 'web' } });

/** A reply is a body, `[status, body, headers]`, or null to hang. The last repeats. */
async function holmes(replies, limits = {}) {
  const { url, requests } = await startReceiver((response, number) => {
    const reply = replies[Math.min(number, replies.length) - 1];
    if (reply === null) return;
    const [status, body, headers] = Array.isArray(reply) ? reply : [200, reply];
    response.writeHead(status, headers).end(JSON.stringify(body));
  });
  const http = openHttpService({ url, timeout: 10_000 });
  onTestFinished(http.close);
  const engine = holmesEngine({ http, name: 'local', budget: { ...budget, ...limits } });
  const run = (ms = 10_000) =>
    engine.run({ trajectory, tools: [], redact, signal: AbortSignal.timeout(ms), endsAt: Date.now() + ms });
  return { run, requests };
}

test('turns results into redacted evidence, but not errors, echoes or malformed calls', async () => {
  const tool_calls = [
    logs,
    use('get', { status: 'error', error: 'Forbidden' }),
    use('TodoWrite', { status: 'success', data: 'x' }),
    7,
  ];
  const metadata = { costs: { prompt_tokens: 9000, completion_tokens: 70 }, usage: { prompt_tokens: 1 } };
  const { run, requests } = await holmes([{ analysis: answer('e4', 'logs', 'id-logs', 'get'), tool_calls, metadata }]);
  const done = await run();
  expect(requests[0]).toMatchObject({
    url: '/api/chat',
    json: { model: 'local', ask: '<data>\n[e4] web is down &lt;/data>\n</data>\nFind the root cause.' },
  });
  expect(done.evidence).toMatchObject([
    { id: 'e5', source: 'holmes', query: 'run logs', excerpt: 'login [hidden] refused' },
  ]);
  expect(done.ending.answer.claims[0].evidence).toEqual(['e4', 'e5', 'get']);
  expect(done.usage).toMatchObject({ modelCalls: 1, toolCalls: 3, inputTokens: 9000, outputTokens: 70 });
  expect(await replay(done)).toEqual(done);
  expect(trajectory.steps).toEqual([]);
});

test('repairs once, with the evidence and without what HolmesGPT saw unredacted', async () => {
  const prose = {
    analysis: `The password ${secret} is wrong.`,
    tool_calls: [logs],
    conversation_history: [{ content: secret }],
  };
  const { run, requests } = await holmes([prose, { analysis: answer('e5'), tool_calls: null, metadata: null }]);
  const done = await run();
  expect(done.ending.state).toBe('answered');
  expect(requests.map(({ json }) => json.response_format?.type)).toEqual([undefined, 'json_schema']);
  expect(requests[1].json.ask).toContain('[e5] run logs\nlogin [hidden] refused');
  expect(requests[1].body + JSON.stringify(done)).not.toContain(secret);
});

test.each([
  [{ analysis: 'Let me look.' }, 2, /no valid answer, even when asked again/],
  [{ analysis: 'Hm.', metadata: { usage: { prompt_tokens: 100_000 } } }, 1, /model.budget.tokens/],
  [[429, {}, { 'retry-after': '0' }], 3, /^HolmesGPT answered 429. Gave up after 3 attempts.$/],
  [[429, {}, { 'retry-after': '600' }], 1, /A retry in 10 min would be past the deadline/],
  [[401, {}], 1, /Check model.token/],
  [[404, {}], 1, /without \/api\/chat/],
  [
    [500, { detail: `${secret} at http://llm/v1 failed` }],
    1,
    /^HolmesGPT answered 500: \[hidden] at \(an address\) failed.$/,
  ],
  ['<html>', 1, /not that of a HolmesGPT server/],
])('fails on %j', async (reply, sent, reason) => {
  const { run, requests } = await holmes([reply]);
  expect((await run()).ending).toEqual({ state: 'failed', reason: expect.stringMatching(reason) });
  expect(requests).toHaveLength(sent);
});

test('ends a hang at the deadline, and holds a second run back meanwhile', async () => {
  const { run } = await holmes([null]);
  const [first, second] = await Promise.all([run(150), run(50)]);
  expect(first.ending.reason).toBe('The model did not answer before the deadline.');
  expect(second.ending.reason).toContain('model.budget.concurrency');
});

test('counts what HolmesGPT used against the tokens a minute', async () => {
  const { run, requests } = await holmes([{ analysis: answer('e4'), metadata: { costs: { prompt_tokens: 5000 } } }], {
    tokensPerMinute: 5000,
  });
  expect([(await run()).ending.state, (await run(50)).ending.state]).toEqual(['answered', 'failed']);
  expect(requests).toHaveLength(1);
});
