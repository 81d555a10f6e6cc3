// lane: last
import { randomBytes } from 'node:crypto';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { stringify } from 'yaml';
import { openModel } from '../../src/sources/models/open.ts';
import { installServers, startLiteLlm, startLlama, startOllama, weightsOf } from './testing/local-model.ts';
import { lookout } from './testing/lookout.ts';

const contextTokens = 8192;
const budget = { steps: 3, toolCalls: 2, tokens: 20_000, outputTokens: 48 };
/** Long enough for a process of low priority on a busy machine: speed is not what is tested. */
const patienceMs = 900_000;
const key = `sk-${randomBytes(16).toString('hex')}`;
const folder = mkdtempSync(join(tmpdir(), 'lookout-model-test-'));
vi.setConfig({ testTimeout: patienceMs, hookTimeout: patienceMs });
let ollama;
let llama;
let proxy;

beforeAll(async () => {
  const [weights] = await Promise.all([weightsOf('HuggingFaceTB/SmolLM2-135M-Instruct'), installServers()]);
  ollama = await startOllama(weights, contextTokens);
  llama = await startLlama(weights, contextTokens);
  proxy = await startLiteLlm({ ollama: ollama.url, llama: llama.url }, key);
  vi.stubEnv('XDG_STATE_HOME', folder);
});

afterAll(async () => {
  await Promise.all([proxy?.stop(), llama?.stop(), ollama?.stop()]);
  vi.unstubAllEnvs();
  rmSync(folder, { recursive: true });
});

async function investigate(...flags) {
  const from = ['--from', 'scenarios/crash-python-trace/recording.json.gz', '--format', 'json'];
  const { stdout } = await lookout('investigate', 'deploy/quotes', '-n', 'pricing', ...from, ...flags).catch(
    (ended) => {
      if (!ended.stdout) throw ended;
      return ended;
    },
  );
  return JSON.parse(stdout);
}

test('a real model behind LiteLLM stays within every limit, and nothing unchecked becomes a fact', async () => {
  const model = { url: `${proxy.url}/v1`, name: 'ollama', token: key, use: 'always', contextTokens, budget };
  writeFileSync(
    join(folder, 'lookout.yaml'),
    stringify({ model, deadlines: { engine: '800s', investigation: '860s' } }),
  );
  const byCode = await investigate();
  const report = await investigate('--config', join(folder, 'lookout.yaml'));
  const { steps, usage, ending } = JSON.parse(
    readFileSync(join(folder, 'lookout/runs', `${report.model.run}.json`), 'utf8'),
  ).trajectory;

  const requests = steps.filter(({ type }) => type === 'model');
  expect(new Set(requests.map(({ reply }) => reply.outcome))).toEqual(new Set(['answered']));
  expect(requests.length).toBeLessThanOrEqual(budget.steps + 1);
  expect(usage.toolCalls).toBeLessThanOrEqual(budget.toolCalls);
  expect(usage.inputTokens + usage.outputTokens).toBeLessThanOrEqual(budget.tokens);
  for (const { reply, promptTokens } of requests) {
    expect(reply.inputTokens).toBeGreaterThan(500);
    expect(reply.inputTokens).toBeLessThanOrEqual(promptTokens);
    expect(reply.outputTokens).toBeLessThanOrEqual(budget.outputTokens);
    expect(promptTokens + budget.outputTokens).toBeLessThanOrEqual(contextTokens);
  }

  expect(report.findings.slice(0, byCode.findings.length)).toEqual(byCode.findings);
  expect(report.summary).toBe(byCode.summary);
  expect(report.status).toBe(ending.state === 'answered' ? byCode.status : 'degraded');
  expect(report.model.claims.length + report.model.dropped).toBe(ending.answer?.claims.length ?? 0);
  for (const { text, evidence } of report.model.claims.filter(({ verified }) => verified)) {
    const cited = report.evidence.filter(({ id }) => evidence.includes(id));
    expect(cited).not.toEqual([]);
    for (const number of text.match(/\d+/g) ?? []) expect(JSON.stringify(cited)).toContain(number);
  }
});

test("llama.cpp's refusal of a long prompt is known as an overflow, also through LiteLLM", async () => {
  for (const { url } of [llama, proxy]) {
    const config = {
      provider: 'openai-compatible',
      url: `${url}/v1`,
      name: 'llama',
      token: () => key,
      timeout: patienceMs,
    };
    const { model, close } = openModel(config);
    const messages = [{ role: 'user', text: 'word '.repeat(contextTokens + 100) }];
    const reply = await model(
      { system: 'Count.', messages, tools: [], maxOutputTokens: 1 },
      AbortSignal.timeout(patienceMs),
    );
    close();
    expect(reply).toMatchObject({ outcome: 'overflow', contextTokens });
  }
});
