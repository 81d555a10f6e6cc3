import { expect, it, vi } from 'vitest';
import { firing, reportAlerts, testPipeline } from './testing/pipeline.ts';

it('investigates one at a time the jobs that crashes keep cutting short, and spares the others the blame', async () => {
  const seen = { running: 0, most: 0 };
  async function investigate(request, options) {
    seen.most = Math.max(seen.most, ++seen.running);
    await new Promise((resolve) => setTimeout(resolve, 20));
    seen.running--;
    return reportAlerts(request, options);
  }
  const { pipeline, store, sent } = await testPipeline({ investigate });
  await pipeline.receive([firing({ deployment: 'api' }), firing({ deployment: 'web' })]);
  await pipeline.admit();
  // Nine crashes leave each job one attempt, so being put off must not count as one.
  for (let crash = 0; crash < 9; crash++) {
    expect(await store.transact(({ queue }) => queue.claim({ limit: 2, now: Date.now(), until: 0 }))).toHaveLength(2);
  }

  await pipeline.start();
  await vi.waitFor(() => expect(sent).toHaveLength(2), { timeout: 20_000 });
  expect(sent.map(({ report }) => report.status)).toEqual(['concluded', 'concluded']);
  expect(seen.most).toBe(1);
});
