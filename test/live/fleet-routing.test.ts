// lane: side
import { expect, it, onTestFinished } from 'vitest';
import { crashing, pod } from '../../src/diagnose/testing/cluster.ts';
import { answerReviews, namespaceObjects } from '../../src/sources/kubernetes/testing/fake-reviews.ts';
import { fakeApi, kubeconfigOf, scratch } from '../../src/sources/kubernetes/testing/harness.ts';
import { startServer } from './testing/lookout.ts';

const starved = pod('api', { containers: [{ name: 'app', image: 'app:1' }] }, { app: crashing(137, 'OOMKilled') });
const objects = [...namespaceObjects('default', 'shop'), starved];
const writes = [{ verbs: ['delete'], apiGroups: [''], resources: ['pods'] }];

function alert(site: string, name = 'api') {
  return { status: 'firing', labels: { alertname: 'KubePodCrashLooping', namespace: 'shop', pod: name, site } };
}

it('serves the well cluster among some that hang, cannot be opened or can write', async () => {
  const write = scratch();
  const well = await fakeApi({ objects, intercept: answerReviews({}) });
  const writer = await fakeApi({ objects, intercept: answerReviews({ everywhere: writes }) });
  const hanging = await fakeApi({ intercept: () => true });
  const exec = {
    apiVersion: 'client.authentication.k8s.io/v1',
    command: 'sleep',
    args: ['60'],
    interactiveMode: 'Never',
  };
  const kubeconfigs = {
    hanging: kubeconfigOf({ server: hanging.url }),
    plugin: kubeconfigOf({ server: hanging.url }, { exec }),
    broken: 'clusters: [',
    writer: kubeconfigOf({ server: writer.url }),
    well: kubeconfigOf({ server: well.url }),
  };
  const clusters = Object.entries(kubeconfigs).map(([name, content]) => {
    return { name, kubeconfig: write(name, content), labels: { site: `${name}-1` } };
  });
  // What waited for a hanging cluster would outlast the test.
  const deadlines = { source: '10m', investigation: '20m', engine: '15m' };
  const server = await startServer({ clusters, deadlines }, [], { requireReadOnlyIdentity: true });
  onTestFinished(server.stop);

  const storm = ['hanging-1', 'plugin-1'].flatMap((site) =>
    Array.from({ length: 40 }, (_, n) => alert(site, `p${n}x`)),
  );
  for (const alerts of [storm, ['well-1', 'writer-1', 'broken-1', 'mars-1'].map((site) => alert(site))]) {
    const headers = { authorization: `Bearer ${server.webhookToken}` };
    const body = JSON.stringify({ alerts });
    expect((await fetch(`${server.url}/webhook/alertmanager`, { method: 'POST', headers, body })).status).toBe(202);
  }
  async function reportOn(site: string) {
    return (await server.delivery(({ report }) => report.alerts[0]?.labels.site === site, 60)).report;
  }

  expect((await reportOn('well-1')).findings[0]).toMatchObject({ cause: 'oom-killed', object: { cluster: 'well' } });
  expect((await reportOn('mars-1')).summary).toContain('site="mars-1", which means no configured cluster');
  expect(await reportOn('broken-1')).toMatchObject({ status: 'degraded', findings: [] });
  const refused = await reportOn('writer-1');
  expect(refused).toMatchObject({ status: 'degraded', findings: [] });
  expect(JSON.stringify(refused.gaps)).toContain('delete on pods');
  expect(writer.requests.filter(({ url }) => url.includes('/pods'))).toEqual([]);
  expect(hanging.requests.length).toBeGreaterThan(0);
  expect((await fetch(`${server.url}/readyz`)).status).toBe(200);
});
