// lane: side
import { expect, it, vi } from 'vitest';
import { fingerprintOf } from '../../src/domain/alerts.ts';
import { present } from '../../src/domain/reads.ts';
import { builtInEngine } from '../../src/engines/built-in.ts';
import { answering, calling, scriptedModel } from '../../src/engines/testing/scripted.ts';
import { auditCluster } from '../../src/fleet/audit/audit.ts';
import { recordingAudits } from '../../src/fleet/audit/record.ts';
import { createTaskDesk } from '../../src/fleet/board/desk.ts';
import { bench, planner } from '../../src/fleet/board/testing/bench.ts';
import { investigate } from '../../src/incidents/investigate.ts';
import { patchOf, signal, testWorld } from '../../src/incidents/proposals/testing/world.ts';
import { draftOf } from '../../src/knowledge/memory/curate-entries.ts';
import { openFiles } from '../../src/sources/files/open.ts';
import { expectAccessible, expectNoSidewaysScroll, phone, startSite, visit } from './testing/browser.ts';

const markup = '<b id="injected">bold</b>';
const until = (check) => vi.waitFor(check, { timeout: 20_000, interval: 50 });
const button = (within, name) => within.getByRole('button', { name, exact: true });
const heading = (page, name) => page.getByRole('heading', { name, exact: true });
const rows = (page, list) => page.locator(`ol[aria-label="${list}"] > li`);
const holds = (locator, ...texts) =>
  until(async () => {
    const shown = await locator.innerText();
    for (const text of texts) expect(shown).toContain(text);
  });

async function recorded(scenario, name = 'prod') {
  return (await openFiles([`scenarios/${scenario}/recording.json.gz`], { name })).cluster;
}

async function expectSound(page) {
  await expectAccessible(page);
  expect(await page.locator('#injected').count()).toBe(0);
  const size = page.viewportSize();
  await page.setViewportSize(phone.viewport);
  await expectNoSidewaysScroll(page);
  await page.setViewportSize(size);
}

async function fire(site, labels, times) {
  const alerts = [{ status: 'firing', labels, annotations: {}, fingerprint: fingerprintOf(labels), ...times }];
  const headers = { authorization: `Bearer ${site.webhookToken}`, 'content-type': 'application/json' };
  const request = { method: 'POST', headers, body: JSON.stringify({ alerts }) };
  expect((await fetch(`${site.url}/webhook/alertmanager`, request)).ok).toBe(true);
}

const minutesAgo = (minutes) => new Date(Date.now() - minutes * 60_000).toISOString();

it('shows sweeps as they happen, and a noisy rule with its fix', async () => {
  const clusters = [await recorded('two-unrelated-faults'), await recorded('memory-leak-in-metrics', 'edge')];
  const site = await startSite({ clusters, investigate });
  const sweep = (cluster, sweep_namespace, ago) =>
    fire(site, { alertname: 'ScheduledHealthSweep', cluster, sweep_namespace }, { startsAt: minutesAgo(ago) });
  const page = await visit(site, '/sweeps');
  await holds(page.locator('main'), 'No sweeps yet', 'schedule');

  await sweep('edge', 'parcels', 40);
  await heading(page, 'Forecasts (1)').waitFor();
  await sweep('prod', 'travel', 30);
  await heading(page, 'New (2)').waitFor();
  await sweep('prod', 'travel', 15);
  await heading(page, 'Still open (2)').waitFor();
  await expectSound(page);
  await rows(page, 'Past sweeps').last().getByRole('link').click();
  await page.reload();
  await heading(page, 'Forecasts (1)').waitFor();

  const labels = { alertname: `QueueDeep${markup}`, cluster: 'prod', severity: 'warning' };
  const reported = (text) =>
    until(async () => {
      const [{ report }] = (await site.store.incidents.list({ limit: 1 })).items;
      expect(JSON.stringify(report)).toContain(text);
    });
  for (const ago of [28, 25, 22, 19, 16, 13, 10, 7]) {
    const startsAt = minutesAgo(ago);
    await fire(site, labels, { startsAt });
    await reported('QueueDeep');
    await fire(site, labels, { status: 'resolved', startsAt, endsAt: minutesAgo(ago - 1) });
  }
  await fire(site, labels, { startsAt: minutesAgo(1) });
  await reported('rule-flapping');
  await page.goto('/rules');
  await holds(rows(page, 'Noisy rules'), labels.alertname, 'Fired 9 times', 'Fix:');
  await expectSound(page);
});

