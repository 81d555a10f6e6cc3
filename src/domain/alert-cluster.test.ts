import { expect, it } from 'vitest';
import { clusterOfAlert, overlap } from './alert-cluster.ts';

const eu = { name: 'prod-eu', alertLabels: { cluster: 'eu-1', env: 'prod' } };
const us = { name: 'us', alertLabels: 'by-name' };

it.each([
  [{ cluster: 'eu-1', env: 'prod', pod: 'a' }, [eu, us], 'prod-eu'],
  [{ cluster: 'us', env: 'test' }, [eu, us], 'us'],
  [{ cluster: 'eu-1' }, [eu, us], undefined],
  [{ cluster: 'prod-eu' }, [eu, us], undefined],
  [{}, [eu], undefined],
  [{}, [us], 'us'],
  [{ cluster: 'asia' }, [{ name: 'file' }], 'file'],
])('gives an alert with %j its cluster', (labels, clusters, name) => {
  const placed = clusterOfAlert(labels, clusters);
  expect([placed.cluster?.name, placed.doubt]).toEqual([name, undefined]);
});

it('takes labels to overlap unless one of them differs', () => {
  expect(overlap(eu, us)).toBe(false);
  expect(overlap(eu, { name: 'eu-1' })).toBe(true);
  expect(overlap(us, { name: 'b', alertLabels: { region: 'west' } })).toBe(true);
});
