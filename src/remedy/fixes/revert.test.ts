import { expect, it } from 'vitest';
import { unknown } from '../../domain/reads.ts';
import { memoryWorktree } from '../testing/worktree.ts';
import { api, changed, container, deployment, draft, filesOf, limitPath } from './testing/orders.ts';

const lower = (text) => text.replace('"128Mi"  # fits the cache', '32Mi');
const scale = (text) => text.replace('replicas: 2', 'replicas: 3');
const quieten = (text) => text.replace('value: info', 'value: warn');
const lowered = changed(limitPath, '128Mi', '32Mi');
const history = (...texts) => memoryWorktree({ commits: texts.map((text) => ({ files: { 'shop/api.yaml': text } })) });

it('puts back the exact bytes of the guilty field, and keeps innocent and later changes', async () => {
  const worktree = history(deployment, scale(lower(deployment)), quieten(scale(lower(deployment))));
  const drafted = await draft(worktree, lowered);
  expect(filesOf(drafted)).toEqual({ 'shop/api.yaml': quieten(scale(deployment)) });
  expect(drafted.patch).toMatchObject({
    kind: 'revert-field',
    reverts: worktree.ids[1],
    title: 'Revert resources.limits.memory of Deployment shop/api',
    body: { change: 'In shop/api.yaml, set resources.limits.memory from 32Mi to 128Mi, as it was before that commit.' },
  });
});

it('brings a removed variable back with its comment, and removes an added one', async () => {
  const without = deployment.replace(/ +# The primary.*\n.*\n.*\n/, '');
  const path = `${container}.env[DB_HOST]`;
  const removed = await draft(history(deployment, quieten(without)), changed(path, 'db', null));
  expect(filesOf(removed)).toEqual({ 'shop/api.yaml': quieten(deployment) });
  const added = await draft(history(without, quieten(deployment)), changed(path, null, 'db'));
  expect(filesOf(added)).toEqual({ 'shop/api.yaml': quieten(without) });
});

it("brings a deleted object's file back", async () => {
  const text = '# Shared.\napiVersion: v1\nkind: ConfigMap\nmetadata: { name: settings, namespace: shop }\n';
  const commits = [
    { files: { 'shop/api.yaml': deployment, 'shop/settings.yaml': text } },
    { files: { 'shop/api.yaml': scale(deployment), 'shop/settings.yaml': null } },
  ];
  const object = { ...api, group: '', kind: 'ConfigMap', name: 'settings' };
  const drafted = await draft(
    memoryWorktree({ commits }),
    changed('', null, null, { object, via: 'delete', fields: [] }),
  );
  expect(filesOf(drafted)).toEqual({ 'shop/settings.yaml': text });
});

it('names the later commit that changed the same field', async () => {
  const worktree = history(deployment, lower(deployment), lower(deployment).replace('32Mi', '48Mi'));
  const { refused } = await draft(worktree, lowered);
  expect(refused).toContain(
    `Commit ${worktree.ids[2].slice(0, 7)} ("Change 3", by deployer) changed resources.limits.memory`,
  );
});

it('says so when Git is already fixed, or never held the bad value', async () => {
  expect((await draft(history(deployment, lower(deployment), deployment), lowered)).refused).toMatch(
    /already .* Sync or apply/,
  );
  expect((await draft(history(deployment), lowered)).refused).toMatch(/^Git does not hold 32Mi .* edited by hand/);
});

it("uses the report's old value without history, but only a whole one", async () => {
  const worktree = history(lower(deployment));
  expect(filesOf(await draft(worktree, lowered))['shop/api.yaml']).toBe(lower(deployment).replace('32Mi', '128Mi'));
  for (const from of ['[redacted-1]', 'a:[redacted-1]@b', '12…', '(not known)']) {
    expect((await draft(worktree, changed(limitPath, from, '32Mi'))).refused).toContain('does not hold the whole');
  }
});

it('reverts the whole commit when no field is known, or refuses a conflict', async () => {
  const worktree = history(deployment, scale(lower(deployment)), quieten(scale(lower(deployment))));
  const finding = changed('', null, null, { fields: [], commit: worktree.ids[1] });
  const drafted = await draft(worktree, finding);
  expect(filesOf(drafted)).toEqual({ 'shop/api.yaml': quieten(deployment) });
  expect(drafted.patch.kind).toBe('revert-commit');
  const id = worktree.commit({ files: { 'shop/api.yaml': lower(deployment).replace('replicas: 2', 'replicas: 9') } });
  expect((await draft(worktree, finding)).refused).toContain(`Commit ${id.slice(0, 7)}`);
});

it('does not take a Git that fails for a refusal that lasts', async () => {
  const worktree = { ...history(deployment, lower(deployment)), tip: async () => unknown('failed', 'Git timed out.') };
  expect(await draft(worktree, lowered)).toMatchObject({ passing: true });
});
