import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { parseContents } from './documents.ts';
import { openFiles } from './open.ts';
import { ask, context, fileOf, folderOf, getQuery, listQuery, logsQuery, pod } from './testing/files.ts';

const json = (value) => `${JSON.stringify(value, null, 4)}\n`;
const yaml = (value) => stringify(value, { indentSeq: false });
const list = (items) => ({ apiVersion: 'v1', items, kind: 'List', metadata: { resourceVersion: '' } });
const typed = (kind, items, apiVersion = 'v1') => ({
  kind: `${kind}List`,
  apiVersion,
  items: items?.map(({ metadata }) => ({ metadata })) ?? null,
});
const open = async (...contents) => (await openFiles(contents.map(fileOf))).cluster;
const [a, b] = [pod('a', { annotations: { note: '}\n---\n"{' } }), pod('b')];
const secret = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'db', namespace: 'shop' }, data: { key: 'eA==' } };
const warning = 'Warning: v1 Endpoints is deprecated in v1.33+; use: EndpointSlice\n';

test.each([
  ['a JSON List', json(list([a, secret, b]))],
  ['a YAML List', yaml(list([a, secret, b]))],
  ['a typed list', json(typed('Pod', [a, b]))],
  ['YAML documents', `# saved\n---\n${yaml(a)}---\n---\n${yaml(b)}...\n`],
  ['appended YAML', yaml(list([a])) + yaml(list([b, a]))],
  ['appended JSON', json(a) + json(b)],
  ['YAML, then JSON', yaml(a) + json(b)],
  ['JSON lines', `${JSON.stringify(a)}\n${JSON.stringify(b)}`],
  ['JSON under a comment', `// saved\n${json(list([a, b]))}`],
  ['kinds in another letter case', json([{ ...a, kind: 'pod' }, { ...secret, kind: 'secret' }, b])],
  ['a JSON array', json([a, b])],
  ['a YAML array', yaml([a, b])],
  ['flow YAML', `---\n${stringify(list([a, b]), { collectionStyle: 'flow' })}`],
  ['JSON with stderr', `${warning}${json(list([a, b]))}No resources found in x namespace.\n`],
  ['YAML with stderr', `${warning}${yaml(list([a, b]))}${warning}`],
  ['aliases across items', yaml(list([a, b].map((item) => ({ ...item, spec: secret.data }))))],
])('reads %s', async (_, content) => {
  const cluster = await open(content);
  expect((await cluster.list(listQuery('Pod', 'shop'), (item) => item, context)).value).toMatchObject([a, b]);
  expect(await ask(cluster, getQuery('Pod', 'shop', 'z'))).toBe('absent');
  expect(await ask(cluster, getQuery('Secret', 'shop', 'db'))).toBe('left-out');
});

test('any text inside objects survives splitting', async () => {
  const pieces = fc.constantFrom('\n', '---', '- ', '"', '\\', '}', '{', 'items:', 'kind: x', 'Warning: ', '# ', 'a');
  const notes = fc.array(fc.string({ unit: pieces }), { minLength: 1, maxLength: 3 });
  await fc.assert(
    fc.asyncProperty(notes, fc.constantFrom(json, yaml), async (texts, print) => {
      const document = list(texts.map((note) => pod('a', { annotations: { note } })));
      expect((await parseContents(print(document).repeat(2), 'x')).documents).toEqual([document, document]);
    }),
    { numRuns: 40 },
  );
});

test.each([
  ['a lone object', [json(a)]],
  ['a lone object beside a list of another kind', [json(a), json(list([{ ...b, kind: 'Event' }]))]],
  ['a lone object beside files with nothing in them', ['', json(list([])), json(secret), json(a)]],
  ['one page of a list', [json({ ...typed('Pod', [a, b]), metadata: { continue: 'next' } })]],
])('%s proves no absence', async (_, contents) => {
  const cluster = await open(...contents);
  expect(await ask(cluster, getQuery('Pod', 'shop', 'a'))).toBe('a');
  expect(await ask(cluster, getQuery('Pod', 'shop', 'z'))).toBe('left-out');
  expect(await ask(cluster, listQuery('Pod', 'shop', { labels: { matchLabels: { app: 'db' } } }))).toBe('left-out');
});

