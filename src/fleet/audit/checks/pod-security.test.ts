import { expect, test } from 'vitest';
import { app, blocking, deployment, object, ownedBy, pod } from '../../../diagnose/testing/cluster.ts';
import { valueAt } from '../../../domain/field-paths.ts';
import { podSecurity } from './pod-security.ts';
import { baselineCases, rulesBrokenBy } from './testing/baseline-cases.ts';
import { audited, inNamespace, workload } from './testing/posture.ts';

const privileged = app({ securityContext: { privileged: true } });

test('each control is found after redaction, and nothing that the baseline allows', async () => {
  const pods = baselineCases.map((each) => each.pod);
  const { lapses } = await audited(podSecurity, pods);
  expect(pods.map((each) => rulesBrokenBy(lapses, each))).toEqual(baselineCases.map(({ rules }) => rules));
});

test('a finding is on the workload, with or without pods', async () => {
  const jobTemplate = { spec: { template: { spec: privileged } } };
  const cron = object('CronJob', 'nightly', { spec: { jobTemplate } });
  const rollout = { apiVersion: 'argoproj.io/v1alpha1', kind: 'Rollout', metadata: { name: 'canary' } };
  const set = object('ReplicaSet', 'canary-1', { metadata: { ownerReferences: ownedBy(rollout) } });
  const { found, lapses } = await audited(podSecurity, [
    deployment('api', { spec: privileged, pods: [{}, {}, {}] }),
    deployment('mended', { spec: privileged }, { spec: app(), pods: [{}] }),
    workload('idle', privileged, { replicas: 0 }),
    [cron, object('Job', 'nightly-1', { metadata: { ownerReferences: ownedBy(cron) }, ...jobTemplate })],
    [set, pod('canary-1-a', privileged, {}, { metadata: { ownerReferences: ownedBy(set) } })],
    pod('bare', privileged),
    inNamespace('kube-system', workload('cni', privileged, { kind: 'DaemonSet' })),
  ]);
  const critical = ['CronJob/nightly', 'Deployment/api', 'Deployment/idle', 'Pod/bare', 'Rollout/canary'];
  expect(found).toEqual([
    ...critical.map((name) => `critical privileged-container ${name}`),
    'info privileged-container DaemonSet/cni',
  ]);
  const edited = lapses.filter(({ remedy }) => remedy.edit);
  expect(edited.map(({ object }) => object.name)).toEqual(['api', 'idle', 'nightly']);
  const path = 'spec.jobTemplate.spec.template.spec.containers[app].securityContext.privileged';
  expect(edited[2].remedy.edit.fields).toEqual([{ path, from: true, to: false }]);
  expect(valueAt(cron, path)).toBe(true);
});

test('an ephemeral container counts against its workload, with no edit', async () => {
  const objects = deployment('api', { spec: app(), pods: [{}] });
  objects.at(-1).spec.ephemeralContainers = privileged.containers;
  const { found, lapses } = await audited(podSecurity, objects);
  expect(found).toEqual(['critical privileged-container Deployment/api']);
  expect(lapses[0].explanation).toContain('pod api-r1-0 has it');
  expect(lapses[0].remedy.edit).toBeUndefined();
});

test.each([
  ['/', 'critical'],
  ['/var/run/docker.sock', 'critical'],
  ['/var/log', 'warning'],
])('mounting %s is %s', async (path, severity) => {
  const spec = app({}, { volumes: [{ name: 'host', hostPath: { path } }] });
  expect((await audited(podSecurity, [pod('a', spec)])).found).toEqual([`${severity} host-path-volume Pod/a`]);
});

test('a kind that cannot be read is a gap', async () => {
  const result = await audited(podSecurity, [pod('a', app())], { wrap: blocking('forbidden', 'CronJob') });
  expect(result).toMatchObject({ found: [], gaps: ['Cannot read CronJob.'] });
});
