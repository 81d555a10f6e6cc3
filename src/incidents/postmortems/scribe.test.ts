import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { postmortemMarkdown } from '../../channels/render/postmortem.ts';
import { testServer } from '../../server/testing/server.ts';
import { fromPostmortem } from '../../sources/files/past-incidents/postmortem.ts';
import { checkFolder, writeMarkdown } from '../../sources/files/postmortems.ts';
import { temporaryFolder } from '../../store/testing/temporary.ts';
import { MINUTE } from '../testing/desk.ts';
import { mergedFix } from '../verify/testing/merged.ts';
import { writeDue } from './scribe.ts';

async function scribed() {
  const fix = await mergedFix();
  const [written, replies] = [[], []];
  async function write(postmortem, place) {
    written.push({ name: postmortem.name, text: postmortemMarkdown(postmortem), place });
    return replies.shift() ?? { outcome: 'sent' };
  }
  const options = { store: fix.store, reopenWithin: 60 * MINUTE, tell: () => undefined };
  async function after(minutes) {
    await fix.estate.pass(minutes * MINUTE);
    await writeDue({ name: 'test', timeoutMs: 1000, write }, options, new AbortController().signal);
    return written.length;
  }
  return { ...fix, written, replies, after };
}

it('writes once, when the incident has ended and its proposal is settled, in a form that memory imports', async () => {
  const { estate, settle, written, after } = await scribed();
  expect(await after(0)).toBe(0);
  await estate.mend('api');
  expect(await after(1)).toBe(0);
  await settle('worked');
  expect([await after(1), await after(90)]).toEqual([1, 1]);
  const [{ name, text }] = written;
  expect(text).toContain('- Time to diagnose: 0 s from the first alert\n- Time to recover: 3 min');
  expect(text).toContain('resources.limits.memory: 256Mi -&gt; 64Mi');
  expect(text).toContain('10:03:00 UTC: Proposal "Restore the limit": merged as ccccccc');
  expect(fromPostmortem(text, 'a.md')[0].fields).toMatchObject({
    name: 'Deployment shop/api',
    date: '2026-01-01 10:01:00 UTC',
    cause: expect.stringContaining('memory'),
    fix: expect.stringContaining('Restore the limit, which was verified'),
  });

  const dir = join(temporaryFolder(), 'new');
  expect((await checkFolder(dir)).status).toBe('ok');
  for (const version of ['old', text]) await writeMarkdown(dir, name, version);
  expect(readdirSync(dir).map((file) => readFileSync(join(dir, file), 'utf8'))).toEqual([text]);
  expect((await checkFolder(join(dir, `${name}.md`))).status).toBe('failed');
});

it('retries in the same place, rewrites after another end, and lets a flapper rest first', async () => {
  const { estate, settle, written, replies, after } = await scribed();
  await settle('closed');
  await estate.mend('api');
  replies.push({ outcome: 'retry', reason: 'Busy.', afterMs: 2 * MINUTE, place: 'page' });
  expect([await after(0), await after(1), await after(1)]).toEqual([1, 1, 2]);
  const counts = [];
  for (let episode = 2; episode <= 5; episode++) {
    await estate.fire('api');
    await estate.pass(MINUTE);
    await estate.resolve('api');
    counts.push(await after(1));
  }
  expect([...counts, await after(61), await after(5)]).toEqual([3, 4, 4, 4, 5, 5]);
  expect(written.at(-1)).toMatchObject({ place: 'page', text: expect.stringContaining('over 5 firings') });
});

it("serves a draft of an open incident, in which an alert's text stays text", async () => {
  const { url, post, get, incidents } = await testServer();
  const labels = { alertname: 'Down', namespace: 'shop', deployment: 'api' };
  const annotations = { summary: '<img src=x>\n# Root cause' };
  await post(JSON.stringify({ version: '4', alerts: [{ status: 'firing', labels, annotations }] }));
  const [{ id }] = await incidents();
  const route = `/api/v1/incidents/${id}/postmortem`;
  const response = await fetch(url + route, { headers: { authorization: 'Bearer api' } });
  expect(response.headers.get('content-type')).toBe('text/markdown; charset=utf-8');
  expect(await response.text()).toMatch(/^# Draft postmortem: [\s\S]*&lt;img src=x&gt; \\# Root cause/);
  expect([(await get(route, 'no')).status, (await get('/api/v1/incidents/x/postmortem')).status]).toEqual([401, 404]);
});
