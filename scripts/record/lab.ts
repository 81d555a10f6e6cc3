import { execFile } from 'node:child_process';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { LookoutError } from '../../src/domain/errors.ts';
import { clip } from '../../src/domain/text.ts';

const labScript = process.env.LAB_SCRIPT ?? fileURLToPath(new URL('../../lab/lab', import.meta.url));

function run(program: string, args: string[], cwd?: string, env = process.env): Promise<string> {
  return new Promise((resolve, reject) => {
    execFile(program, args, { cwd, env, maxBuffer: 64 << 20, timeout: 600_000 }, (error, stdout, stderr) => {
      if (error) reject(new Error(`${program} ${clip(args.join(' '), 120)}: ${clip(stderr || error.message, 600)}`));
      else resolve(stdout);
    });
  });
}

export function kubectl(args: string[]): Promise<string> {
  return run('kubectl', args);
}

/** Sets the namespace through the context: `-n` would refuse objects that name another one. */
export async function kubectlIn(namespace: string, args: string[], cwd: string): Promise<string> {
  const directory = await mkdtemp(join(tmpdir(), 'lookout-record-'));
  const overlay = join(directory, 'kubeconfig');
  try {
    const contexts = [{ name: 'lab', context: { cluster: 'lab', user: 'lab', namespace } }];
    await writeFile(overlay, JSON.stringify({ apiVersion: 'v1', kind: 'Config', contexts }));
    return await run('kubectl', args, cwd, {
      ...process.env,
      KUBECONFIG: overlay + delimiter + process.env.KUBECONFIG,
    });
  } finally {
    await rm(directory, { recursive: true });
  }
}

export function lab(args: string[], cwd?: string): Promise<string> {
  return run('bash', [labScript, ...args], cwd);
}

/** Staging breaks things on purpose. The kubeconfig is judged first, so that no other cluster is even contacted. */
export async function requireLab(): Promise<void> {
  const refusal = new LookoutError('input', {
    message: 'Scenarios are staged only in the lab, and KUBECONFIG does not point at it.',
    hint: 'Run: lab/lab up && eval "$(lab/lab env)"',
  });
  if (!process.env.KUBECONFIG) throw refusal;
  const current = '{.current-context} {.clusters[0].cluster.server}';
  const context = await kubectl(['config', 'view', '--minify', '-o', `jsonpath=${current}`]).catch(() => '');
  if (!/^lab https:\/\/127\.0\.0\.1:\d+$/.test(context)) throw refusal;
  const nodes = await kubectl(['get', 'nodes', '-o', 'name']);
  if (!nodes.split('\n').includes('node/lab-node')) throw refusal;
}
