import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { builtIn } from '../../domain/kinds.ts';
import { openWith } from './testing/harness.ts';

const item = (name, resourceVersion) => ({ metadata: { name, resourceVersion } });
const list = (resourceVersion, ...items) => [200, { metadata: { resourceVersion }, items }];

/** Watches a server that gives these answers in turn, each a status and lines of JSON, until `told` has `length` items. */
async function watch(answers, length) {
  const asked = [];
  const told = [];
  const server = createServer((request, response) => {
    const { searchParams } = new URL(request.url, 'http://test');
    asked.push(searchParams.has('watch') ? `watch from ${searchParams.get('resourceVersion')}` : 'list');
    const [status, ...lines] = answers.shift() ?? [];
    if (status) response.writeHead(status).end(lines.map((line) => `${JSON.stringify(line)}\n`).join(''));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const source = await openWith({ server: `http://127.0.0.1:${server.address().port}` });
  const stop = new AbortController();
  const tell = (what) => told.push(what) === length && stop.abort();
  const observer = {
    listing: () => {},
    listed: () => tell('listed'),
    seen: ({ kind, metadata }) => tell(`${kind} ${metadata.name}`),
    deleted: ({ metadata }) => tell(`deleted ${metadata.name}`),
    blind: tell,
  };
  await source.watch(builtIn.ConfigMap, observer, stop.signal);
  return { asked, told, outage: source.outage() };
}

test('a watch resumes from its bookmark, and lists again when its place has expired', async () => {
  const { asked, told } = await watch(
    [
      list('10', item('a', '5')),
      [200, { type: 'DELETED', object: item('a', '11') }, { type: 'BOOKMARK', object: item(undefined, '20') }],
      [200, { type: 'ERROR', object: { metadata: {}, code: 410 } }],
      list('30', item('b', '25')),
    ],
    5,
  );
  expect(asked).toEqual(['list', 'watch from 10', 'watch from 20', 'list']);
  expect(told).toEqual(['ConfigMap a', 'listed', 'deleted a', 'ConfigMap b', 'listed']);
});

test('a forbidden watch names the permission, and is no outage', async () => {
  expect(await watch([list('10'), [403, {}]], 2)).toMatchObject({
    told: ['listed', 'This identity may not watch configmaps at the cluster scope (403).'],
    outage: undefined,
  });
});

test('after a server error it goes on from where it was', async () => {
  const { asked } = await watch([list('10'), [500, {}], [200, { type: 'ADDED', object: item('a', '11') }]], 3);
  expect(asked).toEqual(['list', 'watch from 10', 'watch from 10']);
});
