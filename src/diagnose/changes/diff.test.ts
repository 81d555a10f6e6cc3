import { expect, test } from 'vitest';
import { diff } from '../../domain/field-paths.ts';
import { managerOf } from './managers.ts';
import { describeField } from './touches.ts';

const a = { name: 'A', value: '1' };
const b = { name: 'B', value: '2' };

test('list items are matched by name', () => {
  expect(diff({ env: [a, b] }, { env: [b, a] })).toEqual([]);
  expect(diff({ env: [a, b] }, { env: [{ ...a, value: '3' }] }).map(describeField)).toEqual([
    'env[A].value: 1 -> 3',
    'env[B]: 2 -> (removed)',
  ]);
});

test('of a script, only the lines that differ are shown', () => {
  expect(diff({ args: ['-c', 'one\ntwo\nthree'] }, { args: ['-c', 'one\n2\nthree'] }).map(describeField)).toEqual([
    'args[1]: two -> 2',
  ]);
});

test('the author is the manager that owns the field, not the latest one', () => {
  const owning = (name) => ({ 'f:env': { [`k:{"name":"${name}"}`]: { '.': {}, 'f:value': {} } } });
  const managedFields = [
    { manager: 'helm', time: '2026-01-01T00:00:00Z', fieldsV1: owning('A') },
    { manager: 'kubectl-edit', time: '2026-02-01T00:00:00Z', fieldsV1: owning('B') },
  ];
  const [{ segments }] = diff({ env: [a] }, { env: [{ ...a, value: '3' }] });
  expect(managerOf({ metadata: { managedFields } }, segments).manager).toBe('helm');
});
