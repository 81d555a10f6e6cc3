import { describe, expect, it } from 'vitest';
import { object } from '../../diagnose/testing/cluster.ts';
import { finding, MINUTE, openDesk } from '../testing/desk.ts';
import { openEstate } from '../testing/estate.ts';
import { firing } from '../testing/pipeline.ts';
import { mergedFix } from '../verify/testing/merged.ts';

const now = () => new Date(Date.now()).toISOString();
const named = (objects, name) => objects.find(({ metadata }) => metadata.name === name);
const toldAgain = ['report', 'resolved', 'report'];

/** As Kubernetes does when a template comes back: revision 2's ReplicaSet becomes revision 4, and none is left as 2. */
function reusing({ oldPodSince = undefined } = {}) {
  return (objects) => {
    named(objects, 'api-r4').metadata.annotations['deployment.kubernetes.io/revision-history'] = '2';
    const pod = named(objects, 'api-r4-0');
    const metadata = { ...pod.metadata, name: 'old', uid: 'old', creationTimestamp: oldPodSince };
    const terminating = oldPodSince ? [{ ...pod, metadata: { ...metadata, deletionTimestamp: now() } }] : [];
    return [...objects.filter((each) => !['api-r1', 'api-r2'].includes(each.metadata.name)), ...terminating];
  };
}

async function flap(estate, fault = 'oom') {
  await estate.pass(2 * MINUTE);
  estate.suffer('api', fault);
  await estate.fire('api');
  await estate.pass(MINUTE);
  await estate.resolve('api');
}

describe('a fault that a new rollout brings back is told at once', () => {
  it.each([
    ['the old pod, still terminating, makes the rollout look old', true],
    ['the rollout wipes the fix from the history before it is learnt', false],
  ])('when %s', async (_case, learn) => {
    const estate = await openEstate();
    const brokenAt = now();
    await estate.starve('api');
    await estate.mend('api', undefined, { learn });
    await estate.desk.pass(2000);
    estate.rollOut('api', { memory: '64Mi' }, 'oom');
    estate.alter(reusing(learn ? { oldPodSince: brokenAt } : {}));
    await estate.pass(5000);
    await estate.fire('api');
    await estate.pass(1000);
    expect(estate.desk.events()).toEqual(toldAgain);
    expect(estate.desk.sent[2].report.findings[0].change.revision).toBe('4');
  });

  it('when it came before the alert had ended, and that rollout is not taken for the fix', async () => {
    const estate = await openEstate();
    await estate.starve('api');
    estate.rollOut('api', { memory: '256Mi' });
    await estate.pass(20_000);
    estate.rollOut('api', { memory: '64Mi' }, 'oom');
    await estate.pass(5000);
    await estate.resolve('api');
    await estate.pass(5000);
    await estate.fire('api');
    expect(estate.desk.events()).toEqual(toldAgain);
    const [{ fixes }] = await estate.entries();
    expect(fixes).toEqual([{ summary: expect.stringContaining('64Mi -> 256Mi'), worked: 1, failed: 0 }]);
  });

  it('when a flap came in between', async () => {
    const estate = await openEstate();
    await estate.starve('api');
    await estate.mend('api');
    await flap(estate);
    await estate.pass(MINUTE);
    expect(estate.desk.events()).toEqual(['report', 'resolved']);
    estate.rollOut('api', { memory: '32Mi' }, 'oom');
    await estate.pass(5000);
    await estate.fire('api');
    await estate.pass(0);
    expect(estate.desk.events()).toEqual(toldAgain);
  });
});

