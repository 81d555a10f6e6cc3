import { expect, it } from 'vitest';
import { allowlistOf } from './profiles.ts';
import { breachOf } from './rules.ts';

const shop = { oneOf: ['shop'] };
const forbidden = { forbidden: true };

it.each([
  [{ a: shop }, [{ a: 'shop' }, { a: ['shop'], b: 1 }], [{}, { a: null }, { a: [] }, { a: ['shop', 'x'] }]],
  [{ a: shop }, [], [{ a: 'shop', A: 'x' }, { a: { b: 'shop' } }]],
  [{ a: { pattern: 'x|y' } }, [{ a: 'x' }, { a: 'y' }], [{ a: 'xz' }, { a: 'zy' }, { a: 'x\n' }, { a: 1 }]],
  [{ a: { max: 9 } }, [{ a: 1 }, { a: 9 }], [{ a: 10 }, { a: 0 }, { a: -1 }, { a: '5' }, {}]],
  [{ a: forbidden }, [{}, { b: 1 }], [{ a: null }, { a: [] }, { a: false }, { A: 1 }]],
  [
    { 'f.ns': shop },
    [{ f: { ns: 'shop' } }, { f: [{ ns: 'shop' }] }],
    [{}, { f: {} }, { f: [{ ns: 'shop' }, {}] }, { f: { ns: 'shop', NS: 'x' } }, { f: { ns: 'shop' }, 'f.ns': 'x' }],
  ],
  [{ 'f.url': forbidden }, [{}, { f: {} }, { f: null }, { f: [] }], [{ f: [{ url: 1 }] }, { f: '{"url":1}' }]],
  [{ constructor: forbidden }, [{}], [{ constructor: 1 }]],
])('holds arguments to %j', (rules, good, bad) => {
  expect([...good, ...bad].filter((input) => breachOf(input, rules))).toEqual(bad);
});

it("keeps a profile's other rules when one is narrowed", () => {
  const tools = { query_prometheus: { arguments: { datasourceUid: shop } } };
  expect(allowlistOf({ profile: 'grafana', tools }).get('query_prometheus')).toEqual({
    arguments: { datasourceUid: shop, projectName: forbidden },
    writes: false,
  });
});
