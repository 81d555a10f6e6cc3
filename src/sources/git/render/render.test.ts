import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { memoryWorktree } from '../../../remedy/testing/worktree.ts';

const map = (name) => `apiVersion: v1\nkind: ConfigMap\nmetadata: {name: ${name}}\n`;

function render(files, origin = {}, edits = []) {
  const worktree = memoryWorktree({ commits: [{ files }] });
  const place = { repository: 'gitops', type: 'plain' as const, path: 'app', ...origin };
  return worktree.render(worktree.ids[0], place, edits, new AbortController().signal);
}

const names = ({ value }) => value.map(({ metadata }) => [metadata.namespace, metadata.name].join('/'));

beforeEach(() => vi.stubEnv('PATH', ''));
afterEach(() => vi.unstubAllEnvs());

test('plain manifests are documents, lists and JSON, and nothing else', async () => {
  const files = {
    'app/a.yaml': `\ufeff---\n${map('a')}---\n# nothing\n---\nkind: Namespace\napiVersion: v1\nmetadata: {name: shop}\n`,
    'app/b.JSON': '{"apiVersion":"v1","kind":"ServiceList","items":[{"metadata":{"name":"b","namespace":"own"}}]}',
    'app/deep/c.yml': map('c').replaceAll('\n', '\r\n'),
    'app/chart/Chart.yaml': '',
    'app/chart/templates/d.yaml': map('{{ .Values.name }'),
    'app/.hidden/e.yaml': map('e'),
    'app/notes.yaml': 'not: [a manifest',
    'apple/f.yaml': map('f'),
  };
  expect(names(await render(files, { namespace: 'shop' }))).toEqual(['shop/a', '/shop', 'own/b', 'shop/c']);
  expect(names(await render(files, { recurse: false }))).toEqual(['/a', '/shop', 'own/b']);
  expect(await render(files, { path: 'gone' })).toEqual({ state: 'absent' });
});

test('scalars mean what they do to Kubernetes', async () => {
  const { value } = await render({ 'app/a.yaml': `${map('a')}spec: [0644, yes, "no", 2026-01-01, 1:30, .]` });
  expect(value[0].spec).toEqual([420, true, 'no', '2026-01-01', '1:30', '.']);
});

test('edits apply, and one that breaks a file is a rejection', async () => {
  const edited = (after, path = 'app/a.yaml') =>
    render({ 'app/a.yaml': map('a') }, {}, [{ path, before: null, after }]);
  expect(names(await edited(map('b')))).toEqual(['/b']);
  expect(names(await edited(null))).toEqual([]);
  expect((await edited(`${map('a')}data: a: b`)).rejection).toMatch('app/a.yaml is not valid YAML at line 4');
  expect((await edited('// note\n{"apiVersion": "v1", "kind": "Pod"}')).rejection).toMatch('starts with a comment');
  expect((await edited('', '../x')).rejection).toMatch("not a path from the repository's root");
  expect((await edited(' '.repeat(2 ** 22 + 1))).reason).toBe('app/a.yaml is larger than the limit of 4 MiB.');
});

test.each([
  ['resources: [https://git.example/base]', 'remote resource'],
  ['Baſes: [git@git.example:org/base]', 'remote resource'],
  ['components: [github.com/org/base]', 'remote resource'],
  ['patches: [{path: "https://git.example/p"}]', 'remote resource'],
  ['configMapGenerator: [{files: ["a=https://git.example/p"]}]', 'remote resource'],
  [
    'transformers: ["{apiVersion: builtin, kind: PatchTransformer, path: \'https://git.example/p\'}"]',
    'remote resource',
  ],
  ['resources: [../nested]', 'nested/kustomization.yaml names a remote resource'],
  ['resources: [../../other]', 'outside the repository'],
  ['openapi: {path: /schema.json}', 'outside the repository'],
  ['helmCharts: [{name: x}]', 'inflates a Helm chart'],
  ['generators: [plugin.yaml]', 'needs a Kustomize plugin'],
  ['transformers: [../nested]', 'plugins from a folder'],
  ['<<: {resources: [plugin.yaml]}', 'merge key'],
])('a kustomization with %s is refused before any program is looked for', async (text, why) => {
  const files = {
    'app/kustomization.yaml': text,
    'app/plugin.yaml': 'apiVersion: example/v1\nkind: Secrets',
    'nested/kustomization.yaml': 'resources: [oci://registry.example/base]',
  };
  expect(await render(files, { type: 'kustomize' })).toMatchObject({
    obstacle: 'unavailable',
    reason: expect.stringContaining(why),
  });
});

test.each(['helm', 'kustomize'])('a missing %s is told apart', async (type) => {
  expect(await render({ 'app/Chart.yaml': '', 'app/kustomization.yaml': '' }, { type })).toMatchObject({
    obstacle: 'not-configured',
    reason: `${type} is not installed. Install it, and put it on the PATH.`,
  });
});
