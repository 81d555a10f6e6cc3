import { it } from 'vitest';
import { bench } from './testing/bench.ts';
import { checkRules } from './testing/model.ts';

// test/live/task-crashes.test.ts plays more scripts, on both databases.
it('keeps its rules under any requests, failures, crashes, lost leases, replies and cancellations', async () => {
  await checkRules(await bench(), 4);
}, 60_000);
