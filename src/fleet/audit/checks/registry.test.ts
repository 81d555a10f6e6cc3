import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { rules } from '../catalog.ts';

test('docs/audit-rules.md has one row for each rule, and no other', () => {
  const page = readFileSync(new URL('../../../../docs/audit-rules.md', import.meta.url), 'utf8');
  const documented = [...page.matchAll(/^\| `([a-z-]+)` +\|/gm)].map(([, id]) => id);
  expect(documented.sort()).toEqual(rules.map(({ id }) => id).sort());
  expect(new Set(documented).size).toBe(documented.length);
});
