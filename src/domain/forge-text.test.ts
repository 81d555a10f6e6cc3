import { expect, test } from 'vitest';
import { fenced, inert, inertPlain } from './forge-text.ts';

test.each([
  ['Raise the limit - from 64Mi to 1. Done', 'Raise the limit - from 64Mi to 1. Done'],
  ['ask @ops, see https://a.example', 'ask `@ops,` see `https://a.example`'],
  ['Fixes #1 and org/app!2', 'Fixes\u200b `#1` and `org/app!2`'],
  ['a\r\n  /merge\n# b', 'a\n`/merge`\n\\# b'],
  ['<img src=x> [a](b) in /etc', '&lt;img src=x&gt; \\[a\\](b) in /etc'],
])('inert shows %j as text', (text, shown) => {
  expect(inert(text)).toBe(shown);
});

test('text cannot leave its fence, or act from inside it', () => {
  expect(fenced('```\n/merge\n# closes #4\n', 'diff')).toBe('````diff\n```\n\u200b/merge\n# closes\u200b #4\n````');
});

test('a title looks the same, and names nobody', () => {
  const title = inertPlain('Fix #1 for @ops in app@sha256 [skip ci]');
  expect(title).toBe('Fix\u200b #\u200b1 for @\u200bops in app@sha256 [\u200bskip ci]');
  expect(inertPlain(title)).toBe(title);
});
