import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { builtInEngine } from '../engines/built-in.ts';
import { answering, scriptedModel } from '../engines/testing/scripted.ts';
import { Gate } from '../evidence/gate.ts';
import { ask } from '../incidents/question.ts';
import { clusterWith } from '../incidents/testing/inventory.ts';
import { toolsFor } from '../incidents/tools/registry.ts';
import { fakeMcp, listed, said } from '../sources/mcp/testing/fake-server.ts';
import { checkDocs } from './docs.ts';
import { docsOf } from './wiring-docs.ts';

const question = 'how do we rotate certificates?';
const page = `---
title: Handbook
---
# Certificates

## Rotation

They are renewed every 60 days by cert-manager.

\`\`\`sh
# not a heading
cmctl renew edge
\`\`\`

# Holidays

Tell the rota a week ahead.
`;

function folder(files = { 'ops.md': page }) {
  const root = mkdtempSync(join(tmpdir(), 'lookout-docs-'));
  onTestFinished(() => rmSync(root, { recursive: true }));
  const dir = join(root, 'docs');
  mkdirSync(dir);
  for (const [name, text] of Object.entries(files)) writeFileSync(join(dir, name), text);
  const config = { docs: [{ name: 'handbook', dir }], redact: {} };
  return { root, dir, config, cluster: docsOf(config)(clusterWith('prod')) };
}

const asked = async (cluster, words = question, model = undefined) =>
  (await ask({ question: words }, new Gate({ cluster }), model)).report;

test.each([
  ['as it is', page],
  ['as UTF-16 with CRLF', Buffer.from(`\ufeff${page.replaceAll('\n', '\r\n')}`, 'utf16le')],
])('a page saved %s is quoted with file, heading and lines, and no cluster is read', async (_, text) => {
  const report = await asked({ ...folder({ 'ops.md': text }).cluster, list: undefined, get: undefined });
  expect(report).toMatchObject({
    status: 'concluded',
    gaps: [],
    evidence: [{ source: 'docs', query: 'handbook: ops.md:8-13 (Handbook > Certificates > Rotation)' }],
  });
  expect(report.summary).toContain('"They are renewed every 60 days');
});

test('an unrelated question cites nothing, and a changed file is read again', async () => {
  const { cluster, dir } = folder();
  const backups = 'how do we restore backups?';
  expect((await asked(cluster, backups)).evidence).toEqual([]);
  writeFileSync(join(dir, 'ops.md'), 'Restoring a backup\n==================\n\nAsk velero.');
  expect((await asked(cluster, backups)).summary).toBe('From handbook: ops.md:4-4 (Restoring a backup): "Ask velero."');
});

test('a secret is redacted, and a link out of the folder is a gap', async () => {
  const secret = ['ghp', 'a1B2'.repeat(9)].join('_');
  const { cluster, root, dir, config } = folder({ 'ops.md': page.replace('edge', `edge ${secret}`) });
  writeFileSync(join(root, 'private.md'), '# Rotate certificates\nOutside.');
  symlinkSync(join(root, 'private.md'), join(dir, 'link.md'));
  symlinkSync(root, join(dir, 'up'));
  const report = await asked(cluster);
  expect(JSON.stringify(report)).not.toMatch(/a1B2|Outside/);
  expect(report.gaps.map(({ reason }) => reason.split(' ')[0])).toEqual(['link.md', 'up']);
  expect(await Promise.all(checkDocs(config))).toMatchObject([{ name: 'docs handbook', status: 'warning' }]);
  rmSync(dir, { recursive: true });
  expect((await asked(cluster)).gaps).toContainEqual({ source: 'docs', reason: expect.stringContaining('not exist') });
});

test("a model's claims are checked against the passages", async () => {
  const claims = [60, 45].map((days) => ({ text: `cert-manager renews them every ${days} days.`, evidence: ['e1'] }));
  const model = scriptedModel([answering({ claims })]);
  const budget = {
    steps: 3,
    toolCalls: 3,
    tokens: 50_000,
    outputTokens: 500,
    contextTokens: 16_000,
    concurrency: 1,
    tokensPerMinute: 1e6,
  };
  const consultant = { engine: builtInEngine({ model, name: 'tiny', budget }), use: 'auto', deadlineMs: 60_000 };
  const report = await asked(folder().cluster, question, consultant);
  expect(report.gaps).toEqual([]);
  expect(JSON.stringify(model.requests[0])).toContain('| They are renewed every 60 days');
  expect(report.model.claims.filter(({ verified }) => verified)).toMatchObject([claims[0]]);
});

test('search_docs is offered only with docs', () => {
  const names = (cluster) =>
    toolsFor(new Gate({ cluster }), { request: { targets: [], alerts: [] }, outside: [] }).map(({ spec }) => spec.name);
  expect(names(folder().cluster)).toContain('search_docs');
  expect(names(clusterWith('prod'))).not.toContain('search_docs');
});

test("an MCP server's results are cited by their address, and its others left out", async () => {
  const results = [
    { title: 'Lunch', url: 'https://wiki.example/lunch', content: 'At noon.' },
    { title: 'Certificates', url: 'https://wiki.example/certs', content: 'Rotate them monthly.' },
  ];
  const { url, sent } = await fakeMcp([listed('find', { q: { type: 'string' } })], () =>
    said(JSON.stringify({ results })),
  );
  const mcp = [{ name: 'wiki', url, timeout: 60_000, tools: { find: {} } }];
  const cluster = docsOf({ docs: [{ name: 'wiki', mcp: 'wiki', tool: 'find' }], mcp })(clusterWith('prod'));
  onTestFinished(cluster.close);
  expect((await asked(cluster)).summary).toBe(
    'From wiki: https://wiki.example/certs (Certificates): "Rotate them monthly."',
  );
  expect(sent('tools/call')).toMatchObject([{ params: { name: 'find', arguments: { q: question } } }]);
});
