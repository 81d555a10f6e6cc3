// lane: side
import { beforeAll, describe, expect, it } from 'vitest';
import { firing } from '../../src/incidents/testing/pipeline.ts';
import { expectAccessible, expectNoSidewaysScroll, phone, startSite, visit } from './testing/browser.ts';

const hostile = `<img src=x onerror=alert(1)><script>alert(2)</script>${'W'.repeat(300)}`;
const faults = [
  ['Deployment shop/checkout', 'critical', 'oom-killed', 'Container api is killed at its memory limit of 256Mi'],
  ['StatefulSet data/postgres', 'warning', 'volume-filling', 'Volume data-postgres-0 will be full in about 9 hours'],
  ['Deployment shop/cart', 'critical', 'probe-failing', 'The liveness probe asks for /healthz, which answers 404'],
  ['Node worker-3', 'warning'],
  ['CronJob billing/invoices', 'info', 'job-failed', 'The last 3 runs ended with exit code 1'],
  ['Service shop/search', 'critical', 'selector-mismatch', 'The selector app=serach matches no pod'],
  [hostile, 'warning', hostile, hostile],
];

async function add(incidents, key, at, [subject, severity, cause, title], resolvedAt = null) {
  const id = await incidents.open({ key, cluster: 'prod', subject }, at, severity);
  const alert = firing({ severity }, { startsAt: new Date(at).toISOString() });
  const findings = [{ severity, cause, title, object: { kind: 'Deployment', name: key } }];
  const report = { revision: 1, status: 'concluded', summary: title, alerts: [alert], findings };
  await incidents.putAlert(id, { alert, kind: key, receivedAt: at, heardAt: Date.now(), episodes: [] });
  if (title) await incidents.putReport(id, report, at);
  await incidents.save({ ...(await incidents.head(id)), revision: title ? 1 : 0, resolvedAt }, at);
}

/** 10,000 incidents, of which the newest have reports. */
function seed(store) {
  const ago = (minutes) => Date.now() - minutes * 60_000;
  return store.transact(async ({ incidents }) => {
    for (let n = 9993; n > 0; n--) {
      const subject = n === 9993 ? 'Deployment attic/abacus' : `Deployment fleet/worker-${n}`;
      await incidents.open({ key: `old-${n}`, cluster: 'prod', subject }, ago(400 + n), 'info');
    }
    for (const [n, fault] of [...faults.entries()].reverse()) {
      await add(incidents, `new-${n}`, ago(4 + n * 47), fault, n > 3 ? ago(n * 42) : null);
    }
  });
}

const unauthorized = /status of 401/;
const rows = (page) => page.getByRole('list', { name: 'Incidents' }).getByRole('link');
const focused = (page) => page.locator(':focus').innerText();
const shows = (page, text) => page.getByText(text, { exact: true }).waitFor();

async function signIn(page, token) {
  await page.getByLabel('Token').fill(token);
  await page.keyboard.press('Enter');
}

async function fire({ url, webhookToken }, deployment) {
  const body = JSON.stringify({ version: '4', alerts: [firing({ deployment, severity: 'critical' })] });
  const headers = { authorization: `Bearer ${webhookToken}`, 'content-type': 'application/json' };
  expect((await fetch(`${url}/webhook/alertmanager`, { method: 'POST', headers, body })).ok).toBe(true);
}

