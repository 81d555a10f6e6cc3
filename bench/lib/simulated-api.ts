// Serves gets, paged lists with equality selectors, and logs. Objects are serialised beforehand, so it adds little time.
import { createServer } from 'node:http';
import { join } from 'node:path';
import { groupBy } from '../../src/diagnose/collections.ts';
import { apiVersionOf, builtInKinds } from '../../src/domain/kinds.ts';
import { fieldAt } from '../../src/domain/queries.ts';
import { containerLog, estateOf, type Manifest } from './estate.ts';
import { type BenchCluster, listen, writeKubeconfig } from './servers.ts';

interface Stored {
  object: Manifest;
  json: string;
}

const route = /^\/(?:api|apis\/[^/]+)\/v\w+(?:\/namespaces\/([^/]+)(?=\/))?\/(\w+)(?:\/([^/]+))?(\/log)?$/;

function equalities(selector: string | null): string[][] {
  return selector ? selector.split(',').map((term) => term.split('=')) : [];
}

function page(stored: Stored[], query: URLSearchParams): string {
  const [labels, fields] = [equalities(query.get('labelSelector')), equalities(query.get('fieldSelector'))];
  const selected = stored.filter(
    ({ object }) =>
      labels.every(([key = '', value]) => object.metadata.labels?.[key] === value) &&
      fields.every(([path = '', value]) => fieldAt(object, path) === value),
  );
  const start = Number(query.get('continue'));
  const end = start + (Number(query.get('limit')) || selected.length);
  const metadata = JSON.stringify({ resourceVersion: '1', continue: end < selected.length ? `${end}` : undefined });
  return `"metadata":${metadata},"items":[${selected.slice(start, end).map(({ json }) => json)}]`;
}

function answer(byKind: Map<string, Stored[]>, { pathname, searchParams }: URL): string | undefined {
  if (pathname === '/api') return '{"kind":"APIVersions","versions":[]}';
  if (pathname === '/apis') return '{"kind":"APIGroupList","groups":[]}';
  const [, namespace, plural, name, log] = route.exec(pathname) ?? [];
  const kind = builtInKinds.find((each) => each.plural === plural);
  if (!kind) return undefined;
  if (log) return containerLog;
  const all = byKind.get(kind.kind) ?? [];
  const stored = namespace ? all.filter(({ object }) => object.metadata.namespace === namespace) : all;
  if (name) return stored.find(({ object }) => object.metadata.name === name)?.json;
  return `{"kind":"${kind.kind}List","apiVersion":"${apiVersionOf(kind)}",${page(stored, searchParams)}}`;
}

export const notFound = '{"kind":"Status","status":"Failure","reason":"NotFound","code":404}';

/** The body for a path, or undefined for a 404. */
export function answersAbout(objects: Manifest[]): (path: string) => string | undefined {
  const stored = objects.map((object) => ({ object, json: JSON.stringify(object) }));
  const byKind = groupBy(stored, ({ object }) => object.kind);
  return (path) => answer(byKind, new URL(path, 'http://127.0.0.1'));
}

export async function startSimulatedApi(directory: string, podCount: number): Promise<BenchCluster> {
  const bodyOf = answersAbout(estateOf(podCount, 0).flat());
  const server = createServer((request, response) => {
    const body = bodyOf(request.url ?? '');
    response.writeHead(body ? 200 : 404, { 'content-type': 'application/json' });
    response.end(body ?? notFound);
  });
  const cluster = { server: `http://127.0.0.1:${await listen(server)}` };
  return {
    kubeconfig: writeKubeconfig(join(directory, `simulated-${podCount}.kubeconfig`), cluster, {}),
    stop: async () => server.close().closeAllConnections(),
  };
}
