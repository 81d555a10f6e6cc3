import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import type { Drafted } from '../../domain/proposals.ts';
import { present, unknown } from '../../domain/reads.ts';
import { createRedactor } from '../../evidence/redact/redactor.ts';
import { openFolder } from '../../sources/git/folder.ts';
import { memoryWorktree } from '../testing/worktree.ts';
import { pullRequestBody } from './body.ts';
import { outcomesOf } from './effects.ts';
import { refresh } from './refresh.ts';
import { type Draft, seal } from './seal.ts';

const { signal } = new AbortController();
const token = ['ghp', 'Zx81kQw7Lm20Pa93Vb64Nc75Rd86Te97Uf08'].join('_');
const map = (name: string, data = '  mode: slow\n') =>
  `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}\n  namespace: shop\ndata:\n${data}`;
const ref = (name: string) => ({ group: '', kind: 'ConfigMap', namespace: 'shop', name });
const before = map('a', `  auth: ${token}\n  mode: slow\n  size: "1"\n`);
const edit = { path: 'apps/a.yaml', before, after: before.replace('slow', 'fast') };
const body = { cause: 'Slow, says @all.', change: 'Fast.', why: 'Speed.', expect: 'Calm.', risk: 'Low.' };
const origin = { repository: 'gitops', type: 'plain', path: 'apps' } as const;
const repository = (files: Record<string, string> = { [edit.path]: before }) =>
  memoryWorktree({ commits: [{ files }], writable: ['apps/**'] });
const refusalOf = (drafted: Drafted) => ('refused' in drafted ? drafted.refused : '');

function patchOf(drafted: Drafted) {
  if ('refused' in drafted) throw new Error(drafted.refused);
  return drafted.patch;
}

function sealed(draft: Partial<Draft> = {}, worktree = repository()) {
  const base = { branch: 'main', commit: worktree.ids[0] ?? '' };
  const claims = [{ object: ref('a'), action: 'change' as const, paths: ['data.mode'] }];
  const words = { kind: 'model' as const, cluster: 'prod', title: 'Go fast', body, redactor: createRedactor() };
  return seal({ ...words, worktree, base, origins: [origin], edits: [edit], claims, ...draft }, signal);
}

