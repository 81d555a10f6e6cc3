import { expect, test } from 'vitest';
import { nearest } from './near.ts';

test.for([
  ['checkot', 'checkout'],
  ['DB-URL', 'db_url'],
  ['aip', 'api'],
  ['settings-v2', 'settings'],
  ['orders-database', 'orders-db'],
  ['orders-frontend', undefined],
  ['postgres', undefined],
  ['web', undefined],
])('%s is taken for %s', ([wanted, meant]) => {
  expect(nearest(wanted, ['api', 'checkout', 'db_url', 'settings', 'redis', 'orders-db'])).toBe(meant);
});
