import { execFile, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { stringify } from 'yaml';
import type { Proposal } from '../../../src/domain/proposals.ts';
import type { Report } from '../../../src/domain/report.ts';
import { labPath, until } from './lab.ts';

/** What the `webhook` channel posted, and when by `performance.now()`. */
export interface Delivery {
  event: string;
  incident: { id: string };
  report: Report;
  proposal?: Proposal;
  at: number;
}

export interface RunningServer {
  url: string;
  webhookToken: string;
  apiToken: string;
  /** The first delivery that matches, past or future. */
  delivery(matches: (delivery: Delivery) => boolean, seconds?: number): Promise<Delivery>;
  log(): string;
  /** As `kill -9` does. `stop` still cleans up. */
  kill(): void;
  stop(): Promise<void>;
}

export function cliPath(): string {
  const path = fileURLToPath(new URL('../../../dist/cli.js', import.meta.url));
  if (!existsSync(path)) throw new Error('dist/cli.js is missing. Build it with: npm run build');
  return path;
}

/** Runs the built CLI. Rejects unless it exits with 0. */
export function lookout(...args: string[]): Promise<{ stdout: string; stderr: string }> {
  return promisify(execFile)(process.execPath, [cliPath(), ...args], { maxBuffer: 2 ** 28 });
}

async function listen(server: Server): Promise<number> {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return (server.address() as AddressInfo).port;
}

export async function freePort(): Promise<number> {
  const server = createServer();
  const port = await listen(server);
  await once(server.close(), 'close');
  return port;
}

function hasOwnClusters({ clusters }: { clusters?: { kubeconfig?: string }[] }): boolean {
  return clusters?.every(({ kubeconfig }) => kubeconfig) ?? false;
}

/** Starts `lookout serve` with the lab's read-only identity, an empty database and a receiver for its reports. */
export async function startServer(
  sections: object = {},
  users: object[] = [],
  server: object = {},
): Promise<RunningServer> {
  const env = { ...process.env, KUBECONFIG: hasOwnClusters(sections) ? '' : labPath('LAB_READONLY_KUBECONFIG') };
  const args = [cliPath(), 'serve', '--config'];
  const deliveries: Delivery[] = [];
  const receiver = createServer(async (request, response) => {
    deliveries.push({ ...((await json(request)) as Delivery), at: performance.now() });
    response.end();
  });
  const folder = mkdtempSync(join(tmpdir(), 'lookout-serve-'));
  const tokens = { webhookToken: randomBytes(24).toString('hex'), apiToken: randomBytes(24).toString('hex') };
  const config = {
    notify: [{ type: 'webhook', url: `http://127.0.0.1:${await listen(receiver)}/hook` }],
    server: { listen: `127.0.0.1:${await freePort()}`, ...tokens, users, ...server },
    storage: { url: `sqlite:${join(folder, 'lookout.db')}` },
    ...sections,
  };
  writeFileSync(join(folder, 'lookout.yaml'), stringify(config));

  const child = spawn(process.execPath, [...args, join(folder, 'lookout.yaml')], { env });
  const closed = once(child, 'close');
  const output: Buffer[] = [];
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk: Buffer) => output.push(chunk));
  const log = (): string => Buffer.concat(output).toString();

  async function stop(): Promise<void> {
    child.kill();
    await closed;
    receiver.close().closeAllConnections();
    rmSync(folder, { recursive: true, force: true });
  }

  async function whileRunning<T>(what: string, look: () => T | Promise<T>, seconds?: number): Promise<NonNullable<T>> {
    const ended = (): boolean => child.exitCode !== null || child.signalCode !== null;
    const outcome = await until(
      what,
      async () => {
        const found = ended() ? undefined : await look();
        return found || ended() ? { found } : undefined;
      },
      seconds,
    ).catch(() => undefined);
    if (!outcome?.found) throw new Error(`Did not get ${what}. lookout serve said:\n${log().slice(-4000)}`);
    return outcome.found;
  }

  const url = `http://${config.server.listen}`;
  await whileRunning('a ready server', async () => (await fetch(`${url}/readyz`)).ok, 60).catch(async (error) => {
    await stop();
    throw error;
  });
  return {
    url,
    ...tokens,
    delivery: (matches, seconds) => whileRunning('the report', () => deliveries.find(matches), seconds),
    log,
    kill: () => void child.kill('SIGKILL'),
    stop,
  };
}
