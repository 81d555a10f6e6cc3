import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import axe from 'axe-core';
import { pino } from 'pino';
import { type Browser, type BrowserContextOptions, chromium, type Page } from 'playwright-core';
import { afterAll, expect, onTestFinished } from 'vitest';
import { reportAlerts } from '../../../src/incidents/testing/pipeline.ts';
import { startServer } from '../../../src/server/server.ts';
import { openStore } from '../../../src/store/store.ts';

const secret = () => randomBytes(24).toString('hex');
const scratch = mkdtempSync(join(tmpdir(), 'lookout-browser-'));
const pageFolder = fileURLToPath(new URL('../../../dist/web', import.meta.url));
const cleanups: (() => Promise<unknown>)[] = [];
let browser: Promise<Browser> | undefined;

afterAll(async () => {
  await (await browser)?.close();
  for (const cleanup of cleanups) await cleanup();
  rmSync(scratch, { recursive: true, force: true });
});

function launch(): Promise<Browser> {
  const find = 'command -v chromium || command -v chromium-browser || true';
  const executablePath = execFileSync('sh', ['-c', find], { encoding: 'utf8' }).trim();
  if (!executablePath) throw new Error('Chromium is not on PATH. Install it with: apt-get install chromium');
  const args = [
    '--disable-background-networking',
    '--disable-component-update',
    '--no-proxy-server',
    '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
  ];
  return chromium.launch({ executablePath, args });
}

/**
 * The real server in this process, with the built page and a database that `seed` fills. The other options
 * go to `startServer`. `token` is that of the user "ops", who has every right. It lasts until the test file ends.
 */
export async function startSite({ seed = async (_store) => {}, ...options } = {}) {
  const store = await openStore(`sqlite:${join(mkdtempSync(join(scratch, 'store-')), 'lookout.db')}`);
  await seed(store);
  const tokens = { token: secret(), apiToken: secret(), webhookToken: secret() };
  const access = {
    webhookToken: () => tokens.webhookToken,
    apiToken: () => tokens.apiToken,
    users: [{ name: 'ops', token: () => tokens.token, can: ['read', 'ask', 'curate', 'approve'] }],
  };
  const start = (port: number) =>
    startServer({
      listen: { host: '127.0.0.1', port },
      access,
      store,
      clusters: [{ name: 'prod', now: () => Date.now() }],
      channels: new Map(),
      investigate: reportAlerts,
      deadlines: { investigation: 120_000 },
      redact: [],
      log: pino({ enabled: false }),
      pageFolder,
      ...options,
    });

  let server = await start(0);
  const { url } = server;
  async function stop() {
    await server?.stop();
    server = undefined;
  }
  /** After `stop`, on the same port. */
  async function restart() {
    server = await start(Number(new URL(url).port));
  }
  cleanups.push(() => stop().then(() => store.close()));
  return { url, store, ...tokens, stop, restart };
}

interface Visit extends BrowserContextOptions {
  /** Null stays signed out. */
  token?: string | null;
  /** Console errors that the test provokes, such as /status of 404/. */
  allow?: RegExp;
}

export const phone = { viewport: { width: 375, height: 812 } };

/**
 * Opens a path, signed in, in a new browser profile that lasts for one test. The test fails on a console error, an
 * uncaught exception, a dialog, a breach of the content security policy or a request to another origin.
 */
export async function visit(site: { url: string; token: string }, path = '/', options: Visit = {}): Promise<Page> {
  const { token = site.token, allow, ...profile } = options;
  browser ??= launch();
  const context = await (await browser).newContext({
    baseURL: site.url,
    viewport: { width: 1280, height: 800 },
    reducedMotion: 'reduce',
    ...profile,
  });
  context.setDefaultTimeout(20_000);
  const faults: string[] = [];
  onTestFinished(async () => {
    await context.close();
    expect(faults).toEqual([]);
  });
  context.on('weberror', (fault) => faults.push(String(fault.error().stack)));
  context.on('console', (message) => {
    if (message.type() === 'error' && !allow?.test(message.text())) faults.push(message.text());
  });
  context.on('dialog', (dialog) => {
    faults.push(`A dialog opened: ${dialog.message()}`);
    return dialog.dismiss();
  });
  context.on('request', (request) => {
    if (new URL(request.url()).origin !== site.url) faults.push(`A request left the server: ${request.url()}`);
  });
  await context.addInitScript(
    `addEventListener('securitypolicyviolation', (e) => console.error('CSP', e.violatedDirective, e.blockedURI))`,
  );

  if (token !== null) {
    const answer = await context.request.post('/ui/api/session', { data: { token }, headers: { 'X-Lookout': '1' } });
    expect(answer.ok(), await answer.text()).toBe(true);
  }
  const page = await context.newPage();
  await page.goto(path);
  return page;
}

/** Runs every default rule of axe, in each of the themes. */
export async function expectAccessible(page: Page, themes = ['light', 'dark']): Promise<void> {
  if (!(await page.evaluate(`'axe' in window`))) await page.evaluate(axe.source);
  for (const colorScheme of themes) {
    await page.emulateMedia({ colorScheme });
    await page.locator(`html[data-theme=${colorScheme}]`).waitFor();
    const { violations } = await page.evaluate(`axe.run({ resultTypes: ['violations'], preload: false })`);
    const found = violations.flatMap(({ id, nodes }) =>
      nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`),
    );
    expect(found, `in the ${colorScheme} theme`).toEqual([]);
  }
}

export async function expectNoSidewaysScroll(page: Page): Promise<void> {
  const overflow = await page.evaluate('document.documentElement.scrollWidth - document.documentElement.clientWidth');
  expect(overflow).toBeLessThanOrEqual(0);
}
