import { spawn } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

type Release = () => void;

const directory = join(process.env.LAB_DIR ?? tmpdir(), 'scenario-locks');

/** A lock that all recorder processes honour. Its holder reads our pipe, so it is released even if we are killed. */
export function lock(name: string, mode: 'shared' | 'exclusive' = 'exclusive'): Promise<Release> {
  mkdirSync(directory, { recursive: true });
  const holder = spawn('flock', [`--${mode}`, join(directory, name), 'sh', '-c', 'echo; exec cat']);
  return new Promise((resolve, reject) => {
    holder.once('error', reject);
    holder.once('exit', (code) => reject(new Error(`flock could not lock ${name} (exit ${code}).`)));
    holder.stdout.once('data', () => resolve(() => holder.stdin.end()));
  });
}

/** Newcomers queue behind a waiting exclusive scenario, which a steady stream of them would otherwise starve. */
export async function lockCluster(exclusive: boolean): Promise<Release> {
  const leaveQueue = await lock('queue');
  try {
    return await lock('cluster', exclusive ? 'exclusive' : 'shared');
  } finally {
    leaveQueue();
  }
}
