import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { knownCauses } from '../knowledge/runbooks/known-causes.ts';
import { openRunbooks } from '../sources/runbooks/folder.ts';
import { parseRunbook } from '../sources/runbooks/parse.ts';
import { withMatter } from '../sources/runbooks/testing/folder.ts';
import { reviewRunbooks } from './runbook-review.ts';

const checking = (check) => `alerts: A\nchecks:\n  - ${check}\nconclusion: So`;

test.for([
  ['causes: oom-kiled', /^2 failed .*Did you mean "oom-killed"/],
  ['alerts: Kube.*', /^2 failed .*regular expression/],
  ['alerts: []', /^2 failed .*never match/],
  ['alerts: A\nlabels: {alertname: B}', /^3 failed .*contradicts/],
  ['owner: x', /^1 warning .*only an alert named "notes"/],
  [checking('promql: sum(up > 0'), /^4 failed .*not valid PromQL/],
  [checking('promql: up'), /^4 failed .*no comparison/],
  [checking('promql: up > bool 0'), /^4 failed .*bool/],
  [checking('promql: up > $limit'), /^4 failed .*quoted value/],
  [checking('{promql: up, above: many}'), /^4 failed .*not a number/],
  [checking('{object: deploymnt/a, exists: true}'), /^4 warning .*Did you mean "Deployment"/],
])('finds the mistake in %s', async ([yaml, expected]) => {
  const { runbook, problems } = parseRunbook('notes.md', withMatter(yaml));
  const found = await reviewRunbooks({ runbooks: [runbook], problems });
  expect(found.map(({ line, status, detail, fix }) => `${line} ${status} ${detail} ${fix}`)).toEqual([
    expect.stringMatching(expected),
  ]);
});

test('the starters have no mistakes', async () => {
  const set = await openRunbooks({ dir: 'runbooks', commit: 'test' }).load();
  expect(set.runbooks.map(({ path }) => path)).toContain('fallback.md');
  expect(await reviewRunbooks(set)).toEqual([]);
});

test('known-causes.ts holds the ids in docs/causes.md', () => {
  const ids = [...readFileSync('docs/causes.md', 'utf8').matchAll(/^\| `([a-z-]+)`/gm)].map(([, id]) => id);
  expect(knownCauses).toEqual([...new Set(ids)].sort());
});
