import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { pino } from 'pino';
import type { Alert } from '../domain/alerts.ts';
import { LookoutError } from '../domain/errors.ts';
import type { Store } from '../domain/work.ts';
import { investigate } from '../incidents/investigate.ts';
import { keepLearning } from '../incidents/learning/learner.ts';
import { withRecall } from '../incidents/recalled.ts';
import { createRecall } from '../knowledge/memory/recall.ts';
import { rights } from '../server/auth.ts';
import { type Server, startServer } from '../server/server.ts';
import { openStore } from '../store/store.ts';
import { defaultConfig } from './config/defaults.ts';
import { openStories, type Story } from './demo-stories.ts';

const patienceMs = 60_000;
const openers: Partial<Record<NodeJS.Platform, string[]>> = {
  darwin: ['open'],
  win32: ['rundll32', 'url.dll,FileProtocolHandler'],
};

function openBrowser(url: string): void {
  const [command = 'xdg-open', ...args] = openers[process.platform] ?? [];
  const child = spawn(command, [...args, url], { stdio: 'ignore', detached: true });
  // The URL has been printed.
  child.on('error', () => undefined).unref();
}

/** Gives up in silence: the page shows the rest when it comes. */
async function until(done: () => Promise<boolean>): Promise<void> {
  const end = Date.now() + patienceMs;
  while (Date.now() < end && !(await done())) await sleep(20);
}

async function tell(stories: readonly Story[], server: Server, store: Store): Promise<void> {
  const admitted = async () => (await store.inbox.backlog()).waiting === 0;
  async function send(alerts: readonly Alert[]): Promise<void> {
    await server.receive(alerts);
    await until(admitted);
  }
  for (const { alerts } of stories) await send(alerts);
  await until(async () => (await store.views.search({ limit: 50 })).items.every(({ status }) => status !== null));
  const endsAt = new Date().toISOString();
  const ending = stories.flatMap(({ alerts, ends }) => (ends ? alerts : []));
  await send(ending.map((alert) => ({ ...alert, status: 'resolved', endsAt })));
  await until(async () => (await store.memory.list({ limit: 1 })).items.length > 0);
}

function announce(url: string, recordings: number): void {
  process.stderr.write(
    `Lookout has just investigated ${recordings} recordings of a real cluster.\n` +
      'The alerts named Demo... are staged. Ctrl-C stops the server and deletes its database.\n\n',
  );
  process.stdout.write(`${url}\n`);
  if (process.stdout.isTTY) openBrowser(url);
}

function isPortTaken(error: unknown): boolean {
  return error instanceof LookoutError && (error.cause as NodeJS.ErrnoException | undefined)?.code === 'EADDRINUSE';
}

/** The real server over the shipped recordings, until a signal. It reads no configuration and no kubeconfig. */
export async function serveDemo(): Promise<void> {
  let stopped = false;
  const stopping = new Promise((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, resolve);
  }).then(() => {
    stopped = true;
  });
  const folder = mkdtempSync(join(tmpdir(), 'lookout-demo-'));
  process.once('exit', () => rmSync(folder, { recursive: true, force: true }));
  const config = defaultConfig(folder);
  const [store, stories] = await Promise.all([openStore(config.storage.url), openStories(Date.now())]);
  const recall = createRecall({ store, timeoutMs: config.memory.timeout });
  const clusters = stories.map(({ cluster }) => withRecall(cluster, recall));
  const token = randomBytes(24).toString('hex');
  const log = pino({ level: 'error', base: null }, process.stderr);
  const listenOn = (port: number): Promise<Server> =>
    startServer({
      listen: { host: '127.0.0.1', port },
      access: { users: [{ name: 'demo', token: () => token, can: rights }] },
      channels: new Map(),
      deadlines: config.deadlines,
      redact: [],
      ...{ store, clusters, investigate, log },
    });
  const server = await listenOn(config.server.listen.port).catch((error: unknown) => {
    if (!isPortTaken(error)) throw error;
    return listenOn(0);
  });
  const { expireAfter } = config.memory;
  const learner = keepLearning({ store, clusters, redact: [], expireAfter, observe: (event) => log.error(event) });
  await tell(stories, server, store);
  if (!stopped) announce(`${server.url}/#token=${token}`, stories.length);
  await stopping;
  await Promise.all([learner.stop(), server.stop()]);
  await store.close();
}
