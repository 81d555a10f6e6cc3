import { createHash, randomBytes } from 'node:crypto';
import { z } from 'zod';
import type { HttpRequest, HttpService } from '../../domain/http.ts';
import { jsonOf } from '../../domain/json.ts';
import type { Neighbour, Vector, VectorShelf } from '../../domain/vectors.ts';

// The name of a collection's one vector is its space, and marks it as Lookout's on any version of Qdrant. The random end
// makes a collection that was lost and made again a new space, which is then filled again.
const ownSpace = /^lookout-[0-9a-f]+-[0-9a-f]{8}$/;

const collectionSchema = z.object({
  points_count: z.number().nullish(),
  config: z.object({ params: z.object({ vectors: z.record(z.string(), z.unknown()).nullish() }) }),
});
const pointsSchema = z.object({
  points: z.array(z.object({ score: z.number(), payload: z.object({ entry: z.string().optional() }).nullish() })),
});

/** Qdrant takes only integers and UUIDs. */
function pointId(id: string): string {
  const hex = createHash('sha256').update(id).digest('hex');
  return hex.replace(/^(.{8})(.{4})(.{4})(.{4})(.{12}).*/, '$1-$2-$3-$4-$5');
}

function refusal(status: number): Error {
  const said = `Qdrant answered ${status}.`;
  if (status === 401 || status === 403) return new Error(`${said} Give memory.qdrant a token that may write.`);
  if (status === 429 || status >= 500) return new Error(`${said} It is overloaded or unwell: see its logs.`);
  return new Error(
    `${said} Check that memory.qdrant.url is its HTTP port, usually 6333, and its version 1.10 or later.`,
  );
}

/** One collection. No request names another, and none changes this one before it is known to be Lookout's. */
export class Qdrant implements VectorShelf {
  readonly #service: HttpService;
  readonly #collection: string;
  readonly #hasUsed: (space: string) => Promise<boolean>;

  /** `hasUsed` says whether this Lookout has put vectors in a space. */
  constructor(service: HttpService, collection: string, hasUsed: (space: string) => Promise<boolean>) {
    this.#service = service;
    this.#collection = collection;
    this.#hasUsed = hasUsed;
  }

  /** Undefined if there is no collection. Rejects if it is not Lookout's. */
  async inspect(signal: AbortSignal): Promise<{ space: string; points: number | undefined } | undefined> {
    const { status, result } = await this.#send({ method: 'GET', signal }, 404);
    if (status === 404) return undefined;
    const { config, points_count } = this.#parse(collectionSchema, result);
    const [space = '', ...others] = Object.keys(config.params.vectors ?? {});
    if (ownSpace.test(space) && !others.length) return { space, points: points_count ?? undefined };
    throw this.#notOurs('was not made by Lookout');
  }

  async prepare(model: string, size: number, signal: AbortSignal): Promise<string> {
    const found = await this.inspect(signal);
    if (found?.space.startsWith(`lookout-${model}-`)) return found.space;
    if (found) {
      const ours = found.points === 0 || (await this.#hasUsed(found.space));
      if (!ours) throw this.#notOurs('was filled by a Lookout with another database and model');
      await this.#send({ method: 'DELETE', signal }, 404);
    }
    const space = `lookout-${model}-${randomBytes(4).toString('hex')}`;
    const json = { vectors: { [space]: { size, distance: 'Cosine' } } };
    const { status } = await this.#send({ method: 'PUT', json, signal }, 409);
    if (status !== 409) return space;
    // Another replica was faster.
    const made = await this.#spaceOf(model, signal);
    if (!made) throw refusal(status);
    return made;
  }

  /** Another's collection lacks the named vector, so Qdrant itself would refuse these. */
  async put(space: string, vectors: { id: string; vector: Vector }[], signal: AbortSignal): Promise<void> {
    const points = vectors.map(({ id, vector }) => ({
      id: pointId(id),
      vector: { [space]: [...vector] },
      payload: { entry: id },
    }));
    if (points.length) await this.#write('PUT', '/points', { points }, signal);
  }

  async remove(ids: string[], signal: AbortSignal): Promise<void> {
    if (!ids.length || !(await this.inspect(signal))) return;
    await this.#write('POST', '/points/delete', { points: ids.map(pointId) }, signal);
  }

  async nearest(...[model, vector, { limit, also }, signal]: Parameters<VectorShelf['nearest']>): Promise<Neighbour[]> {
    const using = await this.#spaceOf(model, signal);
    if (!using) return [];
    const named = { limit: also.length, filter: { must: [{ has_id: also.map(pointId) }] } };
    const answers = await Promise.all(
      [{ limit }, named]
        .filter((search) => search.limit > 0)
        .map((search) => {
          const json = { query: [...vector], using, with_payload: true, ...search };
          return this.#send({ method: 'POST', path: '/points/query', json, signal });
        }),
    );
    const found = answers
      .flatMap(({ result }) => this.#parse(pointsSchema, result).points)
      .flatMap(({ score, payload }) => (payload?.entry ? [{ id: payload.entry, similarity: score }] : []));
    return [...new Map(found.map((one) => [one.id, one])).values()].sort((a, b) => b.similarity - a.similarity);
  }

  async #spaceOf(model: string, signal: AbortSignal): Promise<string | undefined> {
    const found = await this.inspect(signal);
    return found?.space.startsWith(`lookout-${model}-`) ? found.space : undefined;
  }

  #notOurs(why: string): Error {
    const said = `The Qdrant collection ${this.#collection} ${why}, so it is left alone.`;
    return new Error(`${said} Set memory.qdrant.collection to an unused name.`);
  }

  #parse<T>(schema: z.ZodType<T>, result: unknown): T {
    const parsed = schema.safeParse(result);
    if (parsed.success) return parsed.data;
    throw new Error("What answers at memory.qdrant.url is not Qdrant's API. Check the url and its path.");
  }

  #write(method: 'PUT' | 'POST', path: string, json: unknown, signal: AbortSignal): Promise<unknown> {
    return this.#send({ method, path, query: new URLSearchParams({ wait: 'true' }), json, signal });
  }

  async #send(request: HttpRequest, expected?: number): Promise<{ status: number; result: unknown }> {
    const path = `/collections/${encodeURIComponent(this.#collection)}${request.path ?? ''}`;
    const reply = await this.#service.request({ ...request, path });
    if (!reply.answered) throw new Error(`Qdrant ${reply.reason}.`);
    const { status, body } = reply;
    // Any web server can answer 404, but only Qdrant's names the collection.
    const understood = status === 200 || (status === expected && /collection `/i.test(body));
    if (!understood) throw refusal(status);
    return { status, result: (jsonOf(body) as { result?: unknown } | null | undefined)?.result };
  }
}
