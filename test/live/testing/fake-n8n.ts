import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

const required = ['name', 'nodes', 'connections', 'settings'];

function faultIn(body) {
  const missing = required.find((key) => !(key in body));
  if (missing) return `request/body must have required property '${missing}'`;
  const readOnly = ['id', 'active', 'tags'].find((key) => key in body);
  if (readOnly) return `request/body/${readOnly} is read-only`;
  if (Object.keys(body).some((key) => ![...required, 'staticData'].includes(key))) {
    return 'request/body must NOT have additional properties';
  }
  const stray = Object.keys(body.connections).find((key) => !body.nodes.some(({ name }) => name === key));
  return stray && `connections are keyed by node name, and none is named ${stray}`;
}

/** n8n's public API for workflows. `writes` holds every request that is not a GET. With `hold`, those get no answer. */
export async function fakeN8n(apiKey) {
  const fake = { url: '', workflows: new Map(), writes: [], hold: false, refuse: false };

  function page({ searchParams }) {
    const [limit, from] = [Number(searchParams.get('limit') ?? 100), Number(searchParams.get('cursor') ?? 0)];
    if (limit > 250) return [400, { message: 'request/query/limit must be <= 250' }];
    const all = [...fake.workflows.values()];
    return [200, { data: all.slice(from, from + limit), nextCursor: all[from + limit] ? `${from + limit}` : null }];
  }

  function answer({ method, headers }, url, body) {
    const [route, id] = /^\/api\/v1\/workflows(?:\/([^/]+))?$/.exec(url.pathname) ?? [];
    if (!route || (id && !fake.workflows.has(id))) return [404, { message: 'Not Found' }];
    if (headers['x-n8n-api-key'] !== apiKey) return [401, { message: 'unauthorized' }];
    if (method === 'GET') return id ? [200, fake.workflows.get(id)] : page(url);
    if (method !== (id ? 'PUT' : 'POST')) return [405, { message: `${method} method not allowed` }];
    if (fake.refuse) return [403, { message: 'Forbidden' }];
    const message = faultIn(body);
    if (message) return [400, { message }];
    const workflow = { ...body, id: id ?? `wf${fake.workflows.size + 1}`, active: false, tags: [] };
    fake.workflows.set(workflow.id, workflow);
    return [200, workflow];
  }

  const server = createServer(async (request, response) => {
    const url = new URL(request.url, fake.url);
    const body = JSON.parse((await text(request)) || '{}');
    const [status, reply] = answer(request, url, body);
    if (request.method !== 'GET') fake.writes.push(`${request.method} ${body.name} ${status}`);
    if (request.method !== 'GET' && fake.hold) return;
    response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(reply));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  fake.url = `http://127.0.0.1:${server.address().port}`;
  return fake;
}
