import fc from 'fast-check';
import { expect, test } from 'vitest';
import { loadPromql, parsePromql } from '../../diagnose/promql/parse.ts';
import { valuesAt } from './field-path.ts';
import { globMatches } from './match.ts';
import { fillQuery } from './template.ts';

const awkward = fc.string({ unit: fc.constantFrom(...'a"\'`\\\n{}$.*|#, é'), minLength: 1 });

test.for(['up{a="$x"} > 0', "up{a='{{ $labels.x }}'} > 0", 'up{a=`{{x}}`} > 0'])(
  'any label stays one value in %s',
  async (query) => {
    await loadPromql();
    fc.assert(
      fc.property(awkward, (value) => {
        expect(parsePromql(fillQuery(query, () => value)).args[0].matchers).toEqual([{ label: 'a', op: '=', value }]);
      }),
    );
  },
);

test('in a pattern, a label matches only itself', () => {
  expect(fillQuery('up{a=~"$x-.*"}', () => 'a.b|.*')).toBe(String.raw`up{a=~"a\\.b\\|\\.\\*-.*"}`);
});

test('a label outside a matcher, or one that is missing, is refused', () => {
  expect(() => fillQuery('up > $x', () => '1')).toThrow('only in the quoted value');
  expect(() => fillQuery('up{a="$x"}', () => undefined)).toThrow('no "x" label');
});

test('globs agree with regular expressions', () => {
  const of = (letters) => fc.string({ unit: fc.constantFrom(...letters), maxLength: 6 });
  fc.assert(
    fc.property(of('aB*?'), of('Ab'), (glob, text) => {
      const pattern = new RegExp(`^${glob.replaceAll('?', '.').replaceAll('*', '.*')}$`, 'i');
      expect(globMatches(glob, text)).toBe(pattern.test(text));
    }),
  );
});

test.for([
  ['list[type=ready].status', ['True']],
  ['{.list[?(@.type=="Ready")].status}', ['True']],
  ['list[*].type', ['Ready', 'Other']],
  ['list[1].type', ['Other']],
  ['labels["a.b/c"]', ['0']],
  ['labels.constructor.name', []],
])('reads the field %s', ([path, values]) => {
  expect(
    valuesAt({ list: [{ type: 'Ready', status: 'True' }, { type: 'Other' }], labels: { 'a.b/c': 0 } }, path),
  ).toEqual(values);
});
