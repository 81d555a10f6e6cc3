import { describe, expect, it } from 'vitest';
import { stringify } from 'yaml';
import { memoryWorktree } from '../testing/worktree.ts';
import { plainAddress } from './addresses.ts';
import { locate } from './locate.ts';
import { placesFor } from './origins.ts';
import { api, deployment, manifest, readsOf, signal, withoutPrograms } from './testing/cluster.ts';

const repoURL = 'git@git.example:Org/gitops';
const repository = (files, options = {}) => withoutPrograms(memoryWorktree({ commits: [{ files }], ...options }));
const other = () =>
  repository({ 'apps/api.yaml': manifest() }, { name: 'other', addresses: ['https://git.example/org/other'] });
const find = (worktrees, objects, cluster = 'main') =>
  locate({ object: api, cluster, worktrees, read: readsOf(objects), signal });
const tracked = (app = 'shop') =>
  deployment({ annotations: { 'argocd.argoproj.io/tracking-id': `${app}:apps/Deployment:shop/api` } });
const custom = (group, kind, name, spec, metadata = {}) => ({
  apiVersion: `${group}/v1`,
  kind,
  metadata: { name, namespace: 'ops', ...metadata },
  spec,
});
const application = (spec) =>
  custom('argoproj.io', 'Application', 'shop', { destination: { namespace: 'shop' }, ...spec });
const fluxLabels = (group, name) => ({
  labels: { [`${group}.toolkit.fluxcd.io/name`]: name, [`${group}.toolkit.fluxcd.io/namespace`]: 'ops' },
});
const flux = (ref = { branch: 'main' }) => [
  custom('source.toolkit.fluxcd.io', 'GitRepository', 'git', { url: 'ssh://git@git.example:22/org/gitops.git', ref }),
  custom('kustomize.toolkit.fluxcd.io', 'Kustomization', 'apps', {
    path: './apps',
    sourceRef: { kind: 'GitRepository', name: 'git' },
  }),
];

it.each([
  ['https://user:pw@Git.Example/org/gitops.git/', 'git.example/org/gitops'],
  ['ssh://git@git.example:2222/org/gitops.git', 'git.example/org/gitops'],
  ['git@git.example:org/gitops.git', 'git.example/org/gitops'],
  ['git@ssh.dev.azure.com:v3/org/project/repo', 'dev.azure.com/org/project/repo'],
  ['https://org@dev.azure.com/org/project/_git/repo', 'dev.azure.com/org/project/repo'],
  ['file:///srv/gitops/.git', '/srv/gitops'],
  ['/srv/gitops.git', '/srv/gitops'],
])('knows %s as %s', (address, plain) => expect(plainAddress(address)).toBe(plain));

