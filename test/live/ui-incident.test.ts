// lane: side
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { firing } from '../../src/incidents/testing/pipeline.ts';
import { expectAccessible, expectNoSidewaysScroll, phone, startSite, visit } from './testing/browser.ts';
import { cliPath } from './testing/lookout.ts';

const part = (page, name) => page.locator(`section:has(> :text-is("${name}"))`).first();
const button = (within, name) => within.getByRole('button', { name, exact: true }).first();
const clipboard = (page) => page.evaluate('navigator.clipboard.readText()');
const squeezed = (texts) => texts.map((text) => text.replace(/\s+/g, ' ').trim());

async function read({ url, token }, path) {
  return (await fetch(url + path, { headers: { authorization: `Bearer ${token}` } })).json();
}

describe('lookout demo --serve', () => {
  let child;
  let demo;
  let incidents;
  const pathIn = (cluster) => `/incidents/${incidents.find((one) => one.cluster === cluster).id}`;

  beforeAll(async () => {
    child = spawn(process.execPath, [cliPath(), 'demo', '--serve'], { stdio: ['ignore', 'pipe', 'inherit'] });
    const { value } = await createInterface({ input: child.stdout })[Symbol.asyncIterator]().next();
    const [url, token] = value.split('/#token=');
    demo = { url, token };
    incidents = (await read(demo, '/api/v1/incidents')).items;
  });
  afterAll(async () => {
    if (child.kill()) await once(child, 'close');
  });

  it('says what, why, what changed and what to do on the first screen, a key away from the evidence', async () => {
    const page = await visit(demo, pathIn('lab'), { permissions: ['clipboard-read', 'clipboard-write'] });
    await page.getByRole('heading', { name: 'shop/api is restarting: its liveness probe gets 404' }).waitFor();
    for (const name of ['Why', 'What changed', 'What to do', 'From symptom to cause']) {
      const { y, height } = await part(page, name).boundingBox();
      expect(y + height, name).toBeLessThan(800);
    }
    expect(await page.locator('del, ins').allTextContents()).toEqual(['was /healthz', 'now /health']);
    await button(part(page, 'What to do'), 'Copy').click();
    await expect.poll(() => clipboard(page)).toBe('kubectl -n shop rollout undo deploy/api --to-revision=1');

    const citation = button(part(page, 'What changed'), 'Evidence e6');
    await citation.press('Enter');
    const exhibit = page.locator('li[aria-current]:focus');
    expect(await exhibit.innerText()).toContain('kubectl -n shop rollout history deploy/api --revision=2');
    const { y, height } = await exhibit.boundingBox();
    expect(y + height).toBeLessThan(800);
    await expectAccessible(page);
    await page.keyboard.press('Escape');
    await citation.and(page.locator(':focus')).waitFor();

    await button(page, 'Right').click();
    await page.getByText('Remembered as right.').waitFor();
    await page.reload();
    await page.getByRole('button', { name: 'Right', pressed: true }).waitFor();
    const { items } = await read(demo, '/api/v1/memory');
    expect(items).toContainEqual(expect.objectContaining({ cause: 'liveness-probe-failing', standing: 'confirmed' }));
  });

  it('draws the chain from symptom to cause on a phone', async () => {
    const page = await visit(demo, pathIn('lab-clinic'), phone);
    await part(page, 'From symptom to cause').waitFor();
    expect(squeezed(await part(page, 'From symptom to cause').getByRole('listitem').allInnerTexts())).toEqual([
      'Deployment Symptom clinic/portal calls visits:80 e2',
      'Service clinic/visits has no ready endpoints e3',
      'Deployment clinic/visits calls store.clinic-data.svc.cluster.local:80 e4e5',
      'Service clinic-data/store has no ready endpoints e6',
      'Deployment Cause clinic-data/store cannot start e1',
    ]);
    await expectNoSidewaysScroll(page);
  });

  it('plots the metric with its threshold, says it in words, and redraws for the other theme', async () => {
    const page = await visit(demo, pathIn('lab-parcels'));
    const drawing = () => page.locator('figure canvas').evaluate((canvas) => canvas.toDataURL());
    expect(await page.locator('figcaption').innerText()).toMatch(/from 2Mi to 78\.2Mi.*Threshold \d+Mi/s);
    const light = await drawing();
    await expectAccessible(page, ['dark']);
    const dark = await drawing();
    expect(dark).not.toBe(light);

    // No recording has both a change and a metric.
    const view = await (await page.request.get(`/ui/api${pathIn('lab-parcels')}`)).json();
    const at = new Date(Date.parse(view.incident.alerts[0].startsAt) - 90_000).toISOString();
    view.timeline.unshift({ at, type: 'change', text: 'Rollout 2', blamed: true });
    await page.route(`/ui/api${pathIn('lab-parcels')}`, (route) => route.fulfill({ json: view }));
    await page.reload();
    await page.getByText(/^Change at \d\d:/).waitFor();
    expect(await drawing()).not.toBe(dark);
  });

  it('shows a resolved incident, a sweep and an unknown id', async () => {
    const page = await visit(demo, pathIn('lab-catalog'), { allow: /status of 404/ });
    await page.getByText(/^Resolved .*, after/).waitFor();
    await page.goto(pathIn('lab-travel'));
    await part(page, 'Findings (2)').locator('summary').first().click();
    await part(page, 'What to do').waitFor();
    expect(await page.getByText(/^Resolved .*, after/).count()).toBe(0);
    await page.goto('/incidents/none');
    await page.getByText('No such incident').waitFor();
    await expectAccessible(page, ['light']);
  });
});

