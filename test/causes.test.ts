import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';

test('docs/causes.md has a row for each cause that an analyzer names', () => {
  const sources = readdirSync('src/diagnose/analyzers', { recursive: true, encoding: 'utf8' })
    .filter((file) => file.endsWith('.ts') && !file.endsWith('.test.ts'))
    .map((file) => readFileSync(`src/diagnose/analyzers/${file}`, 'utf8'));
  const named = sources
    .flatMap((source) => source.match(/\bcause: .*/g) ?? [])
    .flatMap((line) => [...line.matchAll(/'([a-z]+(?:-[a-z]+)+)'/g)].map(([, id]) => id));
  const doc = readFileSync('docs/causes.md', 'utf8');
  expect(named.length).toBeGreaterThan(80);
  expect([...new Set(named)].filter((id) => !doc.includes(`\`${id}\``))).toEqual([]);
});
