// lane: side
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it } from 'vitest';
import {
  changed,
  container,
  deployment,
  draft,
  edited,
  filesOf,
  limitPath,
} from '../../src/remedy/fixes/testing/orders.ts';
import { openFolder } from '../../src/sources/git/folder.ts';
import { createRepository } from '../../src/sources/git/testing/repository.ts';
import { condaTool } from './testing/tools.ts';

const root = mkdtempSync(join(tmpdir(), 'lookout-fixes-'));
const { PATH } = process.env;
const killed = edited('oom-killed', limitPath, '128Mi', '192Mi');

beforeAll(async () => {
  process.env.PATH = `${await condaTool(['kustomize=5.8.1'])}:${PATH}`;
}, 300_000);
afterAll(() => {
  process.env.PATH = PATH;
  rmSync(root, { recursive: true });
});

async function repository(origin, ...commits) {
  const folder = mkdtempSync(join(root, 'repo-'));
  const { commit } = createRepository(folder);
  for (const files of commits) commit('Change', files);
  return { ...(await openFolder(folder)), origins: [origin] };
}

const overlay =
  'resources: [../base]\nimages:\n  - name: shop/api\n    newTag: "1.10" # pinned\nreplicas:\n  - { name: api, count: 2 }\n';
const kustomized = {
  'base/kustomization.yaml': 'resources: [api.yaml]\n',
  'base/api.yaml': deployment,
  'prod/kustomization.yaml': overlay,
};
const prod = { path: 'prod', type: 'kustomize' };

it("reverts an overlay's image tag, and keeps its new replica count", async () => {
  const scaled = overlay.replace('count: 2', 'count: 4');
  const worktree = await repository(prod, kustomized, {
    'prod/kustomization.yaml': scaled.replace('"1.10" # pinned', 'v2'),
  });
  const drafted = await draft(worktree, changed(`${container}.image`, 'shop/api:1.10', 'shop/api:v2'));
  expect(filesOf(drafted)).toEqual({ 'prod/kustomization.yaml': scaled });
});

it('reverts one literal of a generated ConfigMap, whose name changes with it', async () => {
  const generator = (host, level) => ({
    'prod/kustomization.yaml': `namespace: shop\nconfigMapGenerator:\n  - name: settings\n    literals:\n      - HOST=${host}\n      - LEVEL=${level}\n`,
  });
  const worktree = await repository(prod, generator('db', 'info'), generator('bd', 'warn'));
  const { signal } = new AbortController();
  const [{ metadata }] = (await worktree.render((await worktree.tip(signal)).value.commit, prod as never, [], signal))
    .value;
  const object = { cluster: 'prod', group: '', kind: 'ConfigMap', namespace: 'shop', name: metadata.name };
  expect(filesOf(await draft(worktree, changed('data.HOST', 'db', 'bd', { object })))).toEqual(generator('db', 'warn'));
});

it('raises a limit in the overlay, not in the base that others share', async () => {
  const drafted = await draft(await repository(prod, kustomized), killed);
  expect(Object.keys(filesOf(drafted))).toEqual(['prod/kustomization.yaml']);
  expect(drafted.patch.effects[0].fields).toEqual([{ path: limitPath, from: '128Mi', to: '192Mi' }]);
});

const chart = {
  'chart/Chart.yaml': 'apiVersion: v2\nname: api\nversion: 1.0.0\n',
  'chart/values.yaml': 'cache: 128Mi\nmemory: 128Mi\nreplicas: 1\n',
  'chart/templates/api.yaml': deployment
    .replace('"128Mi"', '{{ .Values.memory }}')
    .replace('replicas: 2', 'replicas: {{ .Values.replicas }}'),
  'prod.yaml': 'replicas: 2\n',
};
const release = { path: 'chart', type: 'helm', valuesFiles: ['prod.yaml'], release: 'api' };

it("raises a chart's limit in the environment's values", async () => {
  expect(filesOf(await draft(await repository(release, chart), killed))).toEqual({
    'prod.yaml': 'replicas: 2\nmemory: 192Mi\n',
  });
});

it('removes the Helm value that lowered a limit, and keeps the other', async () => {
  const worktree = await repository(release, chart, { 'prod.yaml': 'replicas: 3\n# Cheaper.\nmemory: 32Mi\n' });
  expect(filesOf(await draft(worktree, changed(limitPath, '128Mi', '32Mi')))).toEqual({ 'prod.yaml': 'replicas: 3\n' });
});
