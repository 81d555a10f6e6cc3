import { describe, expect, it } from 'vitest';
import { startReceiver } from '../sources/testing/receiver.ts';
import { modelSection } from './config/sections/model.ts';
import { checkModel } from './doctor-model.ts';

const section = modelSection('/');

async function check(pages, config = {}) {
  const { url, requests } = await startReceiver((response) => {
    const page = pages[response.req.url] ?? 404;
    response.writeHead(typeof page === 'number' ? page : 200).end(JSON.stringify(page));
  });
  const found = await checkModel(section.parse({ url: `${url}/v1`, name: 'qwen', ...config }), 5000);
  expect(new Set(requests.map(({ method }) => method))).toEqual(new Set(['GET']));
  return `${found.status}: ${found.detail} ${found.fix}`;
}

const listed = (model) => ({ '/v1/models': { data: [model] } });
const llama = listed({ id: 'a.gguf', owned_by: 'llamacpp' });
const ollama = listed({ id: 'qwen:latest' });

describe('the model check', () => {
  it.each([
    [{ ...llama, '/props': { default_generation_settings: { n_ctx: 32_768 } } }, /^ok/],
    [{ ...llama, '/props': { default_generation_settings: { n_ctx: 8192 } } }, /^warning.*8192 tokens.*--ctx-size/],
    [{ ...llama, '/props': 401 }, /^failed.*--api-key/],
    [{ ...ollama, '/api/ps': { models: [{ name: 'qwen:latest', context_length: 4096 }] } }, /^warning.*4096.*OLLAMA/],
    [{ ...ollama, '/api/ps': { models: [] } }, /^warning.*loaded model/],
    [listed({ id: 'qwen', max_model_len: 16_384 }), /^warning.*16384.*--max-model-len/],
    [listed({ id: 'qwen' }), /^ok/],
    [listed({ id: 'qwen3' }), /^warning.*does not list.*qwen3/],
    [{}, /^failed.*404.*\/v1/],
  ])('judges %j', async (pages, verdict) => {
    expect(await check(pages)).toMatch(verdict);
  });

  it.each(['openai', 'anthropic', 'google'])('asks %s for the model by name', async (provider) => {
    expect(await check({ '/v1/models/qwen': { id: 'qwen' } }, { provider })).toMatch(/^ok/);
    expect(await check({}, { provider })).toMatch(/^failed.*Check name/);
  });
});

describe('the model section', () => {
  it("fills in a provider's address", () => {
    expect(section.parse({ provider: 'OpenAI', name: 'm', token: 't' })).toMatchObject({
      url: 'https://api.openai.com/v1',
      use: 'auto',
      budget: { steps: 8 },
    });
  });

  it.each([
    [{}, 'url'],
    [{ provider: 'anthropic' }, 'token'],
    [{ url: 'http://llm', contextTokens: 4096, budget: { outputTokens: 4000 } }, 'budget.outputTokens'],
    [{ url: 'http://llm', budget: { steps: 0 } }, 'budget.steps'],
  ])('refuses %j', (given, key) => {
    expect(section.safeParse({ name: 'm', ...given }).error.issues.map(({ path }) => path.join('.'))).toEqual([key]);
  });
});
