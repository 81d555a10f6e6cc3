import { expect } from 'vitest';
import { absent, present } from '../../../domain/reads.ts';
import { createRedactor } from '../../../evidence/redact/redactor.ts';
import { draftFix } from '../registry.ts';

export const api = { cluster: 'prod', namespace: 'shop', group: 'apps', kind: 'Deployment', name: 'api' };
export const container = 'spec.template.spec.containers[api]';
export const limitPath = `${container}.resources.limits.memory`;

export const deployment = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: api
  namespace: shop
spec:
  replicas: 2
  template:
    spec:
      containers:
        - name: api
          image: shop/api:1.9
          env:
            - name: MODE
              value: 'fast'
            # The primary, never the replica.
            - name: DB_HOST
              value: db
            - name: LOG_LEVEL
              value: info
          resources:
            limits:
              memory: "128Mi"  # fits the cache
`;

export function changed(path, from, to, more = {}) {
  const summary = 'Began with rollout 2';
  return { change: { object: api, via: 'rollout', summary, fields: [{ path, from, to }], ...more } };
}

export function edited(cause, path, from, to) {
  return { cause, remedy: { summary: '', commands: [], edit: { fields: [{ path, from, to }], basis: 'The basis.' } } };
}

/** Drafts for a finding about `api`, in a cluster that has only `ranges` and a Prometheus that has only `peak`. */
export function draft(worktree, finding, { peak = 0, ranges = [], read = undefined } = {}) {
  const plain = { object: api, cause: 'crash-loop', title: 'shop/api is restarting', confidence: 'high', change: null };
  const series = peak ? [{ labels: {}, points: [[0, String(peak)]] }] : [];
  return draftFix({
    report: {},
    finding: { ...plain, affected: [], remedy: { summary: '', commands: [] }, ...finding },
    worktrees: [worktree],
    read: read ?? { get: async () => absent, list: async ({ kind }) => present(kind === 'LimitRange' ? ranges : []) },
    gate: { redactor: createRedactor(), read: async () => present(series) },
    signal: new AbortController().signal,
  } as never);
}

/** The new text of each file that a draft changes. */
export function filesOf(drafted) {
  expect(drafted.refused).toBeUndefined();
  return Object.fromEntries(drafted.edits.map(({ path, after }) => [path, after]));
}
