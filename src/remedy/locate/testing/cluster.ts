import { stringify } from 'yaml';
import { refKey, refOf } from '../../../domain/objects.ts';
import { absent, present, unknown } from '../../../domain/reads.ts';

export const signal = new AbortController().signal;
export const api = { namespace: 'shop', group: 'apps', kind: 'Deployment', name: 'api' };

export function deployment({ image = 'api:1', memory = '1Gi', replicas = 1, ...metadata } = {}) {
  const containers = [{ name: 'api', image, resources: { limits: { memory } } }];
  const spec = { replicas, template: { spec: { containers } } };
  return { apiVersion: 'apps/v1', kind: 'Deployment', metadata: { name: 'api', namespace: 'shop', ...metadata }, spec };
}

export const manifest = (options = {}) => stringify(deployment(options));

export function readsOf(objects) {
  return {
    async get(ref) {
      const found = objects.find((each) => refKey(refOf(each)) === refKey(ref));
      return found ? present(found) : absent;
    },
    list: async ({ kind }) => present(objects.filter((each) => each.kind === kind)),
  };
}

/** As on a machine with neither kustomize nor helm. */
export function withoutPrograms(worktree) {
  const missing = async () => unknown('not-configured', 'It is not installed.');
  return { ...worktree, render: (...args) => (args[1].type === 'plain' ? worktree.render(...args) : missing()) };
}
