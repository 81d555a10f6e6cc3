import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { closeSync, mkdtempSync, openSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Notification } from '../../src/domain/work.ts';
import { cliPath } from '../../test/live/testing/lookout.ts';
import type { Target } from './load.ts';
import { listen } from './servers.ts';

export interface Running extends Target {
  stop(): Promise<void>;
}

export interface Lookout extends Running {
  /** In units of 1,000,000 bytes. Linux only. */
  rssMb(): number;
  get(route: string): Promise<Response>;
}

/** The least that a webhook receiver does: read the body, parse it and answer. */
const bareServer = `require('node:http').createServer((request, response) => {
  const chunks = [];
  request.on('data', (chunk) => chunks.push(chunk)).on('end', () => {
    JSON.parse(Buffer.concat(chunks));
    response.writeHead(202, { 'content-length': 2 }).end('{}');
  });
}).listen(0, '127.0.0.1', function () { console.log(this.address().port); });`;

/** Whether the condition came to hold in time. */
export async function waitFor(holds: () => boolean | Promise<boolean>, seconds: number): Promise<boolean> {
  const end = performance.now() + seconds * 1000;
  while (!(await holds())) {
    if (performance.now() > end) return false;
    await sleep(100);
  }
  return true;
}

export async function startBare(): Promise<Running> {
  const child = spawn(process.execPath, ['-e', bareServer]);
  const [line] = await once(child.stdout, 'data');
  async function stop(): Promise<void> {
    child.kill();
    await once(child, 'close');
  }
  return { port: Number(String(line)), token: randomUUID(), stop };
}

/** The built server with an empty database, reading `objects` instead of a cluster. */
export async function startLookout(objects: object[], onMessage: (message: Notification) => void): Promise<Lookout> {
  const receiver = createServer((request, response) => {
    const take = (message: unknown): void => onMessage(message as Notification);
    json(request)
      .then(take, () => undefined)
      .finally(() => response.end());
  });
  const cwd = mkdtempSync(join(tmpdir(), 'lookout-storm-'));
  const [token, apiToken] = [randomUUID(), randomUUID()];
  const notify = [{ type: 'webhook', url: `http://127.0.0.1:${await listen(receiver)}/hook` }];
  const server = { listen: '127.0.0.1:0', webhookToken: token, apiToken };
  writeFileSync(join(cwd, 'lookout.yaml'), JSON.stringify({ server, notify }));
  writeFileSync(join(cwd, 'cluster.json'), JSON.stringify({ apiVersion: 'v1', kind: 'List', items: objects }));
  const logFile = openSync(join(cwd, 'log'), 'w');
  const args = [cliPath(), 'serve', '--config', 'lookout.yaml', '--from', 'cluster.json'];
  const child = spawn(process.execPath, args, { cwd, stdio: ['ignore', 'ignore', logFile] });
  closeSync(logFile);
  const closed = once(child, 'close');
  const log = (): string => readFileSync(join(cwd, 'log'), 'utf8');

  async function stop(): Promise<void> {
    child.kill();
    await closed;
    receiver.close().closeAllConnections();
    rmSync(cwd, { recursive: true, force: true });
  }

  await waitFor(() => log().includes('Listening on') || child.exitCode !== null, 60);
  const port = Number(/Listening on http:\/\/127\.0\.0\.1:(\d+)/.exec(log())?.[1]);
  if (!port) {
    const said = log();
    await stop();
    throw new Error(`lookout serve did not start: ${said}`);
  }
  return {
    port,
    token,
    stop,
    rssMb: () => (Number(/^VmRSS:\s+(\d+)/m.exec(readFileSync(`/proc/${child.pid}/status`, 'utf8'))?.[1]) * 1024) / 1e6,
    get: (route) => fetch(`http://127.0.0.1:${port}${route}`, { headers: { authorization: `Bearer ${apiToken}` } }),
  };
}
