import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    maxWorkers: '100%',
    projects: [
      {
        test: {
          name: 'unit',
          include: ['src/**/*.test.ts', 'test/**/*.test.ts'],
          exclude: ['test/live/**'],
          setupFiles: ['test/setup.ts'],
          // Importing the source afresh for each file costs more than most files' tests do.
          isolate: false,
          testTimeout: 30_000,
          hookTimeout: 30_000,
        },
      },
      {
        test: {
          name: 'live',
          include: ['test/live/**/*.test.ts'],
          fileParallelism: false,
          // The lanes start a process for each file, which would otherwise transform the same source again.
          experimental: { fsModuleCache: true },
          testTimeout: 300_000,
          hookTimeout: 300_000,
        },
      },
    ],
  },
});
