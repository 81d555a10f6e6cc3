// lane: side
import { beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { memoryWorktree } from '../../src/remedy/testing/worktree.ts';
import { condaTool } from './testing/tools.ts';

const web = `apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 1
  template: {spec: {containers: [{name: web, image: web:1}]}}
`;
const patch = 'apiVersion: apps/v1\r\nkind: Deployment\r\nmetadata: {name: web}\r\nspec: {replicas: 3}\r\n';
const worktree = memoryWorktree({
  commits: [
    {
      files: {
        'base/kustomization.yaml': 'resources: [web.yaml]\n',
        'base/web.yaml': web,
        'prod/kustomization.yaml': `resources: [../base/]
namespace: shop
images: [{name: web, newTag: "2"}]
patches: [{path: patches/scale.yaml}]
transformers: [prefix.yaml]
configMapGenerator: [{name: settings, files: [mode=mode.txt], options: {disableNameSuffixHash: true}}]
`,
        'prod/patches/scale.yaml': `\ufeff${patch}`,
        'prod/mode.txt': 'fast',
        'prod/prefix.yaml':
          '{apiVersion: builtin, kind: PrefixTransformer, metadata: {name: p}, prefix: eu-, fieldSpecs: [{path: metadata/name}]}',
        'chart/Chart.yaml': 'apiVersion: v2\nname: web\nversion: 1.0.0\n',
        'chart/values.yaml': 'a: chart\nb: chart\nc: chart\n',
        'chart/values.schema.json': '{"properties": {"a": {"type": "string"}}}',
        'chart/templates/map.yaml': `apiVersion: v1
kind: ConfigMap
metadata: {name: {{ .Release.Name }}}
data: {{ toJson .Values }}
`,
        'values/eu,prod.yaml': 'b: file\nc: file\n',
      },
    },
  ],
});

function render(type, path, changed = {}, more = {}) {
  const edits = Object.entries<string>(changed).map(([file, after]) => ({ path: file, before: null, after }));
  return worktree.render(
    worktree.ids[0],
    { repository: 'gitops', type, path, ...more },
    edits,
    AbortSignal.timeout(60_000),
  );
}

let kustomize;
beforeAll(async () => {
  kustomize = await condaTool(['kustomize=5.8.1']);
});

test.each(['kustomize', 'kubectl'])('%s renders an overlay, with edits', async (program) => {
  if (program === 'kustomize') vi.stubEnv('PATH', kustomize);
  onTestFinished(() => void vi.unstubAllEnvs());
  const replicas = program.length;
  expect(
    await render('kustomize', 'prod', { 'prod/patches/scale.yaml': `\ufeff${patch.replace('3', `${replicas}`)}` }),
  ).toMatchObject({
    value: [
      { metadata: { name: 'eu-settings', namespace: 'shop' }, data: { mode: 'fast' } },
      { metadata: { name: 'eu-web' }, spec: { replicas, template: { spec: { containers: [{ image: 'web:2' }] } } } },
    ],
  });
  const { rejection } = await render('kustomize', 'prod', { 'base/web.yaml': web.replace('name: web', 'name: other') });
  expect(rejection).toMatch(/^kustomize failed: .*no (resource )?match/is);
});

test('helm layers the values, and enforces the schema', async () => {
  const origin = { release: 'shop', namespace: 'eu', valuesFiles: ['values/eu,prod.yaml'], values: { c: 'inline' } };
  expect(await render('helm', 'chart', {}, origin)).toMatchObject({
    value: [{ metadata: { name: 'shop', namespace: 'eu' }, data: { a: 'chart', b: 'file', c: 'inline' } }],
  });
  expect((await render('helm', 'chart', { 'chart/values.yaml': 'a: 1' })).rejection).toMatch(/schema/);
});

test('helm follows no reference out of a schema, and downloads no dependency', async () => {
  expect((await render('helm', 'chart', { 'chart/values.schema.json': '{"$ref": "other.json"}' })).state).toBe(
    'present',
  );
  const needy = 'apiVersion: v2\nname: web\nversion: 1.0.0\ndependencies: [{name: db, version: 1.0.0}]\n';
  expect(await render('helm', 'chart', { 'chart/Chart.yaml': needy })).toMatchObject({
    obstacle: 'unavailable',
    reason: expect.stringContaining('never downloaded'),
  });
});
