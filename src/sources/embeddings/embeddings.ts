import { z } from 'zod';
import type { HttpAnswer, HttpService } from '../../domain/http.ts';
import { jsonOf } from '../../domain/json.ts';
import type { Embedder, Vector } from '../../domain/vectors.ts';

/** In characters. Small models read about this much. */
const longestText = 1500;
/** A text that is refused at this length is not refused for its length. */
const shortText = 100;
const probe = 'Lookout';

const answerSchema = z.object({
  data: z.array(z.object({ index: z.number().optional(), embedding: z.array(z.number()).min(1).max(8192) })),
});

/** Never with the body, which may echo a credential. */
function refusal({ status }: HttpAnswer): Error {
  const said = `The embeddings service answered ${status}.`;
  if (status === 401 || status === 403) return new Error(`${said} Check the token of memory.embeddings.`);
  if (status === 429 || status >= 500) return new Error(`${said} It is overloaded or unwell: see its logs.`);
  return new Error(`${said} Check memory.embeddings: url usually ends in /v1, and name is an embedding model's.`);
}

/** llama.cpp answers 500 to a text that is too long. */
function blamesInput({ status, body }: HttpAnswer): boolean {
  return [400, 413, 422].includes(status) || (status === 500 && /too (large|long)/i.test(body));
}

function vectorsIn({ body }: HttpAnswer, expected: number): Vector[] {
  const data = answerSchema.safeParse(jsonOf(body)).data?.data ?? [];
  const vectors = data
    .toSorted((a, b) => (a.index ?? 0) - (b.index ?? 0))
    .map(({ embedding }) => {
      const length = Math.hypot(...embedding);
      return Float32Array.from(embedding, (value) => value / length);
    });
  const sound = vectors.every((vector) => vector.length === vectors[0]?.length && vector.every(Number.isFinite));
  if (sound && vectors.length === expected) return vectors;
  throw new Error('The embeddings service did not answer with a vector for each text. Check its url and name.');
}

/** Half a surrogate pair is not JSON to most servers. */
function cut(text: string, length: number): string {
  return text.slice(0, length).replace(/\p{Surrogate}/gu, '');
}

/** An OpenAI-compatible `/embeddings`. Limits differ between services, so what one refuses is halved and sent again. */
export function openEmbedder(service: HttpService, name: string): Embedder {
  async function post(input: string[], signal: AbortSignal): Promise<HttpAnswer> {
    const json = { model: name, input, encoding_format: 'float' };
    const reply = await service.request({ method: 'POST', path: '/embeddings', json, signal });
    if (!reply.answered) throw new Error(`The embeddings service ${reply.reason}.`);
    return reply;
  }

  async function size(signal: AbortSignal): Promise<number> {
    const answer = await post([probe], signal);
    if (answer.status !== 200) throw refusal(answer);
    return vectorsIn(answer, 1)[0]?.length ?? 0;
  }

  async function embed(texts: string[], signal: AbortSignal): Promise<(Vector | undefined)[]> {
    const [first] = texts;
    if (first === undefined) return [];
    const answer = await post(texts, signal);
    if (answer.status === 200) return vectorsIn(answer, texts.length);
    if (!blamesInput(answer)) throw refusal(answer);
    if (texts.length > 1) {
      const half = texts.length >> 1;
      return [...(await embed(texts.slice(0, half), signal)), ...(await embed(texts.slice(half), signal))];
    }
    if (first.length > shortText) return embed([cut(first, first.length >> 1)], signal);
    // Throws if the service refuses everything.
    await size(signal);
    return [undefined];
  }

  return {
    name,
    size,
    embed: (texts, signal) =>
      embed(
        texts.map((text) => cut(text, longestText)),
        signal,
      ),
  };
}