test('an untouched secret stays out of the patch, and the body has its sections', async () => {
  const patch = patchOf(await sealed());
  expect(patch.effects[0]?.fields).toEqual([{ path: 'data.mode', from: 'slow', to: 'fast' }]);
  expect(patch.diff).toContain('@@ -8,2 +8,2 @@\n-  mode: slow\n+  mode: fast\n   size: "1"\n');
  expect(JSON.stringify(patch)).not.toContain(token);
  expect(pullRequestBody(patch).match(/(?<=^## ).*/gm)).toEqual(['CAUSE', 'CHANGE', 'WHY', 'EXPECT', 'RISK']);
  expect(pullRequestBody(patch)).not.toContain(' @all');
});

test.each<[string, Partial<Draft>]>([
  ['change data.size of', { edits: [{ ...edit, after: edit.after.replace('"1"', '1') }] }],
  ['no rendered object', { edits: [{ ...edit, after: `${before}# note\n` }] }],
  ['not be valid YAML', { edits: [{ ...edit, after: 'a: [' }] }],
  ['does not start from', { edits: [{ ...edit, before: map('a') }] }],
  ['has no part', { edits: [edit, { path: 'apps/run.sh', before: null, after: 'true\n' }] }],
  ['letter case', { edits: [{ path: 'apps/A.yaml', before: null, after: map('b') }] }],
  ['never touches a Secret', { edits: [{ ...edit, after: before.replace('ConfigMap', 'Secret') }] }],
  ['put a secret back', { reverts: 'abcdef12', edits: [{ ...edit, after: before.replace('slow', token) }] }],
  ['title holds a secret', { title: `Use ${token}` }],
  ['too large', { edits: [{ ...edit, after: edit.after + '# x\n'.repeat(501) }] }],
])('refuses: %s', async (reason, draft) => {
  expect(refusalOf(await sealed(draft))).toContain(reason);
});

test('no hostile path, secret or placeholder is ever sealed', async () => {
  const parts = ['..', '.', '', '.git', '.GIT', '.github', 'a\\b', 'a\nb', '.g\u200cit', 'git~1', 'CODEOWNERS', 'x.'];
  const hostile = fc
    .constantFrom(...parts)
    .chain((part) => fc.constantFrom(`apps/${part}/b.yaml`, `${part}/apps/b.yaml`));
  const planted = fc.constantFrom(
    `  x: ${token}\n`,
    `  x: y # ${token}\n`,
    `  x: "\\x67${token.slice(1)}"\n`,
    `  x: |\n    url=postgres://app:${token.slice(9, 20)}@db/x\n`,
    `  password: ${token.slice(9, 15)}\n`,
    '  x: "[redacted-1]"\n',
    '  x: "[re\\x64acted-1]"\n',
    `  x: ${btoa('[redacted-12]')}\n`,
  );
  const create = (path: string, data?: string) =>
    sealed({
      edits: [{ path, before: null, after: map('b', data) }],
      claims: [{ object: ref('b'), action: 'create' }],
    });
  expect(patchOf(await create('apps/b.yaml')).effects[0]?.action).toBe('create');
  await fc.assert(
    fc.asyncProperty(hostile, planted, async (path, data) => {
      expect(refusalOf(await create(path))).toContain('Nothing was proposed');
      const refusal = refusalOf(await create('apps/b.yaml', data));
      expect(refusal).toMatch(/secret|placeholder/);
      expect(refusal).not.toContain(token.slice(9, 15));
    }),
    { numRuns: 25 },
  );
});

test('git applies the diff', async () => {
  const forms = [(text: string) => text.replaceAll('\n', '\r\n'), (text: string) => `\ufeff${text.trimEnd()}`];
  const edits = [
    edit,
    ...forms.map((form, n) => ({
      path: `apps/é "${n}".yaml`,
      before: form(map(`f${n}`)),
      after: form(map(`f${n}`, '  a: b\n')),
    })),
    { path: 'apps/new one.yaml', before: null, after: map('new') },
    { path: 'apps/old.yaml', before: map('old'), after: null },
  ];
  const files = Object.fromEntries(edits.flatMap((each) => (each.before ? [[each.path, each.before]] : [])));
  const actions = { a: 'change', f0: 'change', f1: 'change', new: 'create', old: 'delete' } as const;
  const claims = Object.entries(actions).map(([name, action]) => ({ object: ref(name), action }));
  const { diff } = patchOf(await sealed({ edits, claims }, repository(files)));
  const cwd = mkdtempSync(join(tmpdir(), 'lookout-patch-'));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  mkdirSync(join(cwd, 'apps'));
  for (const [path, text] of Object.entries(files)) writeFileSync(join(cwd, path), String(text));
  execFileSync('git', ['apply'], { cwd, input: diff, stdio: 'pipe' });
  const read = (path: string) => (existsSync(join(cwd, path)) ? readFileSync(join(cwd, path), 'utf8') : null);
  expect(edits.map(({ path }) => read(path))).toEqual(edits.map(({ after }) => after));
});

test('a name hash and a checksum only follow from a change', () => {
  const objects = (hash: string, mode: string) => [
    { kind: 'ConfigMap', metadata: { name: `a-${hash}` }, data: { mode } },
    { kind: 'Pod', metadata: { name: 'p', annotations: { 'checksum/a': hash } }, spec: { from: `a-${hash}` } },
  ];
  const outcomes = outcomesOf({ before: objects('2456789bcd', 'slow'), after: objects('dcb9876542', 'fast') });
  expect(outcomes.map(({ object, action }) => [object.name, action])).toEqual([['a-dcb9876542', 'change']]);
});

test('random values are no change, a shared base shows, and a missing renderer is said', async () => {
  const worktree = repository();
  let turn = 0;
  worktree.render = async (_, { path }, edits) =>
    present([
      { kind: 'ConfigMap', metadata: { name: 'a', namespace: path }, data: { mode: `${edits.length}` } },
      { kind: 'Secret', metadata: { name: 's' }, data: { key: `${turn++}` } },
      { kind: 'Job', metadata: { name: `hook-${turn}` } },
    ]);
  const origins = ['shop', 'staging'].map((path) => ({ ...origin, type: 'helm' as const, path }));
  expect(patchOf(await sealed({ origins }, worktree)).effects.map((effect) => effect.origin)).toEqual([
    'shop',
    'staging',
  ]);
  worktree.render = async () => unknown('unavailable', 'helm is not installed.');
  expect(patchOf(await sealed({ origins }, worktree))).toMatchObject({
    unrendered: 'helm is not installed.',
    effects: [{ fields: [{ path: 'data.mode' }] }],
  });
});

test('an unrendered patch is held against its claims', async () => {
  const worktree = { ...repository(), render: async () => unknown('not-configured', 'kustomize is not installed.') };
  const refusalFor = async (after: string) => refusalOf(await sealed({ edits: [{ ...edit, after }] }, worktree));
  expect(await refusalFor(edit.after.replace('"1"', '"2"'))).toContain('change data.size of');
  expect(await refusalFor(`${edit.after}---\n${map('b')}`)).toContain('create ConfigMap shop/b');
});

test('no file is written in place of a link, or through one', async () => {
  const dir = mkdtempSync(join(tmpdir(), 'lookout-patch-'));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  for (const folder of ['apps', 'private']) mkdirSync(join(dir, folder));
  writeFileSync(join(dir, edit.path), before);
  symlinkSync('../private', join(dir, 'apps/out'));
  symlinkSync('../private/b.yaml', join(dir, 'apps/b.yaml'));
  const worktree = await openFolder(dir);
  const base = (await worktree.tip(signal)).value;
  for (const path of ['apps/out/b.yaml', 'apps/b.yaml']) {
    const edits = [{ path, before: null, after: map('b') }];
    const claims = [{ object: ref('b'), action: 'create' as const }];
    expect(refusalOf(await sealed({ worktree, base, edits, claims }))).toContain('link');
  }
});

test('refresh follows other commits, and names the one in conflict', async () => {
  const worktree = repository();
  const patch = patchOf(await sealed({}, worktree));
  const again = () => refresh(patch, worktree, createRedactor(), signal);
  const commit = worktree.commit({ files: { 'apps/b.yaml': map('b') } });
  expect(await again()).toEqual({ patch: { ...patch, base: { branch: 'main', commit } }, edits: [edit] });
  const other = worktree.commit({ author: 'oncall', files: { [edit.path]: `${before}# note\n` } });
  expect(refusalOf(await again())).toContain(`Commit ${other.slice(0, 7)} by oncall changed apps/a.yaml`);
  worktree.commit({ files: { [edit.path]: `${edit.after}# note\n` } });
  expect(refusalOf(await again())).toContain('has already made this change');
});
