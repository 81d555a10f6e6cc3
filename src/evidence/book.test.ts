import { expect, test } from 'vitest';
import { EvidenceBook } from './book.ts';

test('the same thing has one id, and a long one is capped with the cut stated', () => {
  const book = new EvidenceBook('2026-03-01T12:00:00Z');
  const long = { source: 'kubernetes', query: 'q', excerpt: `first ${'é'.repeat(40_000)} last` };
  expect(book.cite([long, { ...long, excerpt: 'short' }, long])).toEqual(['e1', 'e2']);
  const [{ excerpt }] = book.entries();
  expect(Buffer.byteLength(excerpt)).toBeLessThanOrEqual(32 * 1024);
  expect(excerpt).toMatch(/^first é+\n\[cut: \d+ of 80011 bytes left out\]\né+ last$/);
});
