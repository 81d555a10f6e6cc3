import { expect, test } from 'vitest';
import { app, event, object, pod, problems, reportOn } from '../../testing/cluster.ts';
import { creating, node, pending, told } from '../nodes/testing/nodes.ts';

const mounting = (claimName = 'data') => ({ volumes: [{ name: 'v', persistentVolumeClaim: { claimName } }] });
const claim = (spec, status = { phase: 'Pending' }) =>
  object('PersistentVolumeClaim', 'data', {
    spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '5Gi' } }, ...spec },
    status,
  });
const volume = (spec, phase = 'Available') =>
  object('PersistentVolume', 'pv-1', {
    spec: { accessModes: ['ReadWriteOnce'], capacity: { storage: '5Gi' }, storageClassName: 'manual', ...spec },
    status: { phase },
  });
const fast = object('StorageClass', 'fast', { provisioner: 'disk.csi.a.io' });
const about = (reason, message) => event('PersistentVolumeClaim/data', reason, message);
const bound = claim({ volumeName: 'pv-1' }, { phase: 'Bound' });

test.each([
  ['no-default-storage-class', 'There is fast', [claim({})]],
  [
    'provisioning-failed',
    'quota exceeded',
    [claim({ storageClassName: 'fast' }), about('ProvisioningFailed', 'quota exceeded')],
  ],
  [
    'provisioner-not-answering',
    'disk.csi.a.io',
    [claim({ storageClassName: 'fast' }), about('ExternalProvisioning', 'Waiting')],
  ],
  [
    'no-matching-volume',
    'offers ReadOnlyMany',
    [claim({ storageClassName: 'manual' }), volume({ accessModes: ['ReadOnlyMany'] })],
  ],
  [
    'no-matching-volume',
    'is Released',
    [
      claim({ storageClassName: 'manual' }),
      volume({ claimRef: { namespace: 'shop', name: 'data', uid: 'old' } }, 'Released'),
    ],
  ],
  ['pvc-lost', 'pv-1', [claim({ volumeName: 'pv-1' }, { phase: 'Lost' })]],
])('a claim: %s, %s', async (cause, text, objects) => {
  const waiter = pending('web', mounting(), 'pod has unbound immediate PersistentVolumeClaims');
  const report = await reportOn([objects, fast, waiter]);
  expect(problems(report)).toEqual([`${cause} PersistentVolumeClaim/data`]);
  expect(told(report)).toContain(text);
});

const zone = {
  nodeAffinity: {
    required: { nodeSelectorTerms: [{ matchExpressions: [{ key: 'zone', operator: 'In', values: ['b'] }] }] },
  },
};
const failure = (reason, message) => [creating('web', mounting()), event('Pod/web', reason, message)];

test.each([
  ['pvc-missing Pod/web', 'There is data', [pending('web', mounting('dta'), 'persistentvolumeclaim "dta" not found')]],
  [
    'volume-placement-conflict Pod/web',
    'zone in (b)',
    [pending('web', mounting(), '1 node(s) had volume node affinity conflict'), volume(zone, 'Bound')],
  ],
  [
    'volume-multi-attach Pod/web',
    'node-2 for pod old',
    [
      ...failure('FailedAttachVolume', 'Multi-Attach error for volume "pv-1"'),
      pod('old', app({}, { ...mounting(), nodeName: 'node-2' })),
    ],
  ],
  [
    'csi-driver-missing Pod/web',
    'disk.csi.a.io',
    failure('FailedMount', 'failed for volume "pv-1" : driver name disk.csi.a.io not found in the list'),
  ],
  [
    'volume-mount-failed PersistentVolume/pv-1',
    'nas:/a',
    [
      ...failure('FailedMount', 'failed for volume "pv-1" : Output: mount.nfs: access denied'),
      volume({ nfs: { server: 'nas', path: '/a' } }, 'Bound'),
    ],
  ],
])('a pod: %s', async (expected, text, objects) => {
  const report = await reportOn([objects, bound, node('node-1', { labels: { zone: 'a' } })]);
  expect(problems(report)).toEqual([expected]);
  expect(told(report)).toContain(text);
});

test('a resize that fails', async () => {
  const growing = claim({}, { phase: 'Bound', capacity: { storage: '1Gi' } });
  const report = await reportOn([growing, about('VolumeResizeFailed', 'too many modifications')]);
  expect(problems(report)).toEqual(['volume-resize-failed PersistentVolumeClaim/data']);
});
