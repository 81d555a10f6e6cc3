import { expect, test } from 'vitest';
import { present } from '../../../domain/reads.ts';
import { removalOf } from './removed-apis-table.ts';
import { audited, inNamespace, workload } from './testing/posture.ts';
import { versions } from './versions.ts';

const wrap = (source) => ({ ...source, version: async () => present('v1.32.4') });
const run = (...objects) => audited(versions, objects, { wrap });
const told = ({ lapses }) => lapses.map(({ severity, title }) => `${severity}: ${title}`);

test.each([
  ['autoscaling/v2beta1', 'HorizontalPodAutoscaler', 25, 'autoscaling/v2'],
  ['autoscaling/v2beta2', 'HorizontalPodAutoscaler', 26, 'autoscaling/v2'],
  ['apiextensions.k8s.io/v1beta1', 'CustomResourceDefinition', 22, 'apiextensions.k8s.io/v1'],
  ['apiregistration.k8s.io/v1beta1', 'APIService', 22, 'apiregistration.k8s.io/v1'],
  ['extensions/v1beta1', 'PodSecurityPolicy', 16, ''],
  ['policy/v1beta1', 'PodSecurityPolicy', 25, ''],
])('a manifest of %s %s is found, as removed in 1.%i', async (apiVersion, kind, minor, replacement) => {
  expect(removalOf(apiVersion, kind)).toMatchObject({ minor, replacement });
  expect(told(await run({ apiVersion, kind, metadata: { name: 'old' } }))).toEqual([
    `critical: ${kind} old is written as ${apiVersion}, which Kubernetes 1.${minor} removed`,
  ]);
});

test('a manifest of a kind that programs usually write is judged too, with no version to go by', async () => {
  const slice = { apiVersion: 'discovery.k8s.io/v1beta1', kind: 'EndpointSlice', metadata: { name: 'db' } };
  const found = await audited(versions, [inNamespace('shop', slice)], { complete: false });
  expect(found.lapses).toMatchObject([
    {
      title: 'EndpointSlice shop/db is written as discovery.k8s.io/v1beta1, which Kubernetes 1.25 removed',
      explanation: 'That version of EndpointSlice is used by its manifest. A cluster of 1.25 or later refuses it.',
    },
  ]);
  expect(found.gaps.join()).not.toMatch(/Lease|Review/);
});

function proxy(image, status = {}) {
  const set = workload('kube-proxy', { containers: [{ name: 'proxy', image }] }, { kind: 'DaemonSet' });
  return { ...inNamespace('kube-system', set), status };
}

test.each([
  ['registry.k8s.io/kube-proxy:v1.30.0', undefined],
  ['mirror.example:5000/eks/kube-proxy:v1.29.0-minimal-eksbuild.1', 'warning 1.29, too old for the upgrade to 1.33'],
  ['gke.example/kube-proxy-amd64:v1.28.9@sha256:0a', "critical 1.28, too old for the API server's 1.32"],
  ['kube-proxy:v1.33.1', "critical 1.33, too new for the API server's 1.32"],
  ['quay.example/kube-rbac-proxy:v1.2.0', undefined],
])('the skew of %s', async (image, verdict) => {
  const found = await run(proxy(image));
  const title = verdict?.replace(' ', ': kube-system/kube-proxy runs kube-proxy ');
  expect([told(found), found.gaps]).toEqual([title ? [title] : [], []]);
});

test('a kube-proxy that no node runs has no skew', async () => {
  expect(told(await run(proxy('kube-proxy:v1.20.0', { desiredNumberScheduled: 0 })))).toEqual([]);
});

test.each(['kube-proxy@sha256:0a', 'kube-proxy:latest'])('the version of %s is a gap', async (image) => {
  expect((await run(proxy(image))).gaps).toEqual([expect.stringContaining('skew of kube-proxy was not checked')]);
});

const definition = {
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  metadata: { name: 'widgets.example.com' },
  spec: {
    group: 'example.com',
    names: { kind: 'Widget' },
    versions: [
      { name: 'v1', served: true, storage: true },
      { name: 'v1beta1', served: true, deprecated: true },
      { name: 'v1alpha2', served: false },
    ],
  },
};
const widget = (version, metadata) => ({
  apiVersion: `example.com/${version}`,
  kind: 'Widget',
  metadata: { name: 'w', namespace: 'shop', ...metadata },
});
const written = (...writes) => ({
  uid: '1',
  managedFields: writes.map(([manager, version, day = 1]) => ({
    ...{ manager, apiVersion: `example.com/${version}`, time: `2026-01-0${day}T00:00:00Z` },
  })),
});
const deprecated = (tense) => [`info: Widget shop/w ${tense} written as example.com/v1beta1, which is deprecated`];
const unserved = (tense, version) => [
  `warning: Widget shop/w ${tense} written as example.com/${version}, which is no longer served`,
];

test.each([
  ['written as deprecated', widget('v1', written(['helm', 'v1beta1'])), deprecated('was')],
  ['written as both', widget('v1', written(['a', 'v1beta1'], ['b', 'v1alpha2'])), unserved('was', 'v1alpha2')],
  ['whose writer has moved on', widget('v1', written(['helm', 'v1beta1'], ['helm', 'v1', 2])), []],
  ['that was only read as deprecated', widget('v1beta1', written(['helm', 'v1'])), []],
  ['in a deprecated manifest', widget('v1beta1'), deprecated('is')],
  ['in a manifest of a dropped version', widget('v1alpha1'), unserved('is', 'v1alpha1')],
  ['in a current manifest', widget('v1'), []],
])('a custom resource %s', async (_, resource, expected) => {
  const found = await run(definition, resource);
  expect(told(found)).toEqual(expected);
  for (const { remedy } of found.lapses) expect(remedy.summary).toBe('Move the manifest or client to example.com/v1.');
});
