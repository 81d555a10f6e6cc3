import fc from 'fast-check';
import { beforeAll, expect, test } from 'vitest';
import { backtest, tune } from './backtest.ts';
import { narrow } from './narrow.ts';
import { loadPromql, parsePromql } from './parse.ts';
import { partsOf } from './parts.ts';
import { oneLine } from './selectors.ts';

beforeAll(loadPromql);

test.each([
  ['rate(a{x="1"}[5m] offset 1h) > 2', 'rate(a{x="1",P}[5m] offset 1h) > 2'],
  ['sum by (pod) (a) / sum(b)', 'sum by (pod) (a{P}) / sum(b)'],
  ['max without (pod) (a)', 'max without (pod) (a)'],
  ['a > scalar(b)', 'a{P} > scalar(b)'],
  ['topk(3, a)', 'topk(3, a)'],
  ['(a > 1) unless on (node) (b)', '(a{P} > 1) unless on (node) (b)'],
  ['a * on (ip) group_left (pod) b', 'a * on (ip) group_left (pod) b'],
  ['a * on (ip) group_right b', 'a * on (ip) group_right b{P}'],
  ['label_replace(a, "pod", "$1", "name", "(.*)")', 'label_replace(a, "pod", "$1", "name", "(.*)")'],
  ['{"a.b"} # why\n > 1', '{__name__="a.b",P} > 1'],
])('narrows %s', (source, expected) => {
  expect(oneLine(narrow(parsePromql(source), { pod: 'x' }))).toBe(expected.replaceAll('P', 'pod=~"x|"'));
});

test('any label stays one matcher of its own text', () => {
  fc.assert(
    fc.property(fc.string({ minLength: 1 }), fc.string({ minLength: 1 }), (label, value) => {
      const { metric, matchers } = parsePromql(oneLine(narrow(parsePromql('up'), { [label]: value })));
      expect([metric, matchers.map((matcher) => matcher.label)]).toEqual(['up', [label]]);
      expect(new RegExp(`^(?:${matchers[0].value})$`).exec(value)?.[0]).toBe(value);
    }),
  );
});

test('the parts are what is measured, then its terms', () => {
  const parts = partsOf(parsePromql('(a / b) > (2 * 0.1) and on (x) c > 0 unless absent(d)'));
  expect(parts.map(({ text }) => text)).toEqual(['a / b', 'c', 'd', 'a', 'b']);
});

/** One character a minute: # where the expression is true. */
const minutes = (marks) => ({
  labels: {},
  points: [...marks].flatMap((mark, at) => (mark === '#' ? [[at * 60, '1']] : [])),
});
const timing = (wait, keep) => ({ forSeconds: wait * 60, keepFiringForSeconds: keep * 60 });

test.each([
  ['#.##.###', 0, 0, '0-1 2-4 5-8'],
  ['#.##.###', 2, 0, '7-8'],
  ['#.#..#', 0, 1, '0-4 5-7'],
  ['###.#...#', 2, 2, '2-7'],
])('%s with for %im and keep_firing_for %im fires in minutes %s', (marks, wait, keep, expected) => {
  const firings = backtest(minutes(marks), 60, timing(wait, keep));
  expect(firings.map(({ start, end }) => `${start / 60}-${end / 60}`).join(' ')).toBe(expected);
});

test('blips call for "for", and a fault with short pauses for "keep_firing_for"', () => {
  const blips = minutes(`${'##........'.repeat(12)}##########`);
  expect(tune([blips], 60, timing(0, 0))).toEqual({ field: 'for', seconds: 120, firings: 1 });
  const pauses = minutes('######..'.repeat(12));
  expect(tune([pauses], 60, timing(0, 0))).toEqual({ field: 'keep_firing_for', seconds: 300, firings: 1 });
});