describe('a report at its worst', () => {
  const markup = '<img src=x onerror=alert(1)><script>alert(2)</script>[a](javascript:alert(3))';
  const hostile = `${markup}\u202e\x1b[31m${'W'.repeat(250)}`;
  const at = '2026-01-01T00:00:00Z';
  const object = (n) => ({ cluster: 'prod', namespace: 'shop', group: '', kind: 'Pod', name: `${hostile}${n}` });
  const finding = (n) => ({
    ...{ fingerprint: `f${n}`, severity: 'critical', cause: 'app-error', confidence: 'low', origin: 'model' },
    ...{ object: object(n), title: hostile, explanation: hostile, evidence: ['e199', 'absent'] },
    affected: Array.from({ length: n ? 0 : 40 }, (_, other) => ({ ...object(other + 9), symptom: hostile })),
    path: [0, 1].map((step) => ({ object: object(step), link: hostile, evidence: [] })),
    change: n
      ? null
      : {
          ...{ at, object: object(0), via: 'edit', revision: null, author: hostile, summary: hostile, evidence: [] },
          fields: [{ path: hostile, from: 'db', to: 'db\u200b' }],
        },
    remedy: { summary: hostile, commands: [`kubectl get pod\n${hostile}`] },
  });
  const report = {
    ...{ at, final: true, status: 'degraded', summary: hostile, runbooks: [], recalled: [], ruledOut: [hostile] },
    findings: Array.from({ length: 200 }, (_, n) => finding(n)),
    evidence: Array.from({ length: 200 }, (_, n) => ({
      ...{ id: `e${n}`, source: 'kubernetes', query: hostile, at },
      excerpt: n === 199 ? hostile.padEnd(32 * 1024, 'x') : `line ${n}`,
    })),
    gaps: [{ source: 'prometheus', reason: 'It answered 503.' }],
    model: {
      ...{ run: '7', name: 'small', state: 'answered', dropped: 1 },
      claims: [true, false].map((verified) => ({ text: `Checked: ${verified}`, evidence: ['e1'], verified })),
    },
    cost: { ms: 5, apiCalls: 1, modelCalls: 2, inputTokens: 1200, outputTokens: 30 },
  };

  it('arrives live, stays text, keeps the layout and sets the model apart', async () => {
    let release;
    const held = new Promise((resolve) => {
      release = resolve;
    });
    const site = await startSite({
      investigate: ({ alerts }) => held.then(() => ({ report: { ...report, alerts } })),
    });
    const alert = firing({ severity: 'critical', note: hostile }, { annotations: { description: hostile } });
    await fetch(`${site.url}/webhook/alertmanager`, {
      method: 'POST',
      headers: { authorization: `Bearer ${site.webhookToken}`, 'content-type': 'application/json' },
      body: JSON.stringify({ version: '4', alerts: [alert] }),
    });
    const listed = async () => (await read(site, '/api/v1/incidents')).items;
    await expect.poll(listed, { timeout: 20_000 }).toHaveLength(1);
    const page = await visit(site, `/incidents/${(await listed())[0].id}`, { ...phone, token: site.apiToken });
    await page.getByText('No report yet').waitFor();
    release();

    await page.getByText('this report may be incomplete').waitFor();
    expect(await page.locator('h2').innerText()).toBe(markup + 'W'.repeat(250));
    expect(await page.locator('ins').textContent()).toBe('now "db\\u200b"');
    expect(await part(page, 'What to do').locator('code').textContent()).not.toContain('\n');
    expect(await part(page, 'Not seen').innerText()).toContain('prometheus: It answered 503.');
    expect(await part(page, 'Unverified').getByRole('listitem').allInnerTexts()).toEqual(['Checked: false e1']);
    expect(await part(page, 'What a model says').innerText()).toContain('2 model calls · 1,200 tokens in');
    expect(await page.getByRole('link', { name: 'See its steps' }).getAttribute('href')).toBe('/runs/7');
    expect(await button(page, 'Right').count()).toBe(0);

    await button(page, 'Evidence e199').click();
    expect((await page.locator('li[aria-current]:focus pre').boundingBox()).height).toBeLessThan(400);
    await expectAccessible(page, ['light']);
    await page.getByRole('button', { name: /^Back to the citation/ }).click();
    await button(page, 'Show 184 more').click();
    await part(page, 'Further findings (199)').locator('summary').nth(198).click();
    expect(await page.locator('main :is(img, script, a[href^=javascript])').count()).toBe(0);
    await expectNoSidewaysScroll(page);
    await page.setViewportSize({ width: 1280, height: 800 });
    await expectNoSidewaysScroll(page);
  });

  it('points from a merged incident to the other, whose report may be healthy', async () => {
    const ids = [];
    const site = await startSite({
      seed: (store) =>
        store.transact(async ({ incidents }) => {
          for (const key of ['kept', 'merged'])
            ids.push(await incidents.open({ key, cluster: 'prod', subject: key }, Date.now()));
          const healthy = { status: 'healthy', summary: 'Nothing is wrong.', findings: [], model: undefined };
          await incidents.putReport(ids[0], { ...report, ...healthy, revision: 1, alerts: [], gaps: [] }, Date.now());
          await incidents.save({ ...(await incidents.head(ids[0])), revision: 1 }, Date.now());
          await incidents.merge(ids[1], ids[0], Date.now());
        }),
    });
    const page = await visit(site, `/incidents/${ids[1]}`);
    await page.getByRole('link', { name: 'another incident' }).click();
    await page.getByRole('heading', { name: 'kept' }).waitFor();
    expect(squeezed([await page.locator('article').innerText()])).toEqual(['healthy Nothing is wrong.']);
  });
});