test('reads a folder recursively, past files of other kinds', async () => {
  const files = {
    'a.YML': yaml(a),
    'x/y/b.json': json(b),
    'values.yaml': 'replicas: 1',
    'notes.md': '{',
    '.git/c.json': '{',
  };
  expect(await ask((await openFiles([folderOf(files)])).cluster, listQuery('Pod', ''))).toEqual(['a', 'b']);
  await expect(openFiles([folderOf({ ...files, 'c.json': '{' })])).rejects.toThrow(/c\.json" is not valid JSON/);
  await expect(openFiles([folderOf()])).rejects.toThrow('holds no .json or .yaml file');
});

const namespaceLists = (pods) => ({
  events: typed('Event'),
  'replication-controllers': typed('ReplicationController'),
  services: typed('Service'),
  daemonsets: typed('DaemonSet', null, 'apps/v1'),
  deployments: typed('Deployment', null, 'apps/v1'),
  replicasets: typed('ReplicaSet', null, 'apps/v1'),
  pods: typed('Pod', pods),
});
const section = (name, text) =>
  `==== START logs for container ${name} of pod shop/a ====\n${text}==== END logs for container ${name} of pod shop/a ====\n`;
const appLines = ['2031-01-01T00:00:00Z starting', '---', JSON.stringify(pod('logged')), 'no newline'];
const logs = [
  section('init', ''),
  section('app', appLines.join('\n')),
  section('waiting', 'Request log error: container "waiting" in pod "a" is waiting to start: ErrImagePull\n'),
  section('failed', 'Request log error: the server rejected our request for an unknown reason\n'),
].join('');
const nodes = typed('Node', [{ metadata: { name: 'n1', creationTimestamp: '2026-01-01T10:00:00Z' } }]);

function dumpStream(print, separator) {
  const shop = Object.values(namespaceLists([a])).map((value) => separator + print(value));
  return fileOf(print(nodes) + [...shop, logs, ...shop, logs].join(''));
}

function dumpFolder(print, ending) {
  const files = (namespace, pods) =>
    Object.entries(namespaceLists(pods)).map(([name, value]) => [`${namespace}/${name}.${ending}`, print(value)]);
  const lists = Object.fromEntries([...files('shop', [a]), ...files('idle')]);
  return folderOf({ ...lists, [`nodes.${ending}`]: print(nodes), 'shop/a/logs.txt': logs });
}

describe('cluster-info dump', () => {
  test.each([
    ['JSON stream', () => dumpStream(json, ''), 'left-out'],
    ['YAML stream', () => dumpStream(yaml, '---\n'), 'left-out'],
    ['JSON folder', () => dumpFolder(json, 'json'), []],
    ['YAML folder', () => dumpFolder(yaml, 'yaml'), []],
  ])('as a %s', async (_, path, idle) => {
    const { cluster } = await openFiles([path()]);
    const expected = [
      [listQuery('Pod', ''), ['a']],
      [listQuery('Node', ''), ['n1']],
      [listQuery('Deployment', 'shop'), []],
      [getQuery('Service', 'shop', 'db'), 'absent'],
      [listQuery('Pod', 'idle'), idle],
      [listQuery('Service', 'other'), 'left-out'],
      [listQuery('StatefulSet', 'shop'), 'left-out'],
      [getQuery('Namespace', '', 'shop'), 'left-out'],
      [logsQuery('init'), []],
      [logsQuery('app'), appLines],
      [logsQuery('app', true), 'left-out'],
      [logsQuery('waiting'), 'absent'],
      [logsQuery('failed'), 'unavailable'],
    ];
    for (const [query, answer] of expected) expect(await ask(cluster, query), JSON.stringify(query)).toEqual(answer);
    expect(cluster.now()).toBe(Date.parse('2026-01-01T10:00:00Z'));
  });

  test('keeps the newest lines of a long log, and says what is cut', async () => {
    const lines = Array.from({ length: 10_005 }, (_, n) => `line ${n}`);
    const cluster = await open(`${json(a)}==== START logs for container app of pod shop/a ====\n${lines.join('\n')}`);
    expect(await ask(cluster, logsQuery('app'))).toEqual(lines.slice(5));
    expect((await cluster.logs(logsQuery('app'), () => {}, context)).value.cut).toBe(
      'Only the newest 10,000 lines were read. The dump ends in the middle of this log.',
    );
  });
});

test.each([
  [' \n', 'is empty'],
  ['{\n  "kind": "Secret",\n  "data": private-value\n}', 'not valid JSON at line 3, column 11'],
  [`${warning}{\n  "data": "private-value" "x"\n}`, 'not valid JSON at line 3, column 27'],
  ['{"items": [{"data": "private-value', 'cut short'],
  ['kind: Pod\n---\nkind: Secret\ndata:\n\tkey: private-value\n', 'not valid YAML at line 5'],
  ['kind: List\nitems:\n- kind: Pod\n- data: private-value\n  data: x\n', 'at line 5, column 3: a key is repeated'],
  ['kind: Pod\nspec: &private-value\n  self: *private-value\n', 'an alias'],
  ['NAME   READY   STATUS\napi    0/1     Error\n', 'is a kubectl table'],
  ['Name:         api\nNamespace:    shop\nLabels:       a=b\n', '"kubectl describe" output'],
  [json({ version: '4', alerts: [] }), '--alert'],
  [yaml({ kind: 'Config', clusters: [] }), '--kubeconfig'],
  [json(list([secret])), 'only Secrets'],
  [json(list([])), 'kubectl found none'],
  ['No resources found in shop namespace.\n', 'kubectl found none'],
  ['Error from server (Forbidden): pods is forbidden\n', 'an error from kubectl'],
  ['private-value', 'holds no Kubernetes objects'],
  ['PK\x03\x04\x14\0\0\0\x08\0private-value', 'unpack it'],
])('refuses %j', async (content, why) => {
  const error = await open(content).catch((thrown) => thrown);
  expect(error).toMatchObject({ name: 'LookoutError', kind: 'input', message: expect.stringContaining(why) });
  expect(error.message).not.toMatch(/private|\n/);
  expect(error.cause).toBeUndefined();
});

test('refuses YAML past its limit without parsing it', async () => {
  await expect(parseContents(`kind: ${'x'.repeat(2 ** 25)}`, 'x')).rejects.toThrow('limit of 32 MiB for YAML');
});
