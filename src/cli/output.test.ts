import { expect, it } from 'vitest';
import { textOptions } from './output.ts';

it.each([
  [{}, {}, {}],
  [{ isTTY: true, columns: 90 }, {}, { width: 90, colour: true }],
  [{ isTTY: true, columns: 300 }, { NO_COLOR: '1' }, { width: 120, colour: false }],
  [{ isTTY: true, columns: 0 }, { TERM: 'dumb' }, { width: 80, colour: false }],
])('stream %j with %j gets %j', (stream, env, options) => {
  expect(textOptions(stream, env)).toEqual(options);
});
