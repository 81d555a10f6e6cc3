import { join } from 'node:path';
import { expect, it } from 'vitest';
import { createRedactor } from '../../evidence/redact/redactor.ts';
import { noteTool } from '../../incidents/tools/note.ts';
import { parsePastIncidents } from '../../sources/files/past-incidents/read.ts';
import { openBeside } from '../../store/beside.ts';
import { storeOver } from '../../store/store.ts';
import { temporaryFolder, temporaryStore } from '../../store/testing/temporary.ts';
import { createMemoryDesk } from './curate.ts';
import { whyNoCause } from './import-causes.ts';

const secret = `ghp_${'aB3d'.repeat(9)}`;
const object = { cluster: 'prod', namespace: 'shop', group: 'apps', kind: 'Deployment', name: 'api' };
const finding = { fingerprint: 'f', cause: 'oom-killed', object, title: 'OOM', explanation: 'Too low.', evidence: [] };
const report = { status: 'concluded', at: '2026-03-14T00:00:00.000Z', findings: [finding], evidence: [], alerts: [] };

async function opened() {
  const { store, path } = await temporaryStore();
  const changes = [];
  const desk = createMemoryDesk({ store, redact: [], observe: (change) => changes.push(change) });
  const take = (text, file) => desk.import(parsePastIncidents(text, file), 'ops');
  return { store, path, desk, changes, take, all: async () => (await desk.list({ limit: 100 })).items };
}

it('judges an open incident, and lets a correction outrank a judgement', async () => {
  const { desk, changes } = await opened();
  expect(await desk.judge({ ...report, status: 'degraded' }, true, 'ops')).toMatchObject({ declined: 'conflict' });
  const wrong = await desk.judge({ id: 'i', report }, false, 'ops');
  expect(wrong).toMatchObject({ standing: 'wrong', count: 0, incident: 'i', expiresAt: null });
  expect(await desk.correct(wrong.id, 'unknown', 'ops')).toMatchObject({ declined: 'invalid' });
  await desk.correct(wrong.id, 'The cache is unbounded.', 'ops');
  expect(await desk.judge(report, true, 'dev')).toMatchObject({ standing: 'corrected', cause: null, by: 'ops' });
  expect(changes.map(({ action }) => action)).toEqual(['wrong', 'correct']);
});

it('judges the finding that leads the report, even if a proven one follows', async () => {
  const { desk } = await opened();
  const rule = { ...finding, fingerprint: 'rule', object: { ...object, kind: 'AlertRule' } };
  const findings = [rule, { ...finding, evidence: ['e1'] }];
  const shown = { ...report, findings, evidence: [{ id: 'e1', excerpt: 'OOMKilled' }] };
  expect(await desk.judge(shown, false, 'ops')).toMatchObject({ fingerprint: 'rule', evidence: null });
});

it("holds a model's notes for a person, redacted and capped", async () => {
  const { desk, all } = await opened();
  const tool = noteTool(desk, { cluster: { name: 'prod' }, redactor: createRedactor() }, 'r');
  const states = [];
  for (const n of [1, 1, 2, 3, 4]) states.push((await tool.admit({ text: `Fact ${n}: ${secret}` }).run()).state);
  expect(states).toEqual(['present', 'present', 'present', 'present', 'unknown']);
  const notes = await all();
  expect(notes.map(({ standing }) => standing)).toEqual(['proposed', 'proposed', 'proposed']);
  expect(JSON.stringify(notes)).not.toContain(secret);
  expect(await desk.confirm(notes[0].id, 'ops')).toMatchObject({ standing: 'confirmed', expiresAt: null });
});

it('imports each incident once, redacted and fitted, and says what it skipped', async () => {
  const { take, all } = await opened();
  const cause = `The token ${secret} expired. ${'é'.repeat(3000)}`;
  const csv = `Export\nDate,Root cause,Fix\n02/03/2026,${cause},"Renewed\nit"\n14/03/2026,${cause},\n,n/a,\n`;
  expect(await take(csv, 'a.csv')).toMatchObject({ imported: 1, known: 1, skipped: [{ line: 6 }] });
  expect(await take(csv, 'a.csv')).toMatchObject({ imported: 0, updated: 0, known: 2 });
  const [entry] = await all();
  expect(entry).toMatchObject({ count: 2, firstSeen: '2026-03-02T00:00:00.000Z', recovery: 'Fixed by: Renewed it' });
  expect(Buffer.byteLength(JSON.stringify(entry))).toBeLessThanOrEqual(2048);
  expect(JSON.stringify(entry)).not.toContain(secret);
  expect(() => take('title,cause\na,"open\nb,c\n', 'b.csv')).toThrow(/Nothing was imported.*line 2/);
  expect(await take('{"cause":"Disk full"}\n{"cau', 'c.jsonl')).toMatchObject({ imported: 1, skipped: [{ line: 2 }] });
});

it('reads a postmortem by its headings', async () => {
  const { take, all } = await opened();
  await take('# Postmortem: 502s\n**Service:** shop/api\n## 2. Root Cause\nA small pool.\n## Fix\n- Raised it', 'p.md');
  expect(await all()).toMatchObject([
    { title: '502s', text: 'A small pool.', recovery: 'Fixed by: Raised it', object: { namespace: 'shop' } },
  ]);
});

it.each([
  'Unknown',
  'N/A',
  '???',
  'Root cause unknown, cleared by itself.',
  'Let me check the logs of the pod.',
  '<tool_call>{"name":"logs"}</tool_call>',
])('finds no cause in %s', (text) => expect(whyNoCause(text)).toBeDefined());

it.each(['OOM', 'Unknown host: the DNS record was deleted', 'A backup saturated the disk; it cleared by itself.'])(
  'finds a cause in %s',
  (text) => expect(whyNoCause(text)).toBeUndefined(),
);

it('writes beside a server that holds the lock, and creates no database unasked', async () => {
  const { path, all } = await opened();
  const store = storeOver(await openBeside(`sqlite:${path}`, false));
  await createMemoryDesk({ store, redact: [], observe() {} }).note({ text: 'Slow to start' }, 'ops');
  await store.close();
  expect(await all()).toMatchObject([{ text: 'Slow to start' }]);
  expect(await openBeside(`sqlite:${join(temporaryFolder(), 'none.db')}`, false)).toBeUndefined();
});
