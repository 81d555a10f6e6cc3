import fc from 'fast-check';
import { afterAll, vi } from 'vitest';

// Property tests are seeded, so a failure repeats. FC_SEED explores other inputs.
fc.configureGlobal({ seed: Number(process.env.FC_SEED ?? 1) });

// Test files share a process, so none may leave its fakes to the next.
afterAll(() => {
  vi.useRealTimers();
  vi.restoreAllMocks();
  vi.unstubAllEnvs();
  vi.unstubAllGlobals();
});
