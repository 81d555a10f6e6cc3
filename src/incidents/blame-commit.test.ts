import { expect, it, vi } from 'vitest';
import { findingRows } from '../channels/render/rows.ts';
import { unknown } from '../domain/reads.ts';
import { memoryWorktree } from '../remedy/testing/worktree.ts';
import { openFiles } from '../sources/files/open.ts';
import { replay } from '../sources/files/recording.ts';
import { withBlame } from './blame-commit-source.ts';
import { investigate } from './investigate.ts';

const { cluster, request } = await openFiles(['scenarios/argocd-commit-breaks/recording.json.gz']);
const password = ['Zq8', 'vT2m', 'Lx94'].join('');
const file = (backend, replicas = 1) => ({
  'deployment.yaml': `apiVersion: apps/v1
kind: Deployment
metadata: {name: wishlist}
spec:
  replicas: ${replicas}
  template:
    spec:
      containers:
        - name: wishlist
          env:
            - {name: CACHE_BACKEND, value: ${backend}}
            - {name: DB_PASSWORD, value: ${password}}
`,
});
const history = (at = '2020-01-01T00:00:00Z') =>
  memoryWorktree({
    commits: [
      { files: file('memory') },
      { author: 'shop-team', subject: 'Cache on disk', at, files: { ...file('disk'), '.env': `A=${password}x` } },
      { subject: 'Scale up', files: file('disk', 2) },
    ],
  });
const withGit = (worktree, patience = 60_000) => withBlame({ ...cluster, services: ['git'] }, [worktree], patience);

it('names the guilty commit with its redacted diff, and replays to the same report', async () => {
  const worktree = history();
  const { report, recording } = await investigate(request, { cluster: withGit(worktree), record: true });
  const [finding] = report.findings;
  const commit = worktree.ids[1];
  const source = { repository: 'gitops', commit, author: 'shop-team', subject: 'Cache on disk' };
  expect(finding.change.source).toEqual({ ...source, at: '2020-01-01T00:00:00Z' });
  expect(finding.remedy.summary).toContain(`Revert commit ${commit.slice(0, 7)}: Argo CD`);
  const evidence = report.evidence.find(({ id }) => id === finding.change.evidence.at(-1));
  expect(evidence.query).toBe(`git -C gitops show --first-parent ${commit.slice(0, 12)}`);
  expect(evidence.excerpt).toContain('+            - {name: CACHE_BACKEND, value: disk}');
  expect(evidence.excerpt).toContain('.env changed, and is not shown');
  expect(JSON.stringify([report, recording])).not.toContain(password);
  expect(JSON.stringify(findingRows(finding, report.at))).toContain('in gitops, by shop-team: Cache on disk');

  const again = (await investigate(request, { cluster: replay(JSON.parse(JSON.stringify(recording))) })).report;
  expect({ ...again, id: report.id, cost: report.cost }).toEqual(report);
});

it('does not blame a commit that is younger than the change', async () => {
  const { report } = await investigate(request, { cluster: withGit(history('2999-01-01T00:00:00Z')) });
  expect([report.findings[0].change.source, report.gaps]).toEqual([undefined, []]);
});

it('searches once for a storm', async () => {
  const worktree = history();
  const log = vi.spyOn(worktree, 'log');
  await investigate(request, { cluster: withGit(worktree) });
  const once = log.mock.calls.length;
  const shared = withGit(worktree);
  await Promise.all([1, 2, 3].map(() => investigate(request, { cluster: shared })));
  expect(log).toHaveBeenCalledTimes(2 * once);
});

it.each([
  [() => new Promise(() => {}), 1, 'Git is slow or busy'],
  [async () => unknown('failed', 'The host refused.'), 60_000, 'The host refused.'],
])('concludes with a gap when Git hangs or fails', async (tip, patience, reason) => {
  const { report } = await investigate(request, { cluster: withGit({ ...history(), tip }, patience) });
  expect(report.status).toBe('concluded');
  expect(report.gaps).toEqual([{ source: 'git', reason: expect.stringContaining(reason) }]);
});