describe('with 10,000 incidents', () => {
  let site;
  beforeAll(async () => {
    site = await startSite({ seed });
  });

  it('shows nothing before sign-in, and keeps the address through a wrong token and a lost session', async () => {
    const page = await visit(site, '/?q=checkout', { token: null, allow: unauthorized });
    await signIn(page, 'wrong');
    expect(await page.getByRole('alert').innerText()).toContain('That is not a valid token');
    expect(await page.title()).toBe('Sign in · Lookout');
    expect(await page.content()).not.toContain('shop/');
    expect((await page.request.get('/ui/api/incidents')).status()).toBe(401);
    await expectAccessible(page);

    await signIn(page, site.token);
    await shows(page, '1 match');
    expect(await page.title()).toBe('Incidents · Lookout');
    expect(await page.evaluate('document.cookie + JSON.stringify([localStorage, sessionStorage])')).toBe('[{},{}]');

    await page.context().clearCookies();
    await page.getByLabel('Filter by state').selectOption('open');
    await page.getByText('Your session has ended').waitFor();
    expect(await page.content()).not.toContain('shop/');
    await signIn(page, site.token);
    await shows(page, '1 match');
    expect(page.url()).toBe(`${site.url}/?q=checkout&state=open`);

    await page.getByRole('button', { name: 'Sign out' }).click();
    await page.getByLabel('Token').waitFor();
    expect((await page.request.get('/ui/api/incidents')).status()).toBe(401);
  });

  it('pages, searches and filters, with a bounded page and the state in the address', async () => {
    const page = await visit(site, `/#token=${site.token}`, { token: null });
    await shows(page, '10,000 in all');
    expect(page.url()).toBe(`${site.url}/`);
    expect(await rows(page).count()).toBe(50);
    expect(await page.locator('*').count()).toBeLessThan(1000);

    await page.getByRole('button', { name: 'Older' }).click();
    await rows(page).first().getByText('Deployment fleet/worker-44').waitFor();
    expect(await rows(page).count()).toBe(50);

    await page.getByRole('searchbox').fill('abacus');
    await shows(page, '1 match');
    expect(await rows(page).innerText()).toContain('Deployment attic/abacus');
    expect(page.url()).toBe(`${site.url}/?q=abacus`);

    await page.getByLabel('Filter by severity').selectOption('critical');
    await page.reload();
    await shows(page, 'No incident matches');
    expect(await page.getByRole('searchbox').inputValue()).toBe('abacus');
    await page.getByRole('link', { name: 'Clear search and filters' }).click();
    await shows(page, '10,000 in all');
    expect(await page.getByRole('searchbox').inputValue()).toBe('');
  });

  it('keeps hostile text as text, fits a phone, and passes axe in both themes', async () => {
    const page = await visit(site, '/?state=resolved', phone);
    await shows(page, '3 matches');
    expect(await rows(page).last().textContent()).toContain(hostile);
    expect(await page.locator('main img, main script').count()).toBe(0);
    await expectNoSidewaysScroll(page);
    await expectAccessible(page, ['light']);

    await page.setViewportSize({ width: 1280, height: 800 });
    await expectNoSidewaysScroll(page);
    await page.getByLabel('Filter by state').selectOption('');
    await page.getByRole('searchbox').fill('shop');
    await rows(page).getByText('oom-killed').waitFor();
    await expectAccessible(page);

    await page.getByRole('button', { name: 'Switch to the light theme' }).click();
    await page.reload();
    await page.getByRole('button', { name: 'Switch to the dark theme' }).waitFor();
    expect(await page.evaluate('getComputedStyle(document.documentElement).colorScheme')).toBe('light');
  });

  it('works by keyboard, and keeps focus and place while an incident arrives', async () => {
    const page = await visit(site);
    const press = async (...keys) => {
      for (const key of keys) await page.keyboard.press(key);
    };
    await shows(page, '10,000 in all');
    await press('Tab');
    expect(await focused(page)).toBe('Skip to content');
    await press('Enter', 'j', 'j', 'ArrowDown', 'k');
    expect(await focused(page)).toContain('data/postgres');
    await press('/', 'j');
    expect(await page.getByRole('searchbox').inputValue()).toBe('j');
    await page.goto('/');

    await rows(page).nth(30).focus();
    const place = await page.locator(':focus').boundingBox();
    await fire(site, 'payments');
    await shows(page, '10,001 in all');
    await rows(page).first().getByText('Looked at prod.').waitFor();
    expect(await focused(page)).toContain('fleet/worker-24');
    expect(Math.abs((await page.locator(':focus').boundingBox()).y - place.y)).toBeLessThan(2);

    await press('Enter');
    await page.waitForURL(/\/incidents\/\w+/);
    await page.goBack();
    await page.locator('a:focus', { hasText: 'fleet/worker-24' }).waitFor();
  });
});

it('says what to do with no incidents, marks stale data while the server is down, and recovers', async () => {
  const site = await startSite();
  const page = await visit(site, '/', { ...phone, allow: /net::ERR_|status of 503/ });
  await shows(page, 'No incidents yet');
  await shows(page, `${site.url}/webhook/alertmanager`);
  await expectNoSidewaysScroll(page);
  await fire(site, 'payments');
  await shows(page, '1 in all');

  await site.stop();
  await page.getByText('What you see may be out of date').waitFor();
  await shows(page, 'Reconnecting…');
  expect(await rows(page).count()).toBe(1);
  await expectAccessible(page, ['dark']);

  await page.getByLabel('Filter by state').selectOption('open');
  await rows(page).waitFor({ state: 'detached' });
  await page.getByText('Cannot reach the Lookout server').waitFor();
  await Promise.all([page.waitForRequest(/state=open/), page.getByRole('button', { name: 'Retry' }).click()]);

  await site.restart();
  await shows(page, 'Live');
  await shows(page, '1 match');
  expect(await page.getByRole('alert').count()).toBe(0);
});
