import { execFile } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';

type LabVariable = 'KUBECONFIG' | 'LAB_READONLY_KUBECONFIG' | 'LAB_AUDIT_LOG';

const script = fileURLToPath(new URL('../../../lab/lab', import.meta.url));

/** A path from `lab env`. Throws unless kubectl points at a lab, so that no test ever writes to another cluster. */
export function labPath(name: LabVariable): string {
  const { LAB_DIR, KUBECONFIG, [name]: path } = process.env;
  if (!path || KUBECONFIG !== `${LAB_DIR}/run/admin.kubeconfig` || !existsSync(KUBECONFIG))
    throw new Error('This needs a running lab. Start one with: lab/lab up && eval "$(lab/lab env)"');
  return path;
}

/** Resolves to stdout; rejects, with stderr in the message, unless the exit code is 0. */
export function run(program: string, args: string[], input = ''): Promise<string> {
  labPath('KUBECONFIG');
  return new Promise((resolve, reject) => {
    const child = execFile(program, args, { maxBuffer: 2 ** 28 }, (error, stdout) =>
      error ? reject(error) : resolve(stdout),
    );
    // A program that exits before it reads its input is judged by its exit code.
    child.stdin?.on('error', () => {}).end(input);
  });
}

export function lab(...args: string[]): Promise<string> {
  return run('bash', [script, ...args]);
}

export function kubectl(namespace: string, ...args: string[]): Promise<string> {
  return run('kubectl', ['-n', namespace, ...args]);
}

/** Applies the objects, as a person's `kubectl apply` would. */
export async function apply(namespace: string, ...items: object[]): Promise<void> {
  const list = JSON.stringify({ apiVersion: 'v1', kind: 'List', items });
  await run('kubectl', ['-n', namespace, 'apply', '-f', '-'], list);
}

/** Polls until `look` yields something truthy. An error counts as "not yet", and the last one is reported. */
export async function until<T>(what: string, look: () => T | Promise<T>, seconds = 180): Promise<NonNullable<T>> {
  const deadline = Date.now() + seconds * 1000;
  let cause: unknown;
  while (Date.now() < deadline) {
    try {
      const found = await look();
      if (found) return found;
    } catch (error) {
      cause = error;
    }
    await sleep(1000);
  }
  throw new Error(`Waited ${seconds} s in vain for ${what}.`, { cause });
}

export async function createNamespace(prefix: string): Promise<string> {
  const namespace = `${prefix}-${randomBytes(3).toString('hex')}`;
  await kubectl('default', 'create', 'namespace', namespace);
  await until('the default ServiceAccount', () => kubectl(namespace, 'get', 'serviceaccount', 'default'));
  return namespace;
}

export async function deleteNamespace(namespace: string | undefined): Promise<void> {
  if (namespace) await kubectl('default', 'delete', 'namespace', namespace, '--wait=false');
}
