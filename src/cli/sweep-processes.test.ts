import { closeSync, openSync } from 'node:fs';
import { expect, it, onTestFinished } from 'vitest';
import { scratch } from '../sources/kubernetes/testing/harness.ts';
import { defaultConfig } from './config/defaults.ts';
import { processesFor } from './sweep-processes.ts';

const gib = 2 ** 30;
const config = defaultConfig('.');

it.each([
  [1, 8, 16, 1],
  [39, 8, 16, 1],
  [40, 8, 16, 2],
  [1000, 1, 16, 1],
  [1000, 3, 16, 3],
  [1000, 64, 256, 4],
  [1000, 8, 1, 2],
  [1000, 8, 0.25, 1],
])('%i clusters on %i cores with %d GiB take %i processes', (clusters, cores, memory, processes) => {
  expect(processesFor(clusters, config, undefined, { cores, bytes: memory * gib })).toBe(processes);
});

it('keeps to one process with Git mirrors, or with a configuration that cannot be read twice', () => {
  const machine = { cores: 4, bytes: 16 * gib };
  expect(processesFor(100, config, scratch()('lookout.yaml', '{}'), machine)).toBe(4);
  expect(processesFor(100, config, '/dev/null', machine)).toBe(1);
  expect(processesFor(100, { ...config, repositories: [{}] }, undefined, machine)).toBe(1);
});

it('keeps to one process when the configuration is a file descriptor, as in --config /dev/fd/3 3<FILE', () => {
  const descriptor = openSync(scratch()('lookout.yaml', '{}'), 'r');
  onTestFinished(() => closeSync(descriptor));
  expect(processesFor(100, config, `/dev/fd/${descriptor}`, { cores: 4, bytes: 16 * gib })).toBe(1);
});
