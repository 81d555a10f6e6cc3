import fc from 'fast-check';
import { expect, it } from 'vitest';
import { parse, stringify } from 'yaml';
import { diff } from '../../domain/field-paths.ts';
import { merge } from './merge.ts';
import { undoingsOf, undone } from './undoings.ts';

const alone = (before, after) => undoingsOf({ path: 'f', before, after }).map((each) => undone([each])[0].after);

it.each([
  ['flow maps', 'a: { x: 1, y: 2 }\n', 'a: { x: 3, y: 4 }\n', ['a: { x: 1, y: 4 }\n', 'a: { x: 3, y: 2 }\n']],
  ['JSON', '{\n "a": 1,\n "b": 2\n}', '{\n "a": 5\n}', ['{\n "a": 1\n}', '{\n "a": 5,\n "b": 2\n}']],
  ['CRLF', 'a: 1\r\n# why\r\nb: 2\r\n', 'a: 5\r\n', ['a: 1\r\n', 'a: 5\r\n# why\r\nb: 2\r\n']],
  ['a byte order mark', '\ufeffa: 1\nb: 2\n', '\ufeffa: 3\nb: 4\n', ['\ufeffa: 1\nb: 4\n', '\ufeffa: 3\nb: 2\n']],
  ['an env file', 'A=1\nB=2\nC=3\n', 'A=5\nB=2\n', ['A=1\nB=2\n', 'A=5\nB=2\nC=3\n']],
  ['literals', 'l:\n- A=1\n- B=2\n', 'l:\n- B=3\n', ['l:\n- A=1\n- B=3\n', 'l:\n- B=2\n']],
  [
    'documents',
    'kind: A\nx: 1\n---\n# b\nkind: B\n',
    'kind: A\nx: 2\n',
    ['kind: A\nx: 1\n', 'kind: A\nx: 2\n---\n# b\nkind: B\n'],
  ],
  ['keys that exclude each other', 'name: a\nvalue: b\n', 'name: a\nvalueFrom: c\n', ['name: a\nvalue: b\n']],
])('takes back one piece at a time in %s', (_, before, after, results) => {
  expect(alone(before, after)).toEqual(results);
});

it('gives the old data back when every piece is taken back', () => {
  const key = fc.constantFrom('a', 'b', 'name', 'value');
  const { map } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 2 },
      fc.constantFrom(1, 'x', 'y\nz\n'),
      tie('map'),
      fc.array(tie('value'), { maxLength: 3 }),
    ),
    map: fc.dictionary(key, tie('value'), { noNullPrototype: true }),
  }));
  fc.assert(
    fc.property(map, map, (old, now) => {
      const after = stringify(now);
      const [edit] = undone(undoingsOf({ path: 'f', before: stringify(old), after }));
      expect(diff(parse(edit?.after ?? after), old)).toEqual([]);
    }),
    { numRuns: 20 },
  );
});

it('merges changes to neighbouring lines, and to one line only by word', () => {
  expect(merge('a\nb\n', 'A\nb\n', 'a\nB\n')).toBe('A\nB\n');
  expect(merge('a b\n', 'A b\n', 'a B\n')).toBeUndefined();
  expect(merge('a b\n', 'A b\n', 'a B\n', true)).toBe('A B\n');
  expect(merge('a b\n', 'A b\n', 'C b\n', true)).toBeUndefined();
});
