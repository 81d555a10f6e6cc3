import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { openFiles } from './open.ts';
import { ask, context, fileOf, folderOf, getQuery, listQuery, pod } from './testing/files.ts';

const yaml = (...documents) => documents.map((each) => stringify(each)).join('---\n');
const nameless = { apiVersion: 'v1', kind: 'Pod', metadata: { labels: { note: 'private-value' } } };
const noName = 'an object of kind Pod without "metadata.name"';

test.each([
  [yaml(pod('a'), nameless), `${noName}, in document 2.`],
  [yaml({ ...nameless, metadata: { name: '' } }), `${noName}.`],
  [yaml({ apiVersion: 'v1', kind: 'Pod', name: 'a' }), noName],
  [yaml({ kind: 'List', items: [pod('a'), nameless] }), noName],
  [yaml({ apiVersion: 'v1', kind: 'PodList', items: [pod('a'), { spec: {} }] }), noName],
  [JSON.stringify([pod('a'), nameless]), noName],
  [yaml({ apiVersion: 'example.com/v1', kind: 'Widget', spec: {} }), 'kind Widget without "metadata.name"'],
  [yaml({ apiVersion: 'v1', Kind: 'Pod', metadata: { name: 'a' } }), 'an object without a "kind"'],
  [yaml({ ...nameless, metadata: { name: true } }), 'whose "metadata.name" is not text'],
  [yaml({ ...nameless, metadata: { name: 'a', namespace: ['shop'] } }), 'whose "metadata.namespace" is not text'],
  ['apiVersion: v1\nkind: Pod\nmetadata:\n  name: {{ .Release.Name }}\n', 'is a Helm template'],
  ['{{- if .Values.enabled }}\napiVersion: v1\n{{- end }}\n', 'is a Helm template'],
])('refuses %j, named or in a folder', async (content, why) => {
  for (const path of [fileOf(content), folderOf({ 'a.yaml': yaml(pod('b')), 'b.yaml': content })]) {
    const error = await openFiles([path]).catch((thrown) => thrown);
    expect(error).toMatchObject({ kind: 'input', message: expect.stringContaining(why) });
    expect(error.message).not.toMatch(/private|\n/);
  }
});

test('documents that never were objects are passed over without a gap', async () => {
  const others = [
    { apiVersion: 'v2', name: 'chart', version: '1.0.0' },
    { kind: 'DaemonSet', replicas: 1 },
    { apiVersion: 'kind.x-k8s.io/v1alpha4', kind: 'Cluster', nodes: [] },
    { apiVersion: 'kubelet.config.k8s.io/v1beta1', kind: 'KubeletConfiguration', metadata: {} },
    { apiVersion: 'v1', kind: 'Status', metadata: {} },
    [{ op: 'remove', path: '/spec' }],
  ];
  const generated = { ...nameless, metadata: { generateName: 'hook-' } };
  const { cluster } = await openFiles([fileOf(yaml(pod('a'), pod('a'), generated, ...others))]);
  expect([await ask(cluster, listQuery('Pod', '')), cluster.skipped]).toEqual([['a', 'hook-'], []]);
});

test.each([
  [{ patches: [{ path: 'a-patch.yaml' }] }],
  [{ apiVersion: 'kustomize.config.k8s.io/v1beta1', kind: 'Kustomization', patchesStrategicMerge: ['./a-patch.yaml'] }],
])('a patch of %j does not replace its base, and the kustomization is a gap', async (kustomization) => {
  const files = {
    'base/pod.yaml': yaml({ ...pod('a'), spec: { hostPID: true } }),
    'prod/a-patch.yaml': yaml(pod('a')),
    'prod/kustomization.yaml': yaml(kustomization),
  };
  const folder = folderOf(files);
  const { cluster } = await openFiles([folder]);
  expect((await cluster.get(getQuery('Pod', 'shop', 'a'), context)).value.spec).toEqual({ hostPID: true });
  expect(cluster.skipped).toEqual([expect.stringMatching(/^Kustomize was not run.*prod.kustomization\.yaml/)]);
  for (const path of ['prod', 'prod/kustomization.yaml']) {
    await expect(openFiles([`${folder}/${path}`])).rejects.toThrow('is a kustomization');
  }
});

test('a table in a folder is a gap, and an empty file is none', async () => {
  const folder = folderOf({ 'a.yaml': yaml(pod('a')), 'b.yaml': 'NAME   READY\napi    0/1\n', 'c.yaml': '' });
  expect((await openFiles([folder])).cluster.skipped).toEqual([expect.stringMatching(/not read: "[^"]*b\.yaml"\.$/)]);
});
