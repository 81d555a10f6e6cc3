import { expect, it } from 'vitest';
import { stringify } from 'yaml';
import { NOT_KNOWN } from '../../domain/field-paths.ts';
import { present, unknown } from '../../domain/reads.ts';
import { locate } from '../locate/locate.ts';
import { deployment as live, readsOf } from '../locate/testing/cluster.ts';
import { memoryWorktree } from '../testing/worktree.ts';
import { api, changed, container, deployment, draft, edited, filesOf, limitPath } from './testing/orders.ts';

const history = (versions, origins = []) => memoryWorktree({ commits: versions.map((files) => ({ files })), origins });
const lowered = (text) => text.replace('128Mi', '32Mi');
const lowering = changed(limitPath, '128Mi', '32Mi');
const settings = { ...api, group: '', kind: 'ConfigMap', name: 'settings' };

function withoutRenderer(...versions) {
  const worktree = history(versions, [{ path: 'prod', type: 'kustomize' }]);
  return { ...worktree, render: async () => unknown('not-configured', 'kustomize is not installed.') };
}

const overlay = (more = '') => ({ 'prod/kustomization.yaml': `namespace: shop\nresources: [../base]\n${more}` });
const base = (text) => ({ 'base/kustomization.yaml': 'resources: [api.yaml]\n', 'base/api.yaml': text });
const nameless = deployment.replace('  namespace: shop\n', '');

it('gives an effect the namespace of the object when no file names one', async () => {
  const { patch } = await draft(history([{ 'api.yaml': nameless }, { 'api.yaml': lowered(nameless) }]), lowering);
  expect(patch.effects.map(({ object }) => object)).toEqual([api]);
});

it('reverts a shared base without a renderer, and says that it is shared', async () => {
  const drafted = await draft(withoutRenderer({ ...base(nameless), ...overlay() }, base(lowered(nameless))), lowering);
  expect(filesOf(drafted)).toEqual({ 'base/api.yaml': nameless });
  expect(drafted.patch).toMatchObject({ unrendered: 'kustomize is not installed.', effects: [{ object: api }] });
  expect(drafted.patch.body.risk).toContain('Other environments may share base/api.yaml.');
});

it("never takes back an image's tag without its name", async () => {
  const good = overlay('images:\n  - name: shop/api\n    newTag: v1\n');
  const bad = overlay('images:\n  - name: shop/api\n    newName: mirror/next\n    newTag: v2\n');
  const finding = changed(`${container}.image`, 'shop/api:v1', 'mirror/next:v2');
  expect(filesOf(await draft(withoutRenderer({ ...base(nameless), ...good }, bad), finding))).toEqual(good);
});

it("reverts one of a generator's literals without a renderer", async () => {
  const literals = (pool, mode) =>
    overlay(`configMapGenerator:\n  - name: settings\n    literals:\n      - POOL=${pool}\n      - MODE=${mode}\n`);
  const worktree = withoutRenderer({ ...base(nameless), ...literals('20', 'a') }, literals('2O', 'b'));
  const drafted = await draft(worktree, changed('data.POOL', NOT_KNOWN, '2O', { object: settings }));
  expect(filesOf(drafted)).toEqual(literals('20', 'b'));
});

it('finds the commit behind one line of a file in a ConfigMap, and keeps a later edit', async () => {
  const map = (word, port) => ({
    'map.yaml': `apiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings}\ndata:\n  a.conf: |\n    ${word} 30;\n    root /;\n    listen ${port};\n`,
  });
  const worktree = history([map('timeout', 80), map('timout', 80), map('timout', 81)]);
  const drafted = await draft(worktree, changed('data.a.conf', NOT_KNOWN, 'timout 30;', { object: settings }));
  expect(filesOf(drafted)).toEqual(map('timeout', 81));
});

it('does not guess between two environments in one folder', async () => {
  const both = (text) => ({ 'apps/a.yaml': text, 'apps/b.yaml': text });
  const drafted = await draft(history([both(nameless), both(lowered(nameless))], [{ path: 'apps' }]), lowering);
  expect(drafted.refused).toContain('could come from gitops:apps/a.yaml and gitops:apps/b.yaml');
});

const service = 'apiVersion: v1\nkind: Service\nmetadata: {name: db}\nspec:\n  ports:\n    - port: 80\n';
const db = { ...api, group: '', kind: 'Service', name: 'db' };

it('restores a missing object that a commit deleted', async () => {
  const missing = { cause: 'service-missing', object: db, affected: [api] };
  const worktree = history([{ 'api.yaml': deployment, 'db.yaml': service }]);
  expect((await draft(worktree, missing)).refused).toContain('Git still has Service shop/db');
  worktree.commit({ files: { 'db.yaml': null } });
  expect(filesOf(await draft(worktree, missing))).toEqual({ 'db.yaml': service });
});

it('adds a targetPort that Git left to its default', async () => {
  const finding = { ...edited('service-target-port-wrong', 'spec.ports[80].targetPort', 80, 8080), object: db };
  expect(filesOf(await draft(history([{ 'db.yaml': service }]), finding))).toEqual({
    'db.yaml': `${service}      targetPort: 8080\n`,
  });
});

it('finds the values file that explains the live object, away from its chart', async () => {
  const chart = { 'chart/Chart.yaml': 'name: api\n', 'chart/templates/d.yaml': 'kind: Deployment\n' };
  const scaled = (replicas) => ({
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name: 'api' },
    spec: { replicas },
  });
  const worktree = history([{ ...chart, 'one/values.yaml': 'n: 2\n', 'two/values.yaml': 'n: 3\n' }]);
  worktree.render = async (_, { valuesFiles }) => present([scaled(valuesFiles[0] === 'two/values.yaml' ? 3 : 2)]);
  const read = { get: async () => present(scaled(3)), list: async () => present([]) };
  const { signal } = new AbortController();
  const { origin } = await locate({ object: api, cluster: 'prod', worktrees: [worktree], read, signal });
  expect(origin.valuesFiles).toEqual(['two/values.yaml']);
});

it('reverts a value that a HelmRelease sets inline', async () => {
  const release = (memory, replicas) => ({
    apiVersion: 'helm.toolkit.fluxcd.io/v2',
    kind: 'HelmRelease',
    metadata: { name: 'api', namespace: 'shop' },
    spec: { chart: { spec: { chart: 'api', sourceRef: { kind: 'HelmRepository' } } }, values: { memory, replicas } },
  });
  const file = (...values) => ({ 'release.yaml': stringify(release(...values)) });
  const labels = { 'helm.toolkit.fluxcd.io/name': 'api', 'helm.toolkit.fluxcd.io/namespace': 'shop' };
  const read = readsOf([live({ labels, memory: '32Mi' }), release('32Mi', 3)]);
  const drafted = await draft(history([file('128Mi', 2), file('32Mi', 3)]), lowering, { read });
  expect(filesOf(drafted)).toEqual(file('128Mi', 3));
});

it('takes an ending in capitals, and names a file that does not parse', async () => {
  const finding = edited('other', 'spec.replicas', 2, 3);
  const drafted = await draft(history([{ 'api.YAML': deployment }], [{ path: '.' }]), finding);
  expect(filesOf(drafted)).toEqual({ 'api.YAML': deployment.replace('replicas: 2', 'replicas: 3') });
  const broken = history([{ 'api.yaml': deployment.replaceAll('  ', '\t') }], [{ path: '.' }]);
  expect((await draft(broken, finding)).refused).toMatch(/Not all could be read: .*api\.yaml/);
});
