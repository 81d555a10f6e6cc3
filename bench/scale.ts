// How a sweep and one investigation grow with the cluster. See docs/performance.md.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { messageOf } from '../src/domain/errors.ts';
import type { Report } from '../src/domain/report.ts';
import { type CliRun, measureCli } from './lib/cli.ts';
import { broken, brokenApp } from './lib/estate.ts';
import { type Figure, percentile, publish, timed } from './lib/figures.ts';
import { startRealApi } from './lib/real-api.ts';
import type { BenchCluster } from './lib/servers.ts';
import { startSimulatedApi } from './lib/simulated-api.ts';

const [small, large] = [5000, 50_000];
const [realRounds, simulatedRounds] = [9, 3];

function median(runs: readonly { ms: number }[]): number {
  return percentile(
    runs.map(({ ms }) => ms),
    50,
  );
}

function peak(runs: readonly CliRun[]): number {
  return Math.max(...runs.map(({ peakMb }) => peakMb));
}

/** A fast wrong answer must not count. */
async function run(
  { kubeconfig }: BenchCluster,
  expected: string[],
  ...args: string[]
): Promise<CliRun & { calls: number }> {
  const measured = await measureCli(...args, '-o', 'json', '--kubeconfig', kubeconfig);
  const { findings, status, gaps, cost }: Report = JSON.parse(measured.stdout);
  const problems = findings.filter(({ severity }) => severity !== 'info');
  const found = problems.map(({ object: { namespace, kind, name } }) => `${namespace}/${kind}/${name}`);
  assert.deepEqual(found.toSorted(), expected.toSorted());
  assert.equal(status, 'concluded', JSON.stringify(gaps));
  return { ...measured, calls: cost.apiCalls };
}

function sweep(cluster: BenchCluster): ReturnType<typeof run> {
  return run(cluster, broken, 'sweep');
}

async function callsForOne(cluster: BenchCluster): Promise<number> {
  const { namespace, name } = brokenApp;
  return (await run(cluster, [`${namespace}/Deployment/${name}`], 'investigate', `deploy/${name}`, '-n', namespace))
    .calls;
}

async function listPods({ kubeconfig }: BenchCluster): Promise<void> {
  const kubectl = spawn('kubectl', ['--kubeconfig', kubeconfig, 'get', '--raw', '/api/v1/pods'], { stdio: 'ignore' });
  assert.deepEqual(await once(kubectl, 'exit'), [0, null], 'kubectl could not list the pods.');
}

async function againstKubectl(directory: string): Promise<Figure[]> {
  const cluster = await startRealApi(directory, small);
  try {
    await listPods(cluster);
    const { calls } = await sweep(cluster);
    const [lists, sweeps]: [{ ms: number }[], CliRun[]] = [[], []];
    while (sweeps.length < realRounds) {
      lists.push({ ms: await timed(() => listPods(cluster)) });
      sweeps.push(await sweep(cluster));
    }
    return [
      { name: 'Real, 5,000 pods: `kubectl get --raw /api/v1/pods`, median (ms)', value: median(lists) },
      { name: 'Real, 5,000 pods: `lookout sweep`, median (ms)', value: median(sweeps) },
      { name: '`lookout sweep` / kubectl', value: median(sweeps) / median(lists), atMost: 3 },
      { name: '`lookout sweep`, peak RSS (MB)', value: peak(sweeps), atMost: 300 },
      { name: '`lookout sweep`, API calls', value: calls },
    ];
  } finally {
    await cluster.stop();
  }
}

async function growth(directory: string): Promise<Figure[]> {
  const [few, many] = [await startSimulatedApi(directory, small), await startSimulatedApi(directory, large)];
  try {
    const [short, long]: [CliRun[], CliRun[]] = [[], []];
    while (long.length < simulatedRounds) {
      short.push(await sweep(few));
      long.push(await sweep(many));
    }
    const [calls, moreCalls] = [await callsForOne(few), await callsForOne(many)];
    return [
      { name: 'Simulated, 5,000 pods: `lookout sweep`, median (ms)', value: median(short) },
      { name: 'Simulated, 50,000 pods: `lookout sweep`, median (ms)', value: median(long) },
      { name: '50,000 pods / 5,000 pods', value: median(long) / median(short), atMost: 12 },
      { name: 'Simulated, 50,000 pods: peak RSS (MB)', value: peak(long) },
      { name: 'API calls for one Deployment, 5,000 pods', value: calls },
      { name: 'API calls for one Deployment, 50,000 pods', value: moreCalls, atMost: calls },
    ];
  } finally {
    await Promise.all([few.stop(), many.stop()]);
  }
}

const directory = mkdtempSync(join(tmpdir(), 'lookout-scale-'));
process.env.XDG_STATE_HOME = directory;
try {
  publish([...(await againstKubectl(directory)), ...(await growth(directory))]);
} catch (error) {
  console.error(messageOf(error));
  process.exitCode = 2;
} finally {
  rmSync(directory, { recursive: true, force: true });
}
