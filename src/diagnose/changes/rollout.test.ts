import { expect, test } from 'vitest';
import { ago, app, crashing, deployment, reportOn } from '../testing/cluster.ts';

const limited = (memory, env = 'info') =>
  app({ resources: { limits: { memory } }, env: [{ name: 'LOG_LEVEL', value: env }] });
const oom = [{ app: crashing(137, 'OOMKilled') }];
const changeIn = async (...revisions) => (await reportOn([deployment('api', ...revisions)])).findings[0].change;

test('only the field that touches the failure is blamed', async () => {
  expect(
    await changeIn({ spec: limited('256Mi'), age: 9000 }, { spec: limited('64Mi', 'debug'), pods: oom }),
  ).toMatchObject({
    via: 'rollout',
    revision: '2',
    at: ago(600),
    fields: [{ path: 'spec.template.spec.containers[app].resources.limits.memory', from: '256Mi', to: '64Mi' }],
  });
});

test('a later, innocent rollout does not hide the guilty one', async () => {
  const revisions = [
    { spec: limited('256Mi'), age: 9000 },
    { spec: limited('64Mi'), age: 900 },
    { spec: limited('64Mi', 'debug'), pods: oom },
  ];
  expect((await changeIn(...revisions)).revision).toBe('2');
});

test('nothing is blamed when the old pods fail too, the limit went up, or the change is long past', async () => {
  expect(
    await changeIn({ spec: limited('256Mi'), age: 900, pods: oom }, { spec: limited('64Mi'), pods: oom }),
  ).toBeNull();
  expect(await changeIn({ spec: limited('32Mi'), age: 9000 }, { spec: limited('64Mi'), pods: oom })).toBeNull();
  expect(
    await changeIn({ spec: limited('256Mi'), age: 9e6 }, { spec: limited('64Mi'), age: 8e6, pods: oom }),
  ).toBeNull();
});

test('a changed secret shows that it changed, and not what it is', async () => {
  const using = (value) => app({ env: [{ name: 'DB_PASSWORD', value }] });
  const change = await changeIn(
    { spec: using('first-one-8812'), pods: [{}] },
    { spec: using('other-one-4471'), pods: [{ app: crashing(1) }] },
  );
  expect(change.fields).toMatchObject([{ from: '[redacted-1]', to: '[redacted-2]' }]);
});

test('a change that nothing ties to the crash is hedged, and a cosmetic one is not blamed', async () => {
  const findingFor = async (name) => {
    const [old, now] = ['a', 'b'].map((value) => app({ env: [{ name, value }] }));
    const history = deployment('api', { spec: old, age: 900 }, { spec: now, pods: [{ app: crashing(1) }] });
    return (await reportOn([history])).findings[0];
  };
  const { change, remedy } = await findingFor('MODE');
  expect(change.summary).toMatch(/^May follow from rollout 2/);
  expect(remedy.commands.join()).not.toContain('undo');
  expect((await findingFor('LOG_COLOR')).change).toBeNull();
});

test("a rollback is dated by its own pods, not by one left from the ReplicaSet's earlier life", async () => {
  const annotations = { 'deployment.kubernetes.io/revision-history': '1' };
  const items = deployment(
    'api',
    { spec: limited('256Mi') },
    { spec: limited('16Mi'), annotations, pods: [...oom, ...oom] },
  );
  const [leaving, fresh] = items.slice(-2);
  leaving.metadata.deletionTimestamp = ago(70);
  fresh.metadata.creationTimestamp = ago(60);
  const [finding] = (await reportOn(items)).findings;
  expect(finding.change).toMatchObject({ via: 'rollback', at: ago(60) });
});