function seedMemory(store) {
  const object = { cluster: 'prod', group: 'apps', kind: 'Deployment', namespace: 'shop', name: 'api' };
  const entry = (title, ago, rest) =>
    draftOf(
      { origin: 'note', standing: 'confirmed', object, title, text: title, by: 'ops', ...rest },
      Date.now() - ago,
    );
  const learnt = {
    ...entry('api runs out of memory', 60_000, { origin: 'incident', standing: 'unreviewed', by: null }),
    text: 'Container api is killed at its limit of 64Mi, which rollout 7 lowered.',
    count: 3,
    alerts: ['KubePodCrashLooping'],
    evidence: `OOMKilled, exit code 137 ${markup}`,
    recovery: 'Recovered 40 s after the memory limit went 64Mi -> 256Mi',
    fixes: [
      { summary: 'limits.memory: 64Mi -> 256Mi', worked: 2, failed: 0 },
      { summary: 'replicas: 2 -> 4', worked: 0, failed: 1 },
    ],
  };
  const proposed = entry('The cache is cold after a deploy', 120_000, { standing: 'proposed', by: 'model, in run 1' });
  const old = Array.from({ length: 20 }, (_, at) => entry(`Old note ${at}`, (at + 1) * 86_400_000));
  return store.transact(async ({ memory }) => {
    for (const each of [learnt, proposed, ...old]) await memory.put(each);
  });
}

it('pages, searches and curates memory, and recovers from a failed read', async () => {
  const site = await startSite({ seed: seedMemory });
  const page = await visit(site, '/memory', { allow: /status of (400|503)/ });
  const entries = rows(page, 'Entries');
  const [learnt, proposed] = [entries.nth(0), entries.nth(1)];
  await holds(learnt, 'Seen 3 times', 'Recovered 40 s', 'Worked 2 times', 'Failed 1 time', markup);
  await button(page, 'Older').click();
  await until(async () => expect(await entries.locator('h2').allInnerTexts()).toEqual(['Old note 18', 'Old note 19']));
  await page.getByLabel('Search memory').fill('cache');
  await holds(learnt, 'Proposed by a model');
  await page.getByLabel('Search memory').fill('c a');
  await holds(learnt, 'api runs out of memory');

  await button(learnt, 'Confirm').click();
  await holds(learnt, 'Confirmed', 'By ops');
  await button(learnt, 'Correct').click();
  await page.getByLabel('The real cause').fill('TBD');
  await button(page, 'Save correction').click();
  await holds(page.getByRole('alert'), 'The correction was not kept');
  await expectSound(page);
  expect(await page.getByLabel('The real cause').inputValue()).toBe('TBD');
  await page.getByLabel('The real cause').fill('The cache has no size limit.');
  await button(page, 'Save correction').click();
  await holds(learnt, 'Corrected', 'The cache has no size limit');
  await button(proposed, 'Accept').click();
  await holds(proposed, 'Confirmed');
  await button(proposed, 'Forget').click();
  await button(proposed, 'Forget it').click();
  await page.getByRole('heading', { name: 'The cache is cold' }).waitFor({ state: 'detached' });

  await button(page, 'Add a note').click();
  await page.getByLabel('What should Lookout remember?').fill('Warms up slowly');
  await button(page, 'Save note').click();
  await holds(entries.first(), 'Warms up slowly');
  expect((await site.store.memory.list({ limit: 3 })).items).toMatchObject([
    { text: 'Warms up slowly', by: 'ops' },
    { text: 'The cache has no size limit.', standing: 'corrected' },
    { text: 'Old note 0' },
  ]);

  const reader = await visit(site, '/runs', { token: site.apiToken, allow: /status of 503/ });
  await holds(reader.locator('main'), 'No runs yet', 'model.url');
  await reader.getByRole('link', { name: 'Rules' }).click();
  await holds(reader.locator('main'), 'No rule is noisy', 'lookout rules');
  await reader.route('**/api/v1/memory?*', (route) => route.fulfill({ status: 503, json: { error: 'No database.' } }));
  await reader.getByRole('link', { name: 'Memory' }).click();
  await holds(reader.getByRole('alert'), 'No database.');
  await reader.unrouteAll();
  await button(reader, 'Retry').click();
  await holds(rows(reader, 'Entries').first(), 'Warms up slowly');
  expect(await reader.locator('main').getByRole('button').allInnerTexts()).toEqual(['Newer', 'Older']);
});

