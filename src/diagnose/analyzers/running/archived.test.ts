import { describe, expect, it } from 'vitest';
import { ago, app, crashing, deployment, object, reportOn } from '../../testing/cluster.ts';

const job = object('Job', 'report', {
  spec: { template: { spec: app() } },
  status: {
    failed: 3,
    startTime: ago(900),
    conditions: [{ type: 'Failed', status: 'True', reason: 'BackoffLimitExceeded', lastTransitionTime: ago(600) }],
  },
});
const lines = ['INFO starting', 'ERROR column totals do not add up'].map((text) => ({ text }));
const withLoki = (pod) => (source) => ({
  ...source,
  signals: async (query) => ({ state: 'present', value: { lines: query.pod === pod ? lines : [] } }),
});

describe('logs that are gone', () => {
  it("quotes a failed Job's error from Loki", async () => {
    const report = await reportOn([job], { wrap: withLoki('report-') });
    expect(report.findings[0].title).toBe('shop/report failed: column totals do not add up');
    expect(report.evidence).toContainEqual(
      expect.objectContaining({ source: 'loki', query: '{namespace="shop", pod=~"report-.*"}' }),
    );
  });

  it("quotes a crashed container's error from Loki", async () => {
    const api = deployment('api', { spec: app(), pods: [{ app: crashing(1) }] });
    const report = await reportOn([api], { wrap: withLoki('api-r1-0') });
    expect(report.findings[0].title).toContain('column totals do not add up');
  });

  it('does not miss a Loki that was never set up', async () => {
    const report = await reportOn([job]);
    expect([report.findings[0].cause, JSON.stringify(report.gaps)]).toEqual([
      'job-failed',
      expect.not.stringContaining('Loki'),
    ]);
  });
});
