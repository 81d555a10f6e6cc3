import { availableParallelism, cpus, loadavg, totalmem } from 'node:os';

export interface Figure {
  name: string;
  value: number;
  /** The target, if the figure has one. */
  atMost?: number;
}

/** By nearest rank, so the result is always one of the samples. */
export function percentile(samples: readonly number[], rank: number): number {
  const sorted = samples.toSorted((a, b) => a - b);
  return sorted[Math.ceil((rank / 100) * sorted.length) - 1] ?? Number.NaN;
}

export async function timed(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

function describeMachine(): string {
  const memory = `${Math.round(totalmem() / 2 ** 30)} GiB`;
  const load = `load ${loadavg()[0]?.toFixed(1)}`;
  return `${availableParallelism()} x ${cpus()[0]?.model}, ${memory}, Node ${process.versions.node}, ${load}`;
}

/** Prints a Markdown table, and sets the exit code to 1 if a target is missed. */
export function publish(figures: readonly Figure[]): void {
  console.log(`${describeMachine()}\n\n| Figure | Measured | Target |\n|---|---|---|`);
  for (const { name, value, atMost } of figures) {
    const met = atMost === undefined || value <= atMost;
    const target = atMost === undefined ? '' : `at most ${atMost}: ${met ? 'met' : 'MISSED'}`;
    console.log(`| ${name} | ${value.toFixed(value < 10 && !Number.isInteger(value) ? 2 : 0)} | ${target} |`);
    if (!met) process.exitCode = 1;
  }
}
