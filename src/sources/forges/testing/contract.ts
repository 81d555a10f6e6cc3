import { expect, test } from 'vitest';
import { openForge } from '../open.ts';

export const { signal } = new AbortController();

const before = '\ufeff# Café\r\nmemory: 32Mi\r\nname: shop';
const after = before.replace('32Mi', '64Mi');
const edits = [
  { path: 'apps/shop/déjà vu.yaml', before, after },
  { path: 'apps/new/ns.yaml', before: null, after: 'kind: Namespace\n' },
  { path: 'apps/old.yaml', before: 'kind: Gone\n', after: null },
];
const [{ path }] = edits;

export const otherEdits = [{ path, before, after: before.replace('32Mi', '96Mi') }];

export async function seeded(world) {
  const commit = await world.commit('main', { [path]: before, 'apps/old.yaml': 'kind: Gone\n' }, [path]);
  const body = 'Why\n\n---\ndiff --git a/x b/x\n/merge\n';
  const publication = { name: 'fix-1', base: { branch: 'main', commit }, edits, title: 'Raise it', body, draft: true };
  return { world, publication, forge: openForge(world.config) };
}

export async function done(replying) {
  const reply = await replying;
  expect(reply).toEqual({ outcome: 'done', value: expect.toBeOneOf([null, expect.anything()]) });
  return reply.value;
}

/** Starts afresh after its first request and after each new write, as a process that is killed there does. */
async function despiteCrashes(config, work) {
  const seen = new Set();
  for (let crashes = 0; ; crashes++) {
    const life = new AbortController();
    const forge = openForge(config, ({ method, path }) => {
      const request = `${method} ${path.replace(/trees\/.*/, '')}`;
      const reads = /^(GET|FETCH|LS-REMOTE)$/.test(method);
      if (seen.size === 0 || (!reads && !seen.has(request))) life.abort();
      seen.add(request);
    });
    const reply = await work(forge, life.signal);
    if (!life.signal.aborted) return { value: await done(reply), crashes };
    expect(reply.outcome).not.toBe('rejected');
  }
}

export async function expectOneOfEach(world, published, { base }) {
  const proposed = await world.proposed(published);
  const { 'README.md': _, ...tree } = proposed.tree;
  expect(tree).toEqual({
    [path]: { text: after, mode: '100755' },
    'apps/new/ns.yaml': { text: 'kind: Namespace\n', mode: '100644' },
  });
  expect(proposed.parents).toEqual([base.commit]);
  const own = world.config.forge.type === 'patch' ? {} : { 'lookout/fix-1': expect.any(String) };
  expect(await world.branches()).toEqual({ main: base.commit, ...own });
  if (world.pulls) expect(await world.pulls()).toMatchObject([{ number: published.number, draft: true }]);
}

/** What every forge must do. `start` yields an empty repository, and the things that people do to it. */
export function forgeContract(start, { styles = ['merge', 'squash', 'rebase'], pulls = true, branches = true } = {}) {
  test('a crash after each write leaves one branch, commit and pull request, and an update replaces that commit', async () => {
    const { world, publication, forge } = await seeded(await start());
    const { value: published, crashes } = await despiteCrashes(world.config, (it, life) =>
      it.publish(publication, life),
    );
    expect(crashes).toBeGreaterThan(0);
    await expectOneOfEach(world, published, publication);
    expect(await done(forge.state(published, signal))).toEqual({ state: 'open' });

    const base = { branch: 'main', commit: await world.commit('main', { 'apps/other.yaml': 'a: 1\n' }) };
    const update = { ...publication, base, edits: otherEdits, title: 'Raise it more' };
    const updated = await done(forge.publish(update, signal));
    const { tree, parents } = await world.proposed(updated);
    expect([parents, tree[path].text, tree['apps/new/ns.yaml']]).toEqual([
      [base.commit],
      otherEdits[0].after,
      undefined,
    ]);
    if (pulls)
      expect(await world.pulls()).toMatchObject([{ title: expect.stringMatching(/Raise it more$/), draft: true }]);
    if (!branches) return;

    const theirs = await world.commit(published.branch, { 'apps/theirs.yaml': 'b: 2\n' });
    expect(await done(forge.publish(update, signal))).toEqual(updated);
    expect(await forge.publish({ ...publication, base }, signal)).toEqual({
      outcome: 'rejected',
      reason:
        "Repository gitops: lookout/fix-1 has a commit that is not Lookout's, so it stays as it is. Change it by hand.",
    });
    expect(await world.branches()).toEqual({ main: base.commit, 'lookout/fix-1': theirs });
  });

  test.each(styles)('after a %s it names the commit on the base, and a repeat makes nothing', async (style) => {
    const { world, publication, forge } = await seeded(await start());
    const published = await done(forge.publish(publication, signal));
    const commit = await world.merge(published, style);
    const at = expect.stringMatching(/^20.*\.\d{3}Z$/);
    expect(await done(forge.state(published, signal))).toEqual({ state: 'merged', commit, at });
    expect(await done(forge.find(publication, signal))).toEqual(published);
    expect(await done(forge.publish(publication, signal))).toEqual(published);
    expect(await world.branches()).toEqual({ main: commit });
    if (pulls) expect(await world.pulls()).toHaveLength(1);
  });

  test('stale edits make no branch, only its own comment is written, and what is closed stays closed', async () => {
    const { world, publication, forge } = await seeded(await start());
    const stale = await forge.publish({ ...publication, edits: [{ path, before: 'other', after }] }, signal);
    expect(stale).toEqual({
      outcome: 'rejected',
      reason: expect.stringContaining('not what the change was made from'),
    });
    expect(await world.branches()).toEqual({ main: publication.base.commit });
    expect(await done(forge.find(publication, signal))).toBeNull();

    const published = await done(forge.publish(publication, signal));
    const { number, url, branch } = published;
    if (pulls) {
      const head = (await world.branches())[branch];
      expect(await done(forge.pulls(signal))).toMatchObject([{ number, url, branch, head, author: 'lookout' }]);
      const tag = '<!-- lookout:review -->\n\n';
      await world.say(number, `${tag}Quoted`);
      await despiteCrashes(world.config, (it, life) => it.comment(number, 'review', 'First', life));
      await done(forge.comment(number, 'review', 'Second\r\n', signal));
      const methods = new Set();
      await done(
        openForge(world.config, ({ method }) => methods.add(method)).comment(number, 'review', 'Second', signal),
      );
      expect([await world.comments(number), [...methods]]).toEqual([[`${tag}Quoted`, `${tag}Second`], ['GET']]);
    }
    await world.close(published);
    if (pulls) {
      expect(await done(forge.publish(publication, signal))).toEqual(published);
      expect(await world.pulls()).toHaveLength(1);
    }
    expect(await done(forge.state(published, signal))).toEqual({ state: 'closed' });
  });
}
