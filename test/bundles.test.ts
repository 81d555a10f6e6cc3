import { execFile } from 'node:child_process';
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { expect, it, onTestFinished } from 'vitest';
import { startFakeOpenAi } from '../src/sources/models/testing/fake-openai.ts';

it("keeps the model, MCP and Git libraries out of Lookout's own bundles", () => {
  const texts = readdirSync('dist')
    .filter((name) => name.endsWith('.js'))
    .map((name) => [name, readFileSync(join('dist', name), 'utf8')]);
  const holding = (mark) => texts.filter(([, text]) => text.includes(mark)).map(([name]) => name);
  expect(['vercel.ai.error', 'notifications/initialized', 'GitConstructError'].map(holding)).toEqual([
    ['models.js'],
    ['mcp.js'],
    ['git.js'],
  ]);
});

it.each(['demo', 'serve'])('starts %s from compiled code that V8 accepts', async (command) => {
  const program = `process.argv = ['', '', '${command}', '--help'];
    console.error(require('./dist/cli.js').cachedDataRejected);`;
  expect((await promisify(execFile)(process.execPath, ['-e', program])).stderr).toBe('false\n');
});

it('asks a model from the built command, whatever the environment tells the SDK', async () => {
  const dir = mkdtempSync(join(tmpdir(), 'lookout-bundles-'));
  const fake = await startFakeOpenAi([{ text: { claims: [] } }]);
  onTestFinished(() => {
    fake.close();
    rmSync(dir, { recursive: true });
  });
  cpSync('dist/demo-recording.json.gz', join(dir, 'recording.json.gz'));
  const model = { provider: 'openai', url: fake.url, name: 'o3', use: 'always' };
  writeFileSync(join(dir, 'lookout.yaml'), JSON.stringify({ model }));
  const env = { HOME: dir, OPENAI_API_KEY: 'ambient', OPENAI_BASE_URL: '', ANTHROPIC_BASE_URL: '' };
  const args = [resolve('dist/cli.js'), 'investigate', '--from', 'recording.json.gz', '-o', 'json'];
  const { stdout } = await promisify(execFile)(process.execPath, args, { cwd: dir, env });
  expect(JSON.parse(stdout).findings.length).toBeGreaterThan(0);
  expect(fake.requests[0]).toMatchObject({ model: 'o3', store: false });
  expect(fake.received[0].headers.authorization).toBeUndefined();
});
