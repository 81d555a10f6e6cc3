import { afterEach, describe, expect, it, vi } from 'vitest';
import { defaultPolicy } from './policy.ts';
import { firing, reportAlerts, resolved, testPipeline } from './testing/pipeline.ts';

const until = (check) => vi.waitFor(check, { timeout: 10_000, interval: 5 });

function skipAhead(ms) {
  const now = Date.now() + ms;
  vi.spyOn(Date, 'now').mockImplementation(() => now);
}

afterEach(() => vi.restoreAllMocks());

describe('intake', () => {
  it('takes the same alerts twice as once, and drops what the policy ignores', async () => {
    const { pipeline, store, incidents } = await testPipeline();
    const alerts = [firing(), firing({ alertname: 'Watchdog' }), firing({ deployment: 'web' })];
    const receipts = await Promise.all([pipeline.receive(alerts), pipeline.receive(alerts)]);
    expect(receipts).toEqual(Array(2).fill({ stored: 2, ignored: 1 }));
    expect([await pipeline.admit(), await pipeline.admit()]).toEqual([true, false]);
    expect((await incidents()).map(({ subject, alerts }) => [subject, alerts.length])).toEqual([
      ['Deployment shop/web', 1],
      ['Deployment shop/api', 1],
    ]);
    expect((await store.backlog()).jobs).toBe(2);
  });

  it('redacts before storing, and keeps apart subjects that redact alike', async () => {
    const { pipeline, store, incidents } = await testPipeline({ redact: [/acme-\d+/g] });
    await pipeline.receive([firing({ namespace: 'acme-1' }, { annotations: { summary: 'acme-1 is down' } })]);
    await pipeline.receive([firing({ namespace: 'acme-2' })]);
    const parcels = await store.transact(({ inbox }) => inbox.due({ limit: 9, now: Date.now(), minSeverity: 'info' }));
    await pipeline.admit();
    expect([parcels.length, (await incidents()).length]).toEqual([2, 2]);
    expect(JSON.stringify(parcels)).not.toContain('acme-');
  });

  it('reports a critical alert from the middle of a rush first, and the rest too', async () => {
    const { pipeline, sent } = await testPipeline();
    await pipeline.start();
    const alertAt = (n) => firing({ deployment: `app-${n}`, severity: n === 40 ? 'critical' : 'warning' });
    await Promise.all(Array.from({ length: 80 }, (_, n) => pipeline.receive([alertAt(n)])));
    await until(() => expect(sent).toHaveLength(80));
    expect(sent[0].incident.subject).toBe('Deployment shop/app-40');
  });
});