it('asks, makes only the approved call, and shows each step with its cost', async () => {
  const made = [];
  const probe = {
    spec: { name: 'probe', description: 'Probes.', parameters: { type: 'object' } },
    admit: () => ({
      admitted: true,
      needsApproval: true,
      run: async () => present([{ source: 'mcp', query: 'probe', excerpt: `Call ${made.push(1)} ${markup}` }]),
    }),
  };
  const model = scriptedModel([
    calling('probe', { path: '/\u202eezthlaeh' }),
    calling('probe', { path: '/healthz' }),
    answering({ claims: [{ text: 'The liveness probe fails.', evidence: ['e1'] }] }),
  ]);
  const budget = { steps: 8, toolCalls: 8, tokens: 99_000, concurrency: 1, tokensPerMinute: 99_000 };
  const engine = builtInEngine({
    model,
    name: 'tiny',
    budget: { ...budget, contextTokens: 32_768, outputTokens: 512 },
  });
  const outsideTools = async () => ({ tools: [probe], gaps: [] });
  const consultant = { engine, use: 'auto', deadlineMs: 60_000, outsideTools };
  const clusters = [await recorded('liveness-path-changed')];
  const site = await startSite({ clusters, investigate, model: { consultant, concurrency: 1 } });

  const page = await visit(site, '/runs', { allow: /status of 404/ });
  await page.getByLabel('Ask a question').fill(`Why is api failing? ${markup}`);
  await page.getByLabel('Namespace').fill('shop');
  await button(page, 'Ask').click();
  const waiting = page.locator('.run-approval');
  await holds(waiting, 'probe', '/\\u{202e}ezthlaeh');
  await expectSound(page);
  const reader = await visit(site, new URL(page.url()).pathname, { token: site.apiToken });
  await holds(reader.locator('.run-approval'), 'Only a user who has');
  expect(await button(reader, 'Deny').count()).toBe(0);
  await reader.close();

  await button(page, 'Deny').click();
  await holds(waiting, '/healthz');
  expect(made).toEqual([]);
  await button(page, 'Approve this call').click();
  await holds(page.locator('main'), 'Answered', 'The liveness probe fails.', 'Denied by ops', 'Approved by ops');
  expect(made).toEqual([1]);
  await page.getByText(/^Evidence e\d+: probe/).click();
  await holds(page.locator('.run-steps'), `Call 1 ${markup}`);
  await expectSound(page);

  const { usage } = (await site.store.runs.get(page.url().split('/').at(-1))).trajectory;
  expect(await page.locator('.run-totals dd').first().innerText()).toBe('3');
  await page.getByRole('link', { name: 'All runs' }).click();
  await holds(rows(page, 'Runs'), markup, `${(usage.inputTokens + usage.outputTokens).toLocaleString('en')} tokens`);
  await expectSound(page);
  await page.getByLabel('Filter by state').selectOption('waiting');
  await holds(page.locator('main'), 'No run matches');
  await page.goto('/runs/0');
  await holds(page.locator('main'), 'There is no such run');
});

