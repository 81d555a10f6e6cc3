import { expect, it } from 'vitest';
import { stringify } from 'yaml';
import { memoryWorktree } from '../testing/worktree.ts';
import { guiltyCommit } from './guilty.ts';
import { api, manifest, signal, withoutPrograms } from './testing/cluster.ts';

const container = 'spec.template.spec.containers[api]';
const memory = { path: `${container}.resources.limits.memory`, from: '1Gi', to: '512Mi' };
const inFile = (...texts) => texts.map((text) => ({ 'apps/a.yaml': text }));

/** The position of the guilty commit, or -1. */
async function blamed(changes, fields, { hint = -1, origin = {}, object = api } = {}) {
  const worktree = withoutPrograms(memoryWorktree({ commits: changes.map((files) => ({ files })) }));
  const base = { branch: 'main', commit: worktree.ids.at(-1) };
  const located = {
    worktree,
    base,
    origin: { repository: 'gitops', type: 'plain', path: 'apps', ...origin },
    rendered: undefined,
  };
  const found = await guiltyCommit({ located, object, fields, hint: worktree.ids[hint] ?? 'f'.repeat(40), signal });
  return worktree.ids.indexOf(found?.commit.id);
}

it('looks past the innocent commits of one sync, and past how a quantity is written', async () => {
  const changes = inFile(manifest(), manifest({ memory: '0.5Gi' }), manifest({ memory: '0.5Gi', replicas: 2 }));
  expect(await blamed([...changes, { 'README.md': 'x' }], [memory], { hint: 3 })).toBe(1);
  expect(await blamed(changes, [memory])).toBe(1);
});

it('starts at the applied commit when Git has moved on', async () => {
  expect(await blamed(inFile(manifest(), manifest({ memory: '512Mi' }), manifest()), [memory], { hint: 1 })).toBe(1);
});

it('blames nothing for a value that Git no longer holds, or for a move', async () => {
  expect(await blamed(inFile(manifest(), manifest({ memory: '512Mi' }), manifest()), [memory])).toBe(-1);
  const moved = [
    { 'old/a.yaml': manifest({ memory: '512Mi' }) },
    { 'old/a.yaml': null, 'apps/a.yaml': manifest({ memory: '512Mi' }) },
  ];
  expect(await blamed(moved, [{ ...memory, from: null }])).toBe(-1);
});

it('matches a redacted value by what is left of it', async () => {
  const changes = inFile(manifest(), manifest({ image: 'api:abc-x' }));
  expect(await blamed(changes, [{ path: `${container}.image`, from: 'api:1', to: 'api:[redacted]-x' }])).toBe(1);
  expect(await blamed(changes, [{ path: `${container}.image`, from: 'api:1', to: 'web:[redacted]' }])).toBe(-1);
});

it("finds the line of a ConfigMap's file, or with no field the object's last change", async () => {
  const map = (text) =>
    stringify({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'api' }, data: { 'a.conf': text } });
  const changes = inFile(map('a 1\nb 1\n'), map('a 2\nb 1\n'), map('a 2\nb 2\n'), `# note\n${map('a 2\nb 2\n')}`);
  const object = { ...api, group: '', kind: 'ConfigMap' };
  expect(await blamed(changes, [{ path: 'data.a.conf', from: 'a 1', to: 'a 2' }], { object })).toBe(1);
  expect(await blamed(changes, [], { object })).toBe(2);
});

it('reads the files where nothing can be rendered', async () => {
  const values = inFile('tag: 1\nreplicas: 1', 'tag: 2\nreplicas: 1', 'tag: 2\nreplicas: 3');
  const image = { path: `${container}.image`, from: 'api:1', to: 'api:2' };
  expect(await blamed(values, [image], { origin: { type: 'helm', foreignChart: 'api' } })).toBe(1);
  const layered = [
    { 'apps/kustomization.yaml': 'resources: [../base/a.yaml]', 'base/a.yaml': manifest() },
    { 'base/a.yaml': manifest({ memory: '512Mi' }) },
    { 'apps/unused.yaml': manifest({ name: 'web' }) },
    { 'apps/unused.yaml': manifest({ name: 'web', memory: '512Mi' }) },
  ];
  expect(await blamed(layered, [memory], { origin: { type: 'kustomize' } })).toBe(1);
});
