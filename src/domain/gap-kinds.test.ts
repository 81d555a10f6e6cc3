import { expect, it } from 'vitest';
import { gapsOfKind } from './gap-kinds.ts';

it.each([
  ['other-cluster', 'lookout', 'The alert names the cluster "eu-1", but Lookout read its only one, prod.'],
  ['commit-late', 'git', 'The commit behind the change was not found within 2 s: Git is slow or busy.'],
  ['subject-gone', 'kubernetes', "The alert's subject was not found. There is no pod api."],
])('knows a stored %s gap, but not the same words from another source', (kind, source, reason) => {
  const gaps = [
    { source: 'model', reason },
    { source, reason },
    { source, reason: `It said: ${reason}` },
  ];
  expect(gapsOfKind(gaps, kind)).toEqual([{ source, reason }]);
});
