import { createHash } from 'node:crypto';
import { startReceiver } from '../../testing/receiver.ts';

/** Texts that share words are close. */
function vectorOf(text, model, size) {
  const vector = Array(size).fill(0);
  for (const word of text.toLowerCase().match(/\w+/g) ?? ['']) {
    const bytes = createHash('shake256', { outputLength: size }).update(`${model} ${word}`).digest();
    for (const [at, byte] of bytes.entries()) vector[at] += byte - 127.5;
  }
  return vector;
}

/** An OpenAI-compatible service with the limits of Text Embeddings Inference. Change `state` to change how it behaves. */
export async function startFakeEmbeddings(overrides = {}) {
  const state = {
    size: 128,
    suffix: '',
    batch: 32,
    longest: 2000,
    status: 200,
    refused: undefined,
    during: undefined,
    ...overrides,
  };
  const embedded = [];
  const receiver = await startReceiver(async (response, count) => {
    const { method, url, json } = receiver.requests[count - 1];
    const fail = (status, message) => response.writeHead(status).end(JSON.stringify({ error: { message } }));
    if (method !== 'POST' || url !== '/v1/embeddings') return fail(404, 'Not found');
    if (state.status !== 200) return fail(state.status, 'Failed');
    const { input, model } = json;
    if (!input.length || input.some((text) => !text || text === state.refused)) return fail(400, 'Invalid input');
    if (input.length > state.batch || input.some((text) => text.length > state.longest)) return fail(413, 'Too large');
    embedded.push(...input.filter((text) => text !== 'Lookout'));
    await state.during?.(input);
    const data = input.map((text, index) => ({ index, embedding: vectorOf(text + state.suffix, model, state.size) }));
    response.end(JSON.stringify({ data: data.reverse() }));
  });
  return { url: `${receiver.url}/v1`, state, embedded };
}
