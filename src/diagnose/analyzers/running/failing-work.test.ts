import { describe, expect, it } from 'vitest';
import { captured, repeat } from '../../../evidence/logs/testing/logs.ts';
import { ago, app, deployment, log, problems, reportOn, running } from '../../testing/cluster.ts';

const api = (pods = [{}]) => deployment('api', { spec: app(), pods });
const work = (n = 60) => repeat(n, (i) => `INFO order ${i} stored in ${20 + (i % 9)}ms`);
const failing = [...work(), ...repeat(20, (i) => `ERROR order ${i}: price list is empty`)];

describe('failingWork', () => {
  it('names the first error and the line before it, not the loudest', async () => {
    const lines = [
      ...work(),
      'INFO config reloaded',
      'ERROR rule 7 has no target',
      ...repeat(40, () => 'ERROR request failed'),
    ];
    const report = await reportOn([api(), log('api-r1-0', lines)]);
    expect(problems(report)).toEqual(['errors-in-log Deployment/api']);
    expect(report.findings[0].title).toBe(
      'shop/api is ready but failing: rule 7 has no target, after "config reloaded"',
    );
    expect(report.findings[0].explanation).toContain('The most frequent (40) is "request failed"');
  });

  it('names the one replica that fails', async () => {
    const report = await reportOn([api([{}, {}]), log('api-r1-0', work()), log('api-r1-1', failing)]);
    expect(report.findings[0].title).toContain('(only pod api-r1-1)');
  });

  it('blames the rollout when the older revision is well', async () => {
    const revisions = [
      { spec: app(), age: 9000, pods: [{}] },
      { spec: app({ image: 'shop/app:2' }), age: 300, pods: [{}] },
    ];
    const report = await reportOn([deployment('api', ...revisions), log('api-r1-0', work()), log('api-r2-0', failing)]);
    expect(report.findings[0].explanation).toContain('The older revision (api-r1-0) does not show it.');
    expect(JSON.stringify(report.findings[0].change)).toContain('shop/app:2');
  });

  it('says that a restart did not help', async () => {
    const pods = [{ app: running({ restartCount: 1 }) }];
    const report = await reportOn([api(pods), log('api-r1-0', failing), log('api-r1-0', failing, true)]);
    expect(report.findings[0].explanation).toContain('a restart did not help');
  });

  it('takes a burst of days ago for history', async () => {
    const { query, lines } = log('api-r1-0', [...failing, ...work()]);
    const old = lines.map(({ text }, n) => ({ text, at: ago(n < 100 ? 200_000 - n : 30) }));
    const { findings } = await reportOn([api(), { query, lines: old }]);
    expect(findings).toMatchObject([{ cause: 'error-burst', severity: 'info' }]);
  });

  it('quotes the root of repeated traces', async () => {
    const trace = captured('python').slice(1);
    const report = await reportOn([api(), log('api-r1-0', [...work(), ...repeat(6, () => '').flatMap(() => trace)])]);
    expect(report.findings[0].title).toContain("KeyError: 'DATABASE_URL'");
  });

  it('says that a log is empty, and still calls the workload healthy', async () => {
    const report = await reportOn([api(), log('api-r1-0', [])]);
    expect([report.status, JSON.stringify(report.gaps)]).toEqual(['healthy', expect.stringContaining('is empty')]);
  });
});
