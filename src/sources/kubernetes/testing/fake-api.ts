import { createServer as createHttpServer } from 'node:http';
import { createServer as createHttpsServer } from 'node:https';
import { apiVersionOf, builtInKinds } from '../../../domain/kinds.ts';

export function sendJson(response, code, body, headers = {}) {
  response.writeHead(code, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
}

export function sendStatus(response, code, message, headers = {}) {
  sendJson(response, code, { kind: 'Status', apiVersion: 'v1', status: 'Failure', message, code }, headers);
}

/**
 * A local API server that keeps the real one's contract: paged lists whose items lack their kind, Status errors,
 * both forms of discovery, and logs. Every option can be changed on the result while it runs.
 * - `objects`, `kinds`: what it serves. `logs`: text by `namespace/pod/container`, plus `/previous`.
 * - `token`: the bearer token that it requires. `tls`: options of an HTTPS server. `prefix`: a path before `/api`.
 * - `maxPage`: makes pages short. `aggregated`: false for per-group discovery. `stale`: groups that do not answer.
 * - `intercept(request, response, url)`: returns true when it has taken the request.
 */
export async function startFakeApi(options = {}) {
  const api = {
    objects: [],
    kinds: builtInKinds,
    logs: {},
    prefix: '',
    maxPage: Number.POSITIVE_INFINITY,
    aggregated: true,
    stale: [],
    requests: [],
    connections: 0,
    ...options,
  };
  const server = options.tls ? createHttpsServer(options.tls) : createHttpServer();
  const sockets = new Set();
  server.on('connection', (socket) => {
    api.connections++;
    sockets.add(socket);
  });
  server.on('request', (request, response) => {
    const url = new URL(request.url, 'http://api');
    const user = request.socket.getPeerCertificate?.().subject?.CN;
    api.requests.push({ method: request.method, url: request.url, headers: request.headers, user });
    if (api.intercept?.(request, response, url)) return;
    if (api.token && request.headers.authorization !== `Bearer ${api.token}`) sendStatus(response, 401, 'Unauthorized');
    else if (request.method !== 'GET') sendStatus(response, 405, 'method not allowed');
    else if (!url.pathname.startsWith(`${api.prefix}/api`)) response.writeHead(404).end('404 page not found\n');
    else route(api, request, response, url);
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  api.port = server.address().port;
  api.url = `${options.tls ? 'https' : 'http'}://127.0.0.1:${api.port}${api.prefix}`;
  api.close = () => {
    for (const socket of sockets) socket.destroy();
    return new Promise((resolve) => server.close(resolve));
  };
  return api;
}

function route(api, request, response, url) {
  const [root, ...segments] = url.pathname
    .slice(api.prefix.length + 1)
    .split('/')
    .map(decodeURIComponent);
  if (segments.length === 0) return sendJson(response, 200, discovery(api, root, request.headers.accept));
  const group = root === 'api' ? '' : segments.shift();
  const version = segments.shift();
  if (api.stale.includes(group))
    return sendStatus(response, 503, 'the server is currently unable to handle the request');
  const served = api.kinds.filter((kind) => kind.group === group && kind.version === version);
  if (segments.length === 0) {
    const resources = served.map((kind) => ({ ...kind, name: kind.plural, verbs: ['get', 'list'] }));
    return sendJson(response, 200, { kind: 'APIResourceList', resources });
  }
  const namespace = segments[0] === 'namespaces' && segments.length > 2 ? segments.splice(0, 2)[1] : '';
  const [plural, name, subresource] = segments;
  const kind = served.find((each) => each.plural === plural);
  if (!kind) return response.writeHead(404).end('404 page not found\n');
  const objects = api.objects.filter(
    (object) =>
      object.kind === kind.kind &&
      object.apiVersion === apiVersionOf(kind) &&
      (!namespace || object.metadata.namespace === namespace),
  );
  if (!name) return list(api, kind, objects, url.searchParams, response);
  const object = objects.find(({ metadata }) => metadata.name === name);
  if (!object) return sendStatus(response, 404, `${plural} "${name}" not found`);
  return subresource === 'log' ? log(api, object, url.searchParams, response) : sendJson(response, 200, object);
}

function discovery(api, root, accept) {
  const kinds = api.kinds.filter(({ group }) => (group === '') === (root === 'api'));
  const groups = [...new Set(kinds.map(({ group }) => group))].map((name) => ({
    name,
    versions: [...new Set(kinds.filter(({ group }) => group === name).map(({ version }) => version))].map(
      (version) => ({
        version,
      }),
    ),
  }));
  if (!api.aggregated || !accept.includes('as=APIGroupDiscoveryList')) {
    return root === 'api' ? { kind: 'APIVersions', versions: ['v1'] } : { kind: 'APIGroupList', groups };
  }
  const resources = (name, version) =>
    kinds
      .filter((kind) => kind.group === name && kind.version === version)
      .map(({ kind, plural, namespaced, shortNames }) => ({
        resource: plural,
        responseKind: { kind },
        scope: namespaced ? 'Namespaced' : 'Cluster',
        verbs: ['get', 'list'],
        shortNames,
      }));
  const items = groups.map(({ name, versions }) => ({
    metadata: name ? { name } : {},
    versions: versions.map(({ version }) =>
      api.stale.includes(name) ? { version, freshness: 'Stale' } : { version, resources: resources(name, version) },
    ),
  }));
  return { kind: 'APIGroupDiscoveryList', items };
}

/** Only equalities select here. The live test covers the other operators. */
function matches(selector, valueAt) {
  const terms = (selector ?? '').split(/(?<!\\),/).filter((term) => term.includes('='));
  return terms.every((term) => {
    const [key, value] = term.split(/=(.*)/);
    return valueAt(key) === value.replace(/\\(.)/g, '$1');
  });
}

function list(api, kind, objects, query, response) {
  const start = Number(query.get('continue')?.replace('from-', '') ?? 0);
  const end = start + Math.min(Number(query.get('limit')) || objects.length, api.maxPage);
  // As in etcd, a page is cut before it is filtered, so it can be empty and still have a successor.
  const items = objects
    .slice(start, end)
    .filter((object) => matches(query.get('labelSelector'), (key) => object.metadata.labels?.[key]))
    .filter((object) => matches(query.get('fieldSelector'), (path) => path.split('.').reduce((o, k) => o?.[k], object)))
    .map((object) => ({ ...object, kind: undefined, apiVersion: undefined }));
  const metadata = { resourceVersion: '1', continue: end < objects.length ? `from-${end}` : undefined };
  sendJson(response, 200, { kind: `${kind.kind}List`, apiVersion: apiVersionOf(kind), metadata, items });
}

function log(api, { metadata: { namespace, name } }, query, response) {
  const container = query.get('container');
  const previous = query.get('previous') === 'true';
  const text = api.logs[`${namespace}/${name}/${container}${previous ? '/previous' : ''}`];
  const where = `container "${container}" in pod "${name}"`;
  if (text === undefined) {
    const message = previous
      ? `previous terminated ${where} not found`
      : `${where} is waiting to start: PodInitializing`;
    return sendStatus(response, 400, message);
  }
  const lines = text.split(/(?<=\n)/);
  response.writeHead(200, { 'content-type': 'text/plain' }).end(lines.slice(-Number(query.get('tailLines'))).join(''));
}
