import { beforeAll, expect, it } from 'vitest';
import { loadPromql, parsePromql } from '../../diagnose/promql/parse.ts';
import { present, unknown } from '../../domain/reads.ts';
import { forSubject, freshnessChecks, windowMs } from './expression.ts';
import { limitPath, mergedFix } from './testing/merged.ts';
import { holds } from './values.ts';

beforeAll(loadPromql);

async function rolledOut(prometheus) {
  const fix = await mergedFix();
  const expr = 'increase(restarts_total[10m]) > 0';
  const rule = { type: 'alerting', name: 'KubeDeploymentReplicasMismatch', expr, labels: {}, keepFiringForSeconds: 0 };
  const series = (there) => present(there ? [{ labels: {}, points: [[0, '1']] }] : []);
  fix.estate.cluster.signals = async (query) => {
    if (prometheus.down) return unknown('failed', 'Prometheus refused the connection.');
    if (query.type !== 'promql') return present(query.type === 'rules' ? [rule] : []);
    if (query.expr.includes('timestamp(')) return series(prometheus.fresh);
    return series(query.expr.startsWith('increase(restarts_total') && prometheus.holds);
  };
  fix.estate.rollOut('api', { memory: '256Mi' });
  return fix;
}

it('gives up on a merge that never arrives', async () => {
  const { look } = await mergedFix();
  expect(await look()).toMatch(/^verifying: The merge has not reached/);
  expect(await look(4)).toBe(
    `unverified: The merge was not seen in the cluster within 4 min. Deployment shop/api lacks the change to ${limitPath}.`,
  );
});

it('says what a verdict rests on without Prometheus', async () => {
  const { estate, look } = await mergedFix({ to: '0.25Gi' });
  estate.rollOut('api', { memory: '256Mi' });
  expect(await look(1)).toMatch(/^verifying: .* has not been reported resolved/);
  await estate.resolve('api');
  expect(await look(1)).toMatch(
    /^worked: .*cause gone.*Prometheus is not configured, so its expression was not evaluated/,
  );
});

it.each([
  ['oom', /^did-not-help: .* The cause is still there: .*memory/],
  ['pull', /^did-not-help: .* There is a new fault: .*image/],
])('names what is wrong now: %s', async (fault, verdict) => {
  const { estate, look } = await mergedFix();
  estate.rollOut('api', { memory: '256Mi' }, fault);
  expect(await look()).toMatch(/^verifying/);
  expect(await look(1)).toMatch(verdict);
});

it('lets a range pass before it condemns, and settles anew after it', async () => {
  const prometheus = { fresh: true, holds: true };
  const { look } = await rolledOut(prometheus);
  expect(await look(10)).toMatch(/^verifying: .* is still true/);
  prometheus.holds = false;
  expect(await look()).toMatch(/^verifying: .* looks well/);
  expect(await look(6)).toMatch(/^verifying: .* looks well/);
  expect(await look(1)).toMatch(/^worked: .* is false on fresh data/);
  prometheus.holds = true;
  expect(await look()).toMatch(/^did-not-help: .* is still true/);
});

it.each([
  [{ fresh: false }, /no fresh restarts_total/],
  [{ down: true }, /refused the connection/],
])('takes no data for no recovery: %o', async (prometheus, reason) => {
  const { look } = await rolledOut(prometheus);
  const verdict = await look(5);
  expect(verdict).toMatch(/^unverified/);
  expect(verdict).toMatch(reason);
});

it('takes neither a gap nor a deleted workload for recovery', async () => {
  const { estate, look } = await rolledOut({ fresh: true });
  estate.cluster.list = async () => unknown('failed', 'The API server did not answer.');
  expect(await look(1)).toMatch(/^verifying: The fix cannot be judged yet/);
  estate.remove('api');
  expect(await look()).toMatch(/^unverified: .* does not exist/);
});

it('follows the pods that replace the one in the alert', () => {
  const expr = parsePromql(
    'max_over_time(kube_pod_container_status_waiting_reason{reason="CrashLoopBackOff"}[5m]) >= 1',
  );
  const workloads = [{ ref: { name: 'api' }, pods: [{ metadata: { name: 'api-new-1' } }] }];
  const query = forSubject(expr, { namespace: 'shop', pod: 'api-old-1', uid: 'u' }, workloads);
  expect(query).toContain('{reason="CrashLoopBackOff",namespace=~"shop|",pod=~"api-new-1|"}[5m]');
  expect(freshnessChecks(query)[0].query).toContain('timestamp(kube_pod_info{namespace=~"shop|",pod=~"api-new-1|"})');
  expect(windowMs(parsePromql('max_over_time(rate(x[5m])[1h:1m]) > (y offset 10m)'))).toBe(3_900_000);
});

it.each([
  ['resources.limits.cpu', '100m', '0.5', '500m', true],
  ['env[V].value', '1', '1.10', '1.1', false],
  ['imagePullPolicy', 'Never', null, 'IfNotPresent', true],
  ['command', '[sh]', null, ['sh'], false],
  ['env[V]', null, 'on', { name: 'V', value: 'on' }, true],
  ['ports[http]', null, '{name: http, port: 80}', { name: 'http', port: 80, protocol: 'TCP' }, true],
  ['args', '[a, b]', '[a]', ['a', 'b'], false],
  ['data.conf', 'port: 81', 'port: 80', 'a: 80\nport: 81\n', false],
  ['data.conf', 'port: 81', 'port: 80', 'a: 81\nport: 80\n', true],
  ['env[KEY].value', '[redacted-1]', '[redacted-2]', '[redacted-1]', undefined],
])('knows whether %s went from %s to %s', (path, from, to, live, expected) => {
  expect(holds({ path, from, to }, live)).toBe(expected);
});
