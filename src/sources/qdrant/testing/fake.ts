import { startReceiver } from '../../testing/receiver.ts';

const uuid = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;
const isId = (id) => (typeof id === 'number' ? Number.isInteger(id) && id >= 0 : uuid.test(id));
const cosine = (a, b) => a.reduce((sum, value, at) => sum + value * b[at], 0) / Math.hypot(...a) / Math.hypot(...b);

function misfit({ vectors }, name, vector) {
  if (!vectors[name]) return [400, `Wrong input: Not existing vector name error: ${name}`];
  if (vectors[name].size !== vector.length) return [400, 'Wrong input: Vector dimension error'];
}

function query(collection, { query: vector, using = '', filter, limit = 10, with_payload = false }) {
  if (limit < 1) return [422, 'Validation error in JSON body: limit must be 1 or larger'];
  const wrong = misfit(collection, using, vector);
  if (wrong) return wrong;
  const points = [...collection.points.values()]
    .filter(({ id }) => filter?.must.every(({ has_id }) => has_id.includes(id)) ?? true)
    .map(({ id, vector: own, payload }) => ({
      id,
      score: cosine(vector, own[using]),
      ...(with_payload && { payload }),
    }))
    .sort((a, b) => b.score - a.score);
  return [200, { points: points.slice(0, limit) }];
}

/** A write without `wait=true` is acknowledged, and is never seen. */
function write(collection, route, points, wait) {
  const removing = route === 'POST /points/delete';
  if (!points.every((point) => isId(removing ? point : point.id))) return [400, 'Format error: not a valid point ID'];
  const vectors = removing ? [] : points.flatMap(({ vector }) => Object.entries(vector));
  const wrong = vectors.map(([name, vector]) => misfit(collection, name, vector)).find(Boolean);
  if (wrong) return wrong;
  if (!wait) return [200, { status: 'acknowledged' }];
  for (const point of points) removing ? collection.points.delete(point) : collection.points.set(point.id, point);
  return [200, { status: 'completed' }];
}

/** Qdrant's documented routes, limits and errors, as far as Lookout meets them. */
export async function startFakeQdrant(key) {
  const collections = new Map();
  const state = { down: false };

  function answer({ method, url, headers, body, json }) {
    if (state.down) return [503, 'Service unavailable'];
    if (headers['api-key'] !== key && headers.authorization !== `Bearer ${key}`) return [401, 'Invalid API key or JWT'];
    if (body.length > 32 * 2 ** 20) return [400, 'JSON payload is larger than allowed'];
    const [, name, path = '', search] = /^\/collections\/([^/?]+)([^?]*)(.*)$/.exec(url) ?? [];
    if (!name) return [404, ''];
    const [route, collection] = [`${method} ${path}`.trim(), collections.get(name)];
    if (route === 'PUT') {
      if (collection) return [409, `Wrong input: Collection \`${name}\` already exists!`];
      collections.set(name, { vectors: json.vectors, points: new Map() });
      return [200, true];
    }
    if (route === 'DELETE') return [200, collections.delete(name)];
    if (!collection) return [404, `Not found: Collection \`${name}\` doesn't exist!`];
    const { points, vectors } = collection;
    if (route === 'GET') return [200, { points_count: points.size, config: { params: { vectors } } }];
    if (route === 'POST /points/query') return query(collection, json);
    if (route !== 'PUT /points' && route !== 'POST /points/delete') return [404, ''];
    return write(collection, route, json.points, search === '?wait=true');
  }

  const { url, requests } = await startReceiver((response, count) => {
    const [status, result] = answer(requests[count - 1]);
    response
      .writeHead(status)
      .end(JSON.stringify(status === 200 ? { result, status: 'ok' } : { status: { error: result } }));
  });
  return { url, requests, collections, state };
}