it('shows a proposal as it comes, and approves only the diff that was read', async () => {
  const site = await startSite();
  const world = await testWorld({ tiers: { 1: 'ask', 2: 'ask', 3: 'report' } }, site.store);
  const patch = (digest) =>
    patchOf(digest, 'memory-limit', { title: markup, diff: `@@ -1 +1 @@\n-a: 1\n+${digest}: ${markup}\u202e\n` });
  const page = await visit(site, '/proposals');
  await holds(page.locator('main'), 'No proposals yet');
  world.patch = patch('a');
  const order = { cluster: 'prod', request: 'More memory', by: 'ada' };
  const { id } = (await world.desk.request(order, signal)).proposal;
  await holds(rows(page, 'Proposals'), 'Needs approval', markup);
  await expectSound(page);
  await rows(page, 'Proposals').getByRole('link').click();
  await page.reload();
  await holds(page.locator('main'), `+a: ${markup}\\u{202e}`, 'Tier 2');
  await expectSound(page);

  await site.store.transact(async ({ proposals }) => {
    const record = await proposals.record(id);
    await proposals.save({ ...record, proposal: { ...record.proposal, patch: patch('b'), updatedAt: minutesAgo(-1) } });
  });
  await button(page, 'I have read the new diff').click();
  await button(page, 'Approve this diff').click();
  await holds(rows(page, 'History').last(), 'Approved by ops.');
});

it('takes a request on a phone, unblocks it, and shows its audit', async () => {
  let board;
  const tasks = {};
  const site = await startSite({
    tasks,
    async seed(store) {
      board = await bench(store);
      // The page learns of a change by its time.
      Object.defineProperty(board.clock, 'now', { get: Date.now });
      const plan = () => planner({ clusters: ['eu', 'us'], kind: 'audit' });
      Object.assign(tasks, createTaskDesk({ store, planner: plan, redact: [] }));
    },
  });
  const page = await visit(site, '/tasks', { ...phone, allow: /status of 4\d\d/ });
  const main = page.locator('main');
  await page.getByLabel('New request').fill(`Audit ${markup}`);
  await button(page, 'Add').click();
  await holds(main, '0 of 2 clusters');
  const [eu, us] = await board.claim();
  await board.finish(eu, { summary: 'Audited.' });
  await board.settle(us, { outcome: 'blocked', needs: { text: `No token ${markup}` } });
  await holds(main, 'What it needs');
  await expectSound(page);
  await page.getByRole('link', { name: 'Tasks', exact: true }).click();
  await holds(page.getByRole('region', { name: 'Needs a person' }), 'No token');
  await expectSound(page);
  await page.getByRole('list', { name: 'Blocked' }).getByRole('link').click();
  await page.getByLabel('Your reply').fill('Renewed');
  await button(page, 'Reply').click();
  await holds(main, 'ops replied');

  await board.finish((await board.claim())[0], { summary: 'Audited.' });
  const [parent] = await board.claim();
  const cluster = await recorded('liveness-path-changed', 'eu');
  const { report } = await auditCluster({ cluster, settings: {}, redact: [], signal });
  const [{ title, fingerprint, remedy }] = report.findings;
  remedy.edit = { fields: [{ path: 'spec.replicas', from: 1, to: 2 }], basis: 'One is too few.' };
  const found = async () => ({ outcome: 'done', result: { summary: report.summary, report } });
  const perform = recordingAudits(found, { store: site.store, channels: [], scheduled: false });
  await board.settle(parent, await perform({ task: parent.task, step: 0 }, signal));
  await holds(main, `New (${report.findings.length})`);

  await page.goto('/audits');
  await page.getByRole('list', { name: 'Audits' }).getByRole('link').click();
  await page.locator('summary', { hasText: title }).first().click();
  const sent = page.waitForRequest('**/api/v1/proposals');
  await button(page, 'Propose this fix').click();
  expect((await sent).postDataJSON()).toEqual({ audit: parent.task.id, fingerprint });
  await holds(page.getByRole('alert'), 'repositor');
  await expectSound(page);

  // No run waits for this call, as when a colleague has just decided.
  const { id } = await board.add(['eu']);
  const approval = { run: 'gone', call: 'c1', tool: 'delete', arguments: '{}', expiresAt: minutesAgo(-60) };
  await board.settle((await board.claim())[0], { outcome: 'blocked', needs: { text: 'Approve it.', approval } });
  await page.goto(`/tasks/${id}`);
  await button(page, 'Deny').click();
  await holds(page.getByRole('alert'), 'not waiting for approval');
  await button(page, 'Cancel this task').click();
  await holds(main, 'Cancelled by ops');
  await holds(page.getByRole('alert'), 'not waiting for approval');
});