describe('investigation', () => {
  it('still reports an alert that resolved while it waited', async () => {
    const { pipeline, sent } = await testPipeline();
    await pipeline.receive([firing()]);
    await pipeline.receive([resolved(firing())]);
    await pipeline.start();
    await until(() => expect(sent.map(({ event }) => event)).toEqual(['report', 'resolved']));
  });

  it('picks the cluster by label, and says so when none fits', async () => {
    const { pipeline, sent } = await testPipeline({ clusters: [{ name: 'eu' }, { name: 'us' }] });
    await pipeline.start();
    await pipeline.receive([firing({ cluster: 'us' }), firing({ cluster: 'asia' }), firing()]);
    await until(() => expect(sent).toHaveLength(3));
    const skipped = 'Deployment shop/api was not investigated. The alert';
    const known = `the configured clusters are eu and us. Set clusters[].labels, or Prometheus's external_labels, so that they agree.`;
    expect(Object.fromEntries(sent.map(({ incident, report }) => [incident.cluster, report.summary]))).toEqual({
      us: 'Looked at us.',
      asia: `${skipped} has cluster="asia", which means no configured cluster; ${known}`,
      '': `${skipped} has no "cluster" label; ${known}`,
    });
  });

  it('sends the alert with the reason when three attempts fail', async () => {
    const investigate = vi.fn().mockRejectedValue(new Error('bad acme-1'));
    const { pipeline, sent } = await testPipeline({ investigate, redact: [/acme-\d+/g] });
    await pipeline.start();
    await pipeline.receive([firing()]);
    await until(async () => {
      skipAhead(1000);
      await pipeline.receive([]);
      expect(sent).toHaveLength(1);
    });
    expect(investigate).toHaveBeenCalledTimes(3);
    expect(sent[0].report).toMatchObject({ status: 'degraded', alerts: [firing()], gaps: [{ source: 'lookout' }] });
    expect(sent[0].report.summary).toMatch(/The investigation failed: bad (?!acme)/);
  });

  it('keeps a finished report through a short database failure', async () => {
    const investigate = vi.fn((...given) => {
      vi.spyOn(store, 'transact').mockRejectedValueOnce(new Error('database is locked'));
      return reportAlerts(...given);
    });
    const { pipeline, store, sent } = await testPipeline({ investigate });
    await pipeline.receive([firing()]);
    await pipeline.start();
    await until(() => expect(sent).toHaveLength(1));
    expect(investigate).toHaveBeenCalledTimes(1);
  });

  it('stops running a job that keeps killing the process', async () => {
    const investigate = vi.fn(reportAlerts);
    const { pipeline, store, sent } = await testPipeline({ investigate });
    await pipeline.receive([firing()]);
    await pipeline.admit();
    for (let crash = 0; crash < 10; crash++) {
      await store.transact(({ queue }) => queue.claim({ limit: 1, now: Date.now(), until: 0 }));
    }
    await pipeline.start();
    await until(() => expect(sent[0]?.report.summary).toContain('Lookout stopped 10 times'));
    expect(investigate).not.toHaveBeenCalled();
  });

  it('leaves a job that shutdown cuts short to the next start', async () => {
    const investigate = vi.fn(
      (_request, { signal }) =>
        new Promise((resolve) => signal.addEventListener('abort', () => resolve({ report: { status: 'degraded' } }))),
    );
    const first = await testPipeline({ investigate });
    await first.pipeline.start();
    await first.pipeline.receive([firing()]);
    await until(() => expect(investigate).toHaveBeenCalled());
    await first.pipeline.stop(0);
    const second = await testPipeline({ store: first.store });
    await second.pipeline.start();
    await until(() =>
      expect(second.sent).toMatchObject([{ incident: { investigations: 1 }, report: { status: 'concluded' } }]),
    );
  });
});

describe('delivery', () => {
  it('is not held up by a channel that hangs', async () => {
    const hanging = (_message, signal) =>
      new Promise((resolve) => signal.addEventListener('abort', () => resolve({ outcome: 'retry', reason: 'Gone.' })));
    const { pipeline, sent } = await testPipeline({ channels: { hanging } });
    await pipeline.start();
    await pipeline.receive(Array.from({ length: 30 }, (_, n) => firing({ deployment: `app-${n}` })));
    await until(() => expect(sent).toHaveLength(30));
  });

  it('waits as long as the receiver asks, and sets a message aside after a day', async () => {
    const busy = vi.fn().mockResolvedValue({ outcome: 'retry', reason: 'Busy.', afterMs: 600_000 });
    // Within the default day the alert would expire too, and its end would be one more message.
    const policy = { ...defaultPolicy, expireAfter: 7 * 86_400_000 };
    const { pipeline, store } = await testPipeline({ channels: { busy }, policy });
    await pipeline.start();
    await pipeline.receive([firing()]);
    await until(() => expect(busy).toHaveBeenCalled());
    const claim = { limit: 1, now: Date.now() + 500_000, until: 0 };
    expect(await store.transact(({ outbox }) => outbox.claim('busy', claim))).toEqual([]);
    skipAhead(86_400_000);
    await pipeline.receive([]);
    await until(async () => expect(await store.backlog()).toMatchObject({ jobs: 0, messages: 0, setAside: 1 }));
    expect(busy.mock.calls[1][0].id).toBe(busy.mock.calls[0][0].id);
  });
});
