import { type ChildProcess, execFileSync, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';

export interface Postgres {
  /** With a password, which the server checks. */
  url: string;
  /** Creates an empty database, and returns its URL. */
  createDatabase(): Promise<string>;
  /** Ends the server without a checkpoint, as a crash does, and starts it on the same port after `downMs`. */
  restart(downMs?: number): Promise<void>;
  /** Ends the server and deletes its files. */
  stop(): Promise<void>;
}

/** The path of one of PostgreSQL's programs. Debian keeps most of them off the PATH. */
export function postgresTool(name: string): string {
  const debian = '/usr/lib/postgresql';
  const versions = existsSync(debian) ? readdirSync(debian).sort((a, b) => Number(b) - Number(a)) : [];
  const folders = [...versions.map((v) => join(debian, v, 'bin')), ...(process.env.PATH ?? '').split(delimiter)];
  const found = folders.map((folder) => join(folder, name)).find((path) => existsSync(path));
  if (!found) throw new Error(`This test needs PostgreSQL's ${name}. On Debian: apt-get install postgresql`);
  return found;
}

/** PostgreSQL refuses to run as root. */
function unprivileged(): { uid: number; gid: number } | undefined {
  if (process.getuid?.() !== 0) return undefined;
  const id = (flag: string) => Number(execFileSync('id', [flag, 'nobody'], { encoding: 'utf8' }));
  return { uid: id('-u'), gid: id('-g') };
}

async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

/** Runs one statement on a connection of its own. */
export async function queryPostgres(url: string, text: string): Promise<pg.QueryResultRow[]> {
  const client = new pg.Client({ connectionString: url, connectionTimeoutMillis: 10_000 });
  client.on('error', () => undefined);
  await client.connect();
  try {
    return (await client.query(text)).rows;
  } finally {
    await client.end();
  }
}

/** A real PostgreSQL in a temporary folder, on a free loopback port. */
export async function startPostgres(): Promise<Postgres> {
  const folder = mkdtempSync(join(tmpdir(), 'lookout-postgres-'));
  const user = unprivileged();
  if (user) chownSync(folder, user.uid, user.gid);
  const options = { ...user, cwd: folder, env: { LC_ALL: 'C' } };
  const password = randomUUID();
  writeFileSync(join(folder, 'password'), password, { mode: 0o644 });
  const setup = ['-D', 'data', '-U', 'lookout', '-E', 'UTF8', '-A', 'scram-sha-256', '--pwfile=password', '--no-sync'];
  execFileSync(postgresTool('initdb'), setup, { ...options, stdio: 'pipe' });
  const port = await freePort();
  const urlOf = (database: string) => `postgres://lookout:${password}@127.0.0.1:${port}/${database}`;
  const url = urlOf('postgres');
  let server: ChildProcess;
  let databases = 0;

  const running = () => server.exitCode === null && server.signalCode === null;
  const quit = () => server.kill('SIGQUIT');

  async function start(): Promise<void> {
    const flags = ['-D', 'data', '-h', '127.0.0.1', '-p', String(port), '-k', '', '-c', 'shared_buffers=64MB'];
    server = spawn(postgresTool('postgres'), flags, { ...options, stdio: ['ignore', 'ignore', 'pipe'] });
    let log = '';
    server.stderr?.on('data', (chunk) => {
      log = `${log}${chunk}`.slice(-2000);
    });
    for (const deadline = Date.now() + 90_000; running() && Date.now() < deadline; await sleep(100)) {
      if (await queryPostgres(url, 'select 1').catch(() => false)) return;
    }
    quit();
    throw new Error(`PostgreSQL did not start:\n${log}`);
  }

  async function halt(): Promise<void> {
    if (!running()) return;
    quit();
    await once(server, 'exit');
  }

  process.on('exit', quit);
  await start();
  return {
    url,
    async createDatabase() {
      const name = `lookout_${++databases}`;
      await queryPostgres(url, `create database ${name}`);
      return urlOf(name);
    },
    async restart(downMs = 0) {
      await halt();
      await sleep(downMs);
      await start();
    },
    async stop() {
      process.off('exit', quit);
      await halt();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
