import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { readRuleFiles } from './rule-files.ts';

const root = mkdtempSync(join(tmpdir(), 'lookout-rule-files-'));
afterAll(() => rmSync(root, { recursive: true }));

function saved(content, folder = mkdtempSync(join(root, 'case-')), name = 'rules.yaml') {
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}

const down = { alert: 'Down', expr: 'up == 0', for: '1h30m', keep_firing_for: '90s', labels: { tier: 1 } };
const spec = (rule = down) => ({ groups: [{ name: 'g', interval: '30s', labels: { team: 'a' }, rules: [rule] }] });
const resource = { apiVersion: 'monitoring.coreos.com/v1', kind: 'PrometheusRule', spec: spec() };

test.each([
  ['a rule file', stringify(spec())],
  ['a PrometheusRule among other documents', `kind: Service\n---\n${stringify(resource)}`],
  ['a List as JSON', JSON.stringify({ kind: 'List', items: [resource] })],
  ['UTF-16 with CRLF', Buffer.from(`\ufeff${stringify(spec()).replaceAll('\n', '\r\n')}`, 'utf16le')],
])('reads %s', async (_, content) => {
  expect(await readRuleFiles([saved(content)])).toEqual([
    {
      type: 'alerting',
      name: 'Down',
      group: 'g',
      expr: 'up == 0',
      forSeconds: 5400,
      keepFiringForSeconds: 90,
      intervalSeconds: 30,
      labels: { team: 'a', tier: '1' },
    },
  ]);
});

test('passes over the other files in a folder', async () => {
  const folder = mkdtempSync(join(root, 'folder-'));
  saved(stringify(spec({ record: 'a:b', expr: 1 })), folder);
  saved('{{ not: [yaml', folder, 'template.yaml');
  expect(await readRuleFiles([folder])).toMatchObject([{ type: 'recording', name: 'a:b', expr: '1' }]);
});

test.each([
  ['kind: Service', 'holds no rules'],
  ['groups:\n\t- name: a', 'is not valid YAML at line 2'],
  [stringify(spec({ alert: 'A' })), 'rule 1 of group "g" has no "expr"'],
  [stringify(spec({ ...down, for: '5 min' })), '"for: 5 min", which is no duration'],
])('refuses %j', async (content, message) => {
  await expect(readRuleFiles([saved(content)])).rejects.toThrow(message);
});
