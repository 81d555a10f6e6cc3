import { expect, test } from 'vitest';
import { app, blocking, event, object, pod, problems, reportOn, waiting } from '../../testing/cluster.ts';

const mounting = pod('api', app({}, { volumes: [{ name: 'cfg', configMap: { name: 'setings' } }] }), {
  app: waiting('ContainerCreating'),
});

test('an absent ConfigMap is found without events, with its near match', async () => {
  const [finding] = (await reportOn([mounting, object('ConfigMap', 'settings')])).findings;
  expect(finding.cause).toBe('configmap-missing');
  expect(finding.explanation).toBe(
    'ConfigMap setings does not exist, and the pod needs it for volume cfg. There is settings.',
  );
});

test('our own 403 proves nothing missing', async () => {
  const report = await reportOn([mounting], { wrap: blocking('forbidden', 'ConfigMap') });
  expect(problems(report)).toEqual(['workload-unavailable Pod/api']);
  expect(report).toMatchObject({ status: 'inconclusive', gaps: [{ reason: 'Cannot read ConfigMap.' }] });
});

test('a mount error about a ConfigMap that exists by now is not the cause', async () => {
  const stale = event(
    'Pod/api',
    'FailedMount',
    'MountVolume.SetUp failed for volume "cfg" : configmap "setings" not found',
  );
  expect(problems(await reportOn([mounting, stale, object('ConfigMap', 'setings')]))).not.toContain(
    'configmap-missing Pod/api',
  );
});
