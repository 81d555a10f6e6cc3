import { expect, it } from 'vitest';
import { ago, app, NOW, object, ownedBy, pod } from '../../diagnose/testing/cluster.ts';
import { refOf } from '../../domain/objects.ts';
import { present } from '../../domain/reads.ts';
import { sourceOf } from '../../sources/files/objects.ts';
import { createVerifier } from './verifier.ts';

const old = 'a'.repeat(40);

/** The first look at a change of `field` in `objects[0]`, merged a minute ago. No time is needed to settle. */
async function look(objects, field, { kind = 'revert-field', alerts = [], signals = undefined } = {}) {
  const source = sourceOf([object('Namespace', 'shop'), ...objects], {
    name: 'prod',
    logs: [],
    complete: true,
    now: NOW,
  });
  const cluster = {
    ...{ name: 'prod', live: true, now: () => NOW, outage: () => undefined, signals },
    ...Object.fromEntries(['get', 'list', 'logs', 'kinds'].map((name) => [name, (...args) => source[name](...args)])),
  };
  const store = { incidents: { get: async (id) => ({ id, alerts }) }, lessons: { revisions: async () => [] } };
  const proposal = {
    ...{ cluster: 'prod', incident: 'i', fingerprint: 'f', cause: 'job-failed' },
    merged: { commit: 'c'.repeat(40), at: ago(60) },
    patch: { kind, effects: [{ object: refOf(objects[0]), action: 'change', fields: [field] }] },
  };
  const verifier = createVerifier({ clusters: [cluster], store, redact: [], arrivalMs: 600_000, settleMs: 0 });
  const { state, reason } = await verifier(proposal, {}, NOW, new AbortController().signal);
  return `${state}: ${reason}`;
}

const custom = (apiVersion, kind, namespace) => (rest) => ({
  apiVersion,
  kind,
  metadata: { name: 'shop', namespace },
  ...rest,
});
const argo = custom('argoproj.io/v1alpha1', 'Application', 'argocd');
const flux = custom('kustomize.toolkit.fluxcd.io/v1', 'Kustomization', 'flux-system');

it.each([
  ['Argo CD Application shop is Synced at aaaaaaa', argo({ status: { sync: { status: 'Synced', revision: old } } })],
  [
    'Argo CD Application shop reports: denied',
    argo({ status: { operationState: { phase: 'Failed', message: 'denied' } } }),
  ],
  ['Flux Kustomization shop is at main@sha1:aaaaaaa', flux({ status: { lastAppliedRevision: `main@sha1:${old}` } })],
  [
    'Flux Kustomization shop reports: no path',
    flux({ status: { conditions: [{ type: 'Ready', status: 'False', message: 'no path' }] } }),
  ],
  ['Flux Kustomization shop is suspended', flux({ spec: { suspend: true } })],
])('says why it waits: %s', async (why, controller) => {
  const metadata = {
    annotations: { 'argocd.argoproj.io/tracking-id': 'shop:/ConfigMap:shop/conf' },
    labels: { 'kustomize.toolkit.fluxcd.io/name': 'shop', 'kustomize.toolkit.fluxcd.io/namespace': 'flux-system' },
  };
  const map = object('ConfigMap', 'conf', { metadata, data: { mode: 'slow' } });
  expect(await look([map, controller], { path: 'data.mode', from: 'slow', to: 'fast' })).toBe(
    `verifying: The merge has not reached the cluster yet. ConfigMap shop/conf lacks the change to data.mode; ${why}.`,
  );
});

it.each([
  [60, false, /^verifying: .* has not loaded the rule with for: 10m/],
  [600, true, /^verifying: .* Slow still fires/],
  [600, false, /^worked: .* Slow is not firing on fresh data/],
])('judges a longer `for` by the firing: loaded as %i s, firing %s', async (forSeconds, fires, verdict) => {
  const rule = { type: 'alerting', name: 'Slow', expr: 'latency > 1', labels: {}, forSeconds, keepFiringForSeconds: 0 };
  async function signals({ type, expr }) {
    if (type !== 'promql') return present(type === 'rules' ? [rule] : []);
    return present(fires || !expr.startsWith('ALERTS') ? [{ labels: {}, points: [[0, '1']] }] : []);
  }
  const alerts = [{ status: 'firing', labels: { alertname: 'Slow' }, annotations: {}, startsAt: ago(600) }];
  const rules = custom(
    'monitoring.coreos.com/v1',
    'PrometheusRule',
    'shop',
  )({ spec: { groups: [{ rules: [{ for: '10m' }] }] } });
  const field = { path: 'spec.groups[0].rules[0].for', from: '1m', to: '10m' };
  expect(await look([rules], field, { kind: 'rule-for', alerts, signals })).toMatch(verdict);
});

it.each([
  [120, /^verifying: .* CronJob shop\/report has not completed a run since the merge/],
  [30, /^worked/],
])('waits for a run of a CronJob after the merge: the last began %i s ago', async (age, verdict) => {
  const template = { spec: app() };
  const cron = object('CronJob', 'report', {
    spec: { schedule: '0 3 * * *', jobTemplate: { spec: { template } } },
    status: { lastScheduleTime: ago(age), lastSuccessfulTime: ago(age - 5) },
  });
  const by = (owner) => ({ ownerReferences: ownedBy(owner), creationTimestamp: ago(age) });
  const job = object('Job', 'report-1', {
    metadata: by(cron),
    spec: { template },
    status: { succeeded: 1, conditions: [{ type: 'Complete', status: 'True' }] },
  });
  const ended = { app: { ready: false, state: { terminated: { exitCode: 0, reason: 'Completed' } } } };
  const run = pod('report-1-a', app(), ended, { metadata: by(job), status: { phase: 'Succeeded' } });
  expect(await look([cron, job, run], { path: 'spec.schedule', from: '0 4 * * *', to: '0 3 * * *' })).toMatch(verdict);
});
