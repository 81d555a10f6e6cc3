import { expect, test } from 'vitest';
import { ago, app, event, pod, problems, reportOn, running } from '../../testing/cluster.ts';

const spec = (port) =>
  app({ ports: [{ name: 'http', containerPort: 8080 }], readinessProbe: { httpGet: { path: '/ready', port } } });
const unready = (age) => ({ app: running({ ready: false, state: { running: { startedAt: ago(age) } } }) });
const failing = (output) => event('Pod/api', 'Unhealthy', `Readiness probe failed: ${output}`, { count: 2 });

test('a container that is still starting is no warning', async () => {
  const report = await reportOn([pod('api', spec('http'), unready(8)), failing('connect: connection refused')]);
  expect(report.status).toBe('healthy');
  expect(report.findings.map(({ cause }) => cause)).toEqual(['starting']);
});

test.for([
  [8080, 'HTTP probe failed with statuscode: 404', 'does not serve that path'],
  [8081, 'connect: connection refused', 'declares only port 8080'],
  ['web', 'strconv.Atoi: parsing "web": invalid syntax', 'no port of that name, only http'],
])('a probe on port %s that can never pass is reported at once', async ([port, output, said]) => {
  const [finding] = (await reportOn([pod('api', spec(port), unready(8)), failing(output)])).findings;
  expect(finding).toMatchObject({ cause: 'readiness-probe-failing', confidence: 'high' });
  expect(finding.explanation).toContain(said);
});

test('a long-unready container is reported without its events', async () => {
  expect(problems(await reportOn([pod('api', spec(8080), unready(7200))]))).toEqual([
    'readiness-probe-failing Pod/api',
  ]);
});

test('a probe that passed earlier in this run is not called wrong', async () => {
  const status = { conditions: [{ type: 'Ready', status: 'False', lastTransitionTime: ago(30) }] };
  const api = pod('api', spec(8080), unready(500), { status });
  const [finding] = (await reportOn([api, failing('HTTP probe failed with statuscode: 404')])).findings;
  expect(finding).toMatchObject({ cause: 'readiness-probe-failing', confidence: 'medium' });
});

test('a probe whose command is not in the image is reported at once', async () => {
  const checking = app({ readinessProbe: { exec: { command: ['sh', '-c', 'curl -f localhost'] } } });
  const [finding] = (await reportOn([pod('api', checking, unready(8)), failing('sh: curl: not found')])).findings;
  expect(finding.explanation).toContain('can never succeed');
});
