import { expect, test } from 'vitest';
import { ago, app, exited, object, ownedBy, pod, problems, reportOn } from '../../testing/cluster.ts';

const cron = object('CronJob', 'report', { spec: { schedule: '0 * * * *' } });
const run = (name, age, type, more = {}) =>
  object('Job', name, {
    metadata: { creationTimestamp: ago(age), ownerReferences: ownedBy(cron), ...more },
    status: {
      failed: 2,
      conditions: [{ type, status: 'True', reason: 'BackoffLimitExceeded', lastTransitionTime: ago(age - 5) }],
    },
  });

test('a Job that completed after failed attempts is healthy', async () => {
  const job = run('migrate', 100, 'Complete', { ownerReferences: [] });
  const attempt = pod(
    'migrate-a',
    app({}, { restartPolicy: 'Never' }),
    { app: { state: exited(1) } },
    { metadata: { ownerReferences: ownedBy(job) }, status: { phase: 'Failed' } },
  );
  expect((await reportOn([job, attempt])).status).toBe('healthy');
});

test('only the latest finished run of a CronJob counts', async () => {
  expect(problems(await reportOn([cron, run('report-1', 900, 'Failed'), run('report-2', 100, 'Complete')]))).toEqual(
    [],
  );
  const report = await reportOn([cron, run('report-1', 900, 'Complete'), run('report-2', 100, 'Failed')]);
  expect(problems(report)).toEqual(['job-failed CronJob/report']);
  expect(report.findings[0].affected).toMatchObject([{ kind: 'Job', name: 'report-2' }]);
});

test('a one-off that failed days ago is only a note', async () => {
  const failedAgo = async (days) =>
    (await reportOn([run('import', days * 86_400, 'Failed', { ownerReferences: [] })])).findings[0];
  expect((await failedAgo(2)).severity).toBe('warning');
  expect(await failedAgo(8)).toMatchObject({ severity: 'info', title: expect.stringContaining('8 days ago') });
});
