// What a fleet costs, against one cluster. See docs/scaling.md.
import assert from 'node:assert/strict';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { messageOf } from '../src/domain/errors.ts';
import type { Report } from '../src/domain/report.ts';
import { type CliRun, measureCli } from './lib/cli.ts';
import { type Figure, percentile, publish } from './lib/figures.ts';
import { type Fleet, type Member, startFleet, type Traffic } from './lib/fleet-api.ts';
import { measureIdle } from './lib/fleet-serve.ts';

type Run = CliRun & Traffic & { report: Report; simulatorCpuMs: number };

const size = 50;
const pairs = 9;
const largeSizes = [200, 1000];

function median(values: number[]): number {
  return percentile(values, 50);
}

/** A fast wrong answer must not count, so every cluster must have been read. */
async function run(command: string, fleet: Fleet, members: Member[]): Promise<Run> {
  const kubeconfig = fleet.kubeconfig(members);
  const [before, cpu] = [{ ...fleet.traffic }, process.cpuUsage()];
  const measured = await measureCli(command, '--all-contexts', '-o', 'json', '--kubeconfig', kubeconfig);
  const { user, system } = process.cpuUsage(cpu);
  const report: Report = JSON.parse(measured.stdout);
  assert.equal(report.status, 'concluded', JSON.stringify(report.gaps.slice(0, 5)));
  const since = (key: keyof Traffic): number => fleet.traffic[key] - before[key];
  const traffic = { requests: since('requests'), bytes: since('bytes'), handshakes: since('handshakes') };
  return { ...measured, ...traffic, report, simulatorCpuMs: (user + system) / 1000 };
}

/** Each cluster's own fault must be in the report, and nothing else. */
async function sweep(fleet: Fleet, members: Member[]): Promise<Run> {
  const swept = await run('sweep', fleet, members);
  const found = swept.report.findings
    .filter(({ severity }) => severity !== 'info')
    .flatMap(({ clusters, object: { cluster, namespace, kind, name } }) =>
      (clusters ?? [cluster]).map((each) => `${each} ${namespace}/${kind}/${name}`),
    );
  assert.deepEqual(found.toSorted(), members.map(({ name, broken }) => `${name} ${broken}`).toSorted());
  return swept;
}

async function againstOne(fleet: Fleet): Promise<Figure[]> {
  const members = fleet.members.slice(0, size);
  // The simulators prepare their answers, and every cluster gets a history.
  await sweep(fleet, members);
  const [ones, alls]: [Run[], Run[]] = [[], []];
  for (let pair = 0; pair < pairs; pair++) {
    ones.push(await sweep(fleet, members.slice(pair, pair + 1)));
    alls.push(await sweep(fleet, members));
  }
  const of = (runs: Run[], key: keyof Omit<Run, 'report' | 'stdout'>): number => median(runs.map((each) => each[key]));
  const ratios = alls.map(({ ms }, pair) => ms / (ones[pair]?.ms ?? Number.NaN));
  return [
    { name: 'One cluster, median (ms)', value: of(ones, 'ms') },
    { name: '50 clusters, median (ms)', value: of(alls, 'ms') },
    { name: `50 clusters / one, median of ${pairs} pairs`, value: median(ratios), atMost: 5 },
    { name: 'The lowest pair', value: Math.min(...ratios) },
    { name: 'The highest pair', value: Math.max(...ratios) },
    { name: 'One cluster: CPU (ms)', value: of(ones, 'cpuMs') },
    { name: '50 clusters: CPU (ms)', value: of(alls, 'cpuMs') },
    { name: '50 clusters: CPU of the simulators (ms)', value: of(alls, 'simulatorCpuMs') },
    { name: 'One cluster: peak RSS (MB)', value: Math.max(...ones.map(({ peakMb }) => peakMb)) },
    { name: '50 clusters: peak RSS (MB)', value: Math.max(...alls.map(({ peakMb }) => peakMb)) },
    { name: 'Sweep: requests a cluster', value: of(alls, 'requests') / size },
    { name: 'Sweep: kB a cluster', value: of(alls, 'bytes') / size / 1000 },
    { name: 'Sweep: connections a cluster', value: of(alls, 'handshakes') / size },
  ];
}