describe('by a controller', () => {
  const files = { 'apps/api.yaml': manifest(), 'copy/api.yaml': manifest() };

  it.each(['shop', 'ops_shop'])('follows the tracking id %s to the right repository', async (id) => {
    const found = await find(
      [other(), repository(files)],
      [tracked(id), application({ source: { repoURL, path: './apps/' } })],
    );
    expect(found.origin).toEqual({
      repository: 'gitops',
      type: 'plain',
      path: 'apps',
      namespace: 'shop',
      recurse: false,
    });
    expect(found.rendered.spec).toEqual(deployment().spec);
  });

  it('trusts the instance label only if the Application lists the object', async () => {
    const live = deployment({ labels: { 'app.kubernetes.io/instance': 'shop' } });
    const app = application({ source: { repoURL, path: 'apps' } });
    expect((await find([repository(files)], [live, app])).refused).toContain('nothing tells them apart');
    expect((await find([repository(files)], [live, { ...app, status: { resources: [api] } }])).origin.path).toBe(
      'apps',
    );
  });

  it('refuses what follows another branch or a tag', async () => {
    const app = application({ source: { repoURL, path: 'apps', targetRevision: 'release' } });
    expect((await find([repository(files)], [tracked(), app])).refused).toContain('follows release, not branch main');
    const live = deployment(fluxLabels('kustomize', 'apps'));
    expect((await find([repository(files)], [live, ...flux({ tag: 'v1' })])).refused).toContain('follows v1');
    expect((await find([repository(files)], [live, ...flux()])).origin.path).toBe('apps');
  });

  it('takes the path in a lone repository of another address, and guesses at none of several', async () => {
    const objects = [
      tracked(),
      application({ source: { repoURL: 'https://me:pw@elsewhere.example/x', path: 'copy' } }),
    ];
    expect((await find([repository(files)], objects)).origin.path).toBe('copy');
    expect((await find([repository(files), other()], objects)).refused).toContain(
      'reads elsewhere.example/x, which is not',
    );
  });

  it('layers values files, values and parameters', async () => {
    const parameters = [
      { name: 'image.tag', value: '2', forceString: true },
      { name: 'a\\.b[0]', value: '3' },
    ];
    const helm = { valueFiles: ['../env/prod.yaml'], values: 'image: {name: api}', parameters };
    const chart = repository({ 'api/Chart.yaml': 'name: api', 'env/prod.yaml': 'a: 1' });
    const found = await find([chart], [tracked(), application({ source: { repoURL, path: 'api', helm } })]);
    expect(found.origin).toMatchObject({ type: 'helm', path: 'api', release: 'shop', valuesFiles: ['env/prod.yaml'] });
    expect(found.origin.values).toEqual({ image: { name: 'api', tag: '2' }, 'a.b': [3] });
  });

  it("finds a registry chart's values through $ref", async () => {
    const sources = [
      { repoURL: 'charts.example', chart: 'api', helm: { valueFiles: ['$v/env/prod.yaml'] } },
      { repoURL, ref: 'v' },
    ];
    const found = await find([other(), repository({ 'env/prod.yaml': 'a: 1' })], [tracked(), application({ sources })]);
    expect(found.origin).toMatchObject({ repository: 'gitops', foreignChart: 'api', valuesFiles: ['env/prod.yaml'] });
  });

  it("finds the file that holds a HelmRelease's values", async () => {
    const spec = { chart: { spec: { chart: 'api', sourceRef: { kind: 'HelmRepository' } } }, values: { replicas: 2 } };
    const release = custom('helm.toolkit.fluxcd.io', 'HelmRelease', 'api', spec, fluxLabels('kustomize', 'apps'));
    const found = await find(
      [repository({ 'apps/release.yaml': stringify(release) })],
      [deployment(fluxLabels('helm', 'api')), release, ...flux()],
    );
    expect(found).toMatchObject({
      origin: { path: 'apps/release.yaml', foreignChart: 'api' },
      valuesIn: ['apps/release.yaml'],
    });
  });

  it('lists the origins of a cluster, and what it could not place', async () => {
    const worktrees = [repository(files, { origins: [{ path: 'copy' }, { path: 'apps', clusters: ['far'] }] })];
    const read = readsOf([...flux(), application({ source: { repoURL, path: 'gone' } })]);
    const found = await placesFor({ cluster: 'main', worktrees, read, signal });
    const [origins, gaps] = [found.filter(({ origin }) => origin), found.flatMap(({ refused }) => refused ?? [])];
    expect(origins.map(({ origin }) => origin.path)).toEqual(['apps', 'copy']);
    expect(gaps).toEqual(['Application ops/shop reads gone, which gitops does not hold. Check that path.']);
  });
});

describe('without one', () => {
  const patch = (replicas) => stringify({ kind: 'Deployment', metadata: { name: 'api' }, spec: { replicas } });
  const overlay = (name, replicas, namespace = 'shop') => ({
    [`${name}/kustomization.yaml`]: stringify({ namespace, resources: ['../base'], patches: [{ path: 'patch.yaml' }] }),
    [`${name}/patch.yaml`]: patch(replicas),
  });
  const base = { 'base/kustomization.yaml': 'resources: [api.yaml]', 'base/api.yaml': manifest() };

  it("takes this cluster's configured origin", async () => {
    const origins = [
      { path: 'a', clusters: ['far'] },
      { path: 'b', clusters: ['main'] },
    ];
    const found = await find(
      [repository({ 'a/api.yaml': manifest(), 'b/api.yaml': manifest() }, { origins })],
      [tracked()],
    );
    expect(found.origin.path).toBe('b');
  });

  it.each([
    ['its base', {}, 'main', 'blue'],
    ['one of another namespace', overlay('green', 3, 'test'), 'main', 'blue'],
    ['one less like the live object', overlay('green', 5), 'main', 'blue'],
    ['one of another cluster', overlay('green', 3), 'green', 'green'],
  ])('prefers an overlay to %s', async (_, more, cluster, path) => {
    const found = await find(
      [repository({ ...base, ...overlay('blue', 3), ...more })],
      [deployment({ replicas: 3 })],
      cluster,
    );
    expect(found).toMatchObject({ origin: { type: 'kustomize', path }, rendered: undefined });
  });

  it('refuses twins, and says when nothing yields the object', async () => {
    const twins = repository({ ...base, ...overlay('blue', 3), ...overlay('green', 3) });
    expect((await find([twins], [deployment()])).refused).toContain('could come from gitops:blue and gitops:green');
    expect((await find([repository({ 'a.yaml': '{{ no' })], [])).refused).toContain(
      'Nothing in gitops yields Deployment shop/api',
    );
  });

  it('finds a chart and the values that the live object shows', async () => {
    const chart = repository({
      'c/Chart.yaml': 'name: api',
      'c/templates/d.yaml': 'kind: Deployment',
      'c/values.yaml': 'memory: 64Mi',
      'c/values-big.yaml': 'memory: 1024Mi',
    });
    expect((await find([chart], [deployment()])).origin).toMatchObject({
      path: 'c',
      valuesFiles: ['c/values-big.yaml'],
    });
  });
});
