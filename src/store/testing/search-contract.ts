import { expect, it } from 'vitest';
import type { Report } from '../../domain/report.ts';
import type { IncidentFilter } from '../../domain/views.ts';
import type { Store } from '../../domain/work.ts';

function report(revision: number, title: string, status = 'concluded') {
  const findings = [{ title, cause: 'oom-killed', object: { kind: 'Deployment', name: 'api' } }];
  const alerts = [{ labels: { alertname: 'HighMemory' } }];
  return { revision, status, summary: 'A summary.', alerts, findings } as unknown as Report;
}

export function searchContract(fresh: () => Promise<Store>) {
  it('finds literal words in the latest report, filters, pages, and notices each change', async () => {
    const store = await fresh();
    const pulses = [await store.views.pulse()];
    const [a, b, c] = await store.transact(async ({ incidents }) => {
      const ids = [
        await incidents.open({ key: 'a', cluster: 'prod', subject: 'Deployment shop/API' }, 1000, 'critical'),
        await incidents.open({ key: 'b', cluster: 'test', subject: 'b' }, 2000),
        await incidents.open({ key: 'c', cluster: 'prod', subject: 'unreported' }, 3000),
      ] as const;
      await incidents.putReport(ids[0], report(1, 'An earlier guess'), 1000);
      await incidents.putReport(ids[0], report(2, 'Über 100% of a_b! in C:\\'), 1000);
      await incidents.putReport(ids[1], report(1, '1000 of axb', 'degraded'), 1000);
      return ids;
    });
    const found = async (filter: IncidentFilter) =>
      (await store.views.search({ limit: 9, ...filter })).items.map(({ id }) => id);
    for (const q of ['100%', '%', 'a_b', '!', '\\', 'üBER', 'shop/api  highmemory', a]) {
      expect(await found({ q }), q).toEqual([a]);
    }
    for (const q of ['earlier', "' or 1=1 --", '\0', 'axb shop']) expect(await found({ q }), q).toEqual([]);
    expect(await found({ q: 'oom-killed' })).toEqual([b, a]);
    expect(await found({ status: 'degraded' })).toEqual([b]);
    expect(await found({ cluster: 'prod', severity: 'info', state: 'open' })).toEqual([c]);
    expect(await store.views.search({ limit: 1, cursor: c })).toMatchObject({
      items: [{ id: b, headline: '1000 of axb', cause: 'oom-killed', status: 'degraded', alertCount: 0 }],
      next: b,
      total: 3,
    });

    pulses.push(await store.views.pulse());
    expect(await store.views.pulse()).toBe(pulses[1]);
    // At a time before the latest, as from a replica whose clock is behind.
    await store.transact(({ incidents }) => incidents.merge(b, a, 2500));
    expect(new Set([...pulses, await store.views.pulse()]).size).toBe(3);
    expect(await found({})).toEqual([c, a]);
  });
}