describe('a flapper makes three messages', () => {
  it('when the same rollout is to blame each time', async () => {
    const estate = await openEstate();
    await estate.starve('api');
    await estate.resolve('api');
    for (let n = 1; n < 6; n++) await flap(estate);
    await estate.pass(61 * MINUTE);
    expect(estate.desk.events()).toEqual(['report', 'resolved', 'resolved']);
    expect(await estate.desk.incidents()).toMatchObject([{ episodes: 6, investigations: 2 }]);
  });

  it('when an autoscaler is to blame anew each time', async () => {
    const desk = await openDesk();
    const scaled = { via: 'scale', author: 'HorizontalPodAutoscaler api', revision: null, fields: [] };
    desk.found = () => ({ at: now(), findings: [finding('db', { change: { ...scaled, at: now() } })] });
    for (let n = 0; n < 36; n++) {
      const alert = desk.begin(firing());
      await desk.send(alert);
      await desk.pass(MINUTE);
      await desk.send(desk.end(alert));
      await desk.pass(MINUTE);
    }
    await desk.pass(61 * MINUTE);
    expect(desk.events()).toEqual(['report', 'resolved', 'resolved']);
  });
});

/** The pods read the key `size` of ConfigMap `site`, whose `key` is edited now. */
function editSite(estate, key) {
  const fieldsV1 = { 'f:data': { [`f:${key}`]: {} } };
  const managedFields = [{ manager: 'kubectl-edit', operation: 'Update', time: now(), fieldsV1 }];
  const metadata = { creationTimestamp: '2025-01-01T00:00:00Z', managedFields };
  const site = object('ConfigMap', 'site', { metadata, data: { size: '1', banner: 'Sale' } });
  const volumes = [{ name: 'site', configMap: { name: 'site', items: [{ key: 'size', path: 'size' }] } }];
  estate.alter((objects) => {
    for (const { spec } of objects) Object.assign(spec.template?.spec ?? spec, { volumes });
    return [...objects, site];
  });
}

const credited = async (estate) =>
  (await estate.entries()).flatMap(({ fixes }) => fixes.filter(({ worked }) => worked).map(({ summary }) => summary));

describe('credit', () => {
  it('goes to the blamed field alone, and not to a ConfigMap that was edited beside it', async () => {
    const estate = await openEstate();
    await estate.starve('api');
    editSite(estate, 'size');
    await estate.pass(10_000);
    await estate.mend('api');
    expect((await estate.entries())[0].fixes).toMatchObject([{ summary: expect.stringContaining('64Mi -> 256Mi') }]);
  });

  it.each([
    ['a key that the pods do not read', 'oom', (estate) => editSite(estate, 'banner')],
    ['a ConfigMap, when the image could not be pulled', 'pull', (estate) => editSite(estate, 'size')],
    ['a limit, when the image could not be pulled', 'pull', (estate) => estate.rollOut('api', { memory: '1Gi' })],
  ])('never goes to %s', async (_case, fault, edit) => {
    const estate = await openEstate();
    estate.suffer('api', fault);
    await estate.fire('api');
    await estate.pass(2 * MINUTE);
    edit(estate);
    await estate.pass(MINUTE);
    await estate.resolve('api');
    expect(await estate.entries()).toEqual([]);
  });

  it.each([
    ['second', 0],
    ['third', 1],
  ])('is taken back as soon as the fault fires a %s time', async (_case, flaps) => {
    const estate = await openEstate();
    await estate.starve('api');
    for (let n = 0; n < flaps; n++) {
      await estate.resolve('api');
      await estate.pass(3 * MINUTE);
      await estate.fire('api');
      await estate.pass(MINUTE);
    }
    editSite(estate, 'size');
    await estate.pass(10_000);
    await estate.resolve('api');
    expect(await credited(estate)).toEqual(['an edit of ConfigMap shop/site']);
    await estate.pass(10_000);
    await estate.fire('api');
    expect(await estate.entries()).toMatchObject([{ recovery: null, fixes: [{ worked: 0, failed: 1 }] }]);
  });

  it.each(['before', 'after'])('is not left with what came beside a fix found useless %s the end', async (when) => {
    const { estate, settle } = await mergedFix();
    estate.rollOut('api', { env: [{ name: 'WORKERS', value: '2' }] }, 'oom');
    await estate.pass(10_000);
    if (when === 'before') await settle('did-not-help');
    await estate.mend('api');
    await settle('did-not-help');
    const failed = { worked: 0, failed: 1 };
    expect(await estate.entries()).toMatchObject([{ recovery: null, fixes: [failed, failed] }]);
  });
});
