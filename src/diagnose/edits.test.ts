import { expect, test } from 'vitest';
import { ago, app, deployment, event, log, object, pod, reportOn, running, service } from './testing/cluster.ts';

const serving = (container = {}) => deployment('api', { spec: app(container), pods: [{}] });
const editOn = async (...objects) => (await reportOn(objects)).findings[0].remedy.edit?.fields;

test('only a misspelt selector is corrected', async () => {
  expect(await editOn(serving(), service('api', { app: 'apii' }))).toEqual([
    { path: 'spec.selector.app', from: 'apii', to: 'api' },
  ]);
  expect(await editOn(serving(), service('api', { app: 'api-v2' }))).toBeUndefined();
  expect(await editOn(serving(), service('api-db', { app: 'api-db' }))).toBeUndefined();
});

test('a targetPort is corrected only when one port can be meant', async () => {
  const to = (targetPort) => service('api', { app: 'api' }, { ports: [{ port: 80, targetPort }] });
  const path = 'spec.ports[80].targetPort';
  const heard = (...ports) =>
    log(
      'api-r1-0',
      ports.map((port) => `listening on :${port}`),
    );
  expect(await editOn(serving(), to(8081), heard(8080))).toEqual([{ path, from: 8081, to: 8080 }]);
  expect(await editOn(serving(), to(8081), heard(8080, 9090))).toBeUndefined();
  const named = serving({ ports: [{ name: 'http', containerPort: 8080 }] });
  expect(await editOn(named, to('web'), heard())).toEqual([{ path, from: 'web', to: 'http' }]);
});

test("an Ingress backend's name or port is corrected", async () => {
  const routed = (name, number) =>
    editOn(
      serving(),
      service('api', { app: 'api' }, { ports: [{ port: 80, targetPort: 8080 }] }),
      object('Ingress', 'web', { spec: { defaultBackend: { service: { name, port: { number } } } } }),
    );
  const path = 'spec.defaultBackend.service';
  expect(await routed('apii', 80)).toEqual([{ path: `${path}.name`, from: 'apii', to: 'api' }]);
  expect(await routed('api', 8080)).toEqual([{ path: `${path}.port.number`, from: 8080, to: 80 }]);
  expect(await routed('apii', 5432)).toBeUndefined();
});

test("a probe's port or path is corrected only on the application's own word", async () => {
  const probed = (container, output, lines) => {
    const unready = { app: running({ ready: false, state: { running: { startedAt: ago(8) } } }) };
    const failing = event('Pod/api', 'Unhealthy', `Readiness probe failed: ${output}`, { count: 2 });
    return editOn(pod('api', app(container), unready), failing, log('api', lines));
  };
  const path = 'spec.containers[app].readinessProbe.httpGet';
  const stray = { ports: [{ containerPort: 8080 }], readinessProbe: { httpGet: { path: '/redy', port: 8081 } } };
  const refused = 'connect: connection refused';
  expect(await probed(stray, refused, ['listening on :8080'])).toEqual([
    { path: `${path}.port`, from: 8081, to: 8080 },
  ]);
  expect(await probed(stray, refused, [])).toBeUndefined();
  const both = { ...stray, livenessProbe: { httpGet: { path: '/ready', port: 8081 } } };
  expect(await probed(both, 'HTTP probe failed with statuscode: 404', ['"GET /ready HTTP/1.1" 200'])).toEqual([
    { path: `${path}.path`, from: '/redy', to: '/ready' },
  ]);
});
