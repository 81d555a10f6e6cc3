import { expect, it } from 'vitest';
import { neededAccess } from '../domain/needed-access.ts';
import { answerReviews } from '../sources/kubernetes/testing/fake-reviews.ts';
import { fakeApi, kubeconfigOf, scratch } from '../sources/kubernetes/testing/harness.ts';
import { examineCluster } from './doctor-cluster.ts';

const rulesFor = (needs) =>
  needs.map(({ verbs, group, resource }) => ({ verbs, apiGroups: [group], resources: [resource] }));
const role = rulesFor(neededAccess.filter(({ clusterWide }) => !clusterWide));

async function examined(rights, namespace) {
  const api = await fakeApi({ objects: [], intercept: answerReviews(rights) });
  const kubeconfig = scratch()('config', kubeconfigOf({ server: api.url }));
  const { checks, permissions } = await examineCluster({ kubeconfig }, { prefix: '', timeoutMs: 5000, namespace });
  const reads = checks.filter(({ name }) => name === 'reads').map(({ status, detail }) => `${status}: ${detail}`);
  return { reads, permissions };
}

it('holds per-namespace roles only to what a Role can grant', async () => {
  const { reads, permissions } = await examined({ byNamespace: { shop: role } }, 'shop');
  expect(reads).toEqual([expect.stringMatching(/^ok: It may read all that Lookout needs in shop\. .* nodes/)]);
  expect(permissions.filter(({ status }) => status !== 'ok')).toEqual([]);
  expect(permissions).toContainEqual(
    expect.objectContaining({ resource: 'pods/log', allowed: false, namespaces: ['shop'] }),
  );
});

it('warns once of a right that the Role lacks, and once of a namespace without a Role', async () => {
  const rights = { byNamespace: { shop: role.filter(({ resources }) => resources[0] !== 'pods/log') } };
  expect((await examined(rights, 'shop')).reads).toEqual([
    'warning: In shop, this will be a gap: why a container crashed.',
  ]);
  expect((await examined(rights, 'shpo')).reads).toEqual(['warning: It may read nothing that Lookout needs in shpo.']);
});

it('still holds a cluster-wide identity to the cluster-wide kinds', async () => {
  const everywhere = rulesFor(neededAccess.filter(({ resource }) => resource !== 'nodes'));
  expect((await examined({ everywhere }, 'shop')).reads).toEqual(['warning: This will be a gap: node faults.']);
});

it('warns once when per-namespace roles are checked without a namespace', async () => {
  expect((await examined({ byNamespace: { shop: role } })).reads).toEqual([
    'warning: It may read nothing that Lookout needs cluster-wide.',
  ]);
});
