import { expect, test } from 'vitest';
import { memoryWorktree } from '../testing/worktree.ts';
import { sharedReach } from './reach.ts';

const { signal } = new AbortController();
const uses = (...paths) => `resources: [${paths.join(', ')}]`;
const app = (name, spec, namespace = 'shop') => ({
  apiVersion: 'apps/v1',
  kind: 'Deployment',
  metadata: { name, namespace },
  spec: { template: { spec } },
});

function reach({ files = { 'a.yaml': '' } as object, path = 'a.yaml', type = 'plain', after = [] }) {
  const worktree = memoryWorktree({ commits: [{ files }] });
  const origin = { type, path: 'prod' };
  const outcomes = [{ object: { kind: 'ConfigMap', namespace: 'shop', name: 'common' }, action: 'change' }];
  const measured = { renderings: [{ origin, after }], results: [{ origin, outcomes }] };
  return sharedReach({ worktree, commit: worktree.ids[0], signal }, measured, [{ path }]);
}

test('a ConfigMap is shared once two workloads of its namespace read it', async () => {
  const mounts = { volumes: [{ configMap: { name: 'common' } }] };
  const after = [
    app('api', { containers: [{ envFrom: [{ configMapRef: { name: 'common' } }] }] }),
    app('far', mounts, 'other'),
  ];
  expect(await reach({ after })).toBeUndefined();
  expect(await reach({ after: [...after, app('web', mounts)] })).toBe(
    'Deployment shop/api and Deployment shop/web read ConfigMap shop/common',
  );
});

test('a base is shared once another overlay uses it', async () => {
  const one = {
    'kustomization.yaml': uses('prod'),
    'base/kustomization.yaml': uses('api.yaml'),
    'base/api.yaml': '',
    'prod/kustomization.yaml': uses('../base'),
  };
  const two = { ...one, 'test/kustomization.yaml': uses('../base') };
  expect(await reach({ type: 'kustomize', files: one, path: 'base/api.yaml' })).toBeUndefined();
  expect(await reach({ type: 'kustomize', files: two, path: 'prod/kustomization.yaml' })).toBeUndefined();
  expect(await reach({ type: 'kustomize', files: two, path: 'base/api.yaml' })).toBe('its base is also used by test');
});
