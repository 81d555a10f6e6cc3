import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { cliPath } from '../../test/live/testing/lookout.ts';

export interface CliRun {
  ms: number;
  /** The sum of its processes' peaks, in units of 1,000,000 bytes. */
  peakMb: number;
  /** User and system time of all processes and threads. */
  cpuMs: number;
  stdout: string;
}

// The kernel's own high-water mark. getrusage() will not do: its figure carries over from the parent process.
const reportPeak = `import { readFileSync, writeSync } from 'node:fs';
process.on('exit', () => {
  const { user, system } = process.cpuUsage();
  writeSync(2, readFileSync('/proc/self/status') + 'CPU: ' + (user + system) + '\\n');
});`;

/** Runs the built CLI once, timed from before the process starts until it has ended. Linux only. */
export async function measureCli(...args: string[]): Promise<CliRun> {
  const node = ['--import', `data:text/javascript,${encodeURIComponent(reportPeak)}`, cliPath()];
  const start = performance.now();
  const { stdout, stderr } = await promisify(execFile)(process.execPath, [...node, ...args], { maxBuffer: 2 ** 28 });
  const ms = performance.now() - start;
  const total = (line: RegExp): number =>
    [...stderr.matchAll(line)].map(([, value]) => Number(value)).reduce((sum, value) => sum + value);
  return { ms, stdout, cpuMs: total(/^CPU: (\d+)/gm) / 1000, peakMb: (total(/^VmHWM:\s+(\d+) kB$/gm) * 1024) / 1e6 };
}