async function large(fleet: Fleet): Promise<Figure[]> {
  const figures: Figure[] = [];
  for (const count of largeSizes) {
    const { ms, peakMb } = await sweep(fleet, fleet.members.slice(0, count));
    const name = `${count.toLocaleString('en')} clusters`;
    figures.push({ name: `${name} (s)`, value: ms / 1000 }, { name: `${name}: peak RSS (MB)`, value: peakMb });
  }
  return figures;
}

async function audit(fleet: Fleet): Promise<Figure[]> {
  const one = await run('audit', fleet, fleet.members.slice(0, 1));
  const all = await run('audit', fleet, fleet.members.slice(0, size));
  assert.equal(all.report.clusters?.filter(({ status }) => status === 'concluded').length, size);
  return [
    { name: 'Audit of 50: time (s)', value: all.ms / 1000 },
    { name: 'Audit of 50: peak RSS (MB)', value: all.peakMb },
    { name: 'Audit, one more cluster: time (ms)', value: (all.ms - one.ms) / (size - 1) },
    { name: 'Audit, one more cluster: RSS (MB)', value: (all.peakMb - one.peakMb) / (size - 1) },
    { name: 'Audit: requests a cluster', value: all.requests / size },
  ];
}

async function idle(fleet: Fleet, directory: string, seconds: number): Promise<Figure[]> {
  const one = await measureIdle(directory, fleet, 1, Math.min(seconds, 40));
  const all = await measureIdle(directory, fleet, size, seconds);
  return [
    { name: 'Idle server with 50: RSS (MB)', value: all.rssMb },
    { name: 'Idle server, one more cluster: RSS (MB)', value: (all.rssMb - one.rssMb) / (size - 1) },
    { name: 'Idle server: connections a cluster', value: all.connections / size },
    { name: 'Idle server: watches a cluster', value: all.watches / size },
    { name: 'Idle server: requests a cluster at start', value: all.startRequests / size },
    { name: 'Idle server: requests a cluster a minute', value: all.requestsPerMinute / size },
  ];
}

const directory = mkdtempSync(join(tmpdir(), 'lookout-fleet-'));
process.env.XDG_STATE_HOME = directory;
// Reading that bundle would add to the one cluster's time, and so lower the ratio.
delete process.env.NODE_EXTRA_CA_CERTS;
let fleet: Fleet | undefined;
try {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    // A watch is renewed after 300 s, so the default sees each renewed once.
    options: { idle: { type: 'string', default: '305' }, replicas: { type: 'string', default: '5' } },
  });
  const parts = { sweep: againstOne, audit, large, serve: (all: Fleet) => idle(all, directory, Number(values.idle)) };
  const chosen = positionals.length > 0 ? positionals : ['sweep', 'audit'];
  const valid =
    chosen.every((name) => Object.hasOwn(parts, name)) && Number(values.idle) > 0 && /^[1-9]$/.test(values.replicas);
  if (!valid)
    throw new Error('Usage: bench/fleet.ts [sweep] [audit] [large] [serve [--idle SECONDS]] [--replicas 1-9]');
  fleet = await startFleet(
    directory,
    chosen.includes('large') ? Math.max(...largeSizes) : size,
    Number(values.replicas),
  );
  const figures: Figure[] = [];
  for (const name of chosen) figures.push(...(await parts[name as keyof typeof parts](fleet)));
  publish(figures);
} catch (error) {
  console.error(messageOf(error));
  process.exitCode = 2;
} finally {
  fleet?.stop();
  rmSync(directory, { recursive: true, force: true });
}
