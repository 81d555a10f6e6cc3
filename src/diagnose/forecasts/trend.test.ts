import fc from 'fast-check';
import { expect, test } from 'vitest';
import { growing, harmless, scoreOf } from './testing/families.ts';

const seeds = fc.array(fc.noBias(fc.integer()), { minLength: 3, maxLength: 3 });
const once = { numRuns: 1, endOnFailure: true };

test.each(Object.entries(growing))('growth is caught: %s', (_, family) => {
  fc.assert(
    fc.property(seeds, (some) => {
      const { series, moments, medianError } = scoreOf(family, some, 12);
      expect(series).toBe(1);
      expect(moments).toBeGreaterThan(0.8);
      expect(medianError).toBeLessThan(0.4);
    }),
    once,
  );
});

test.each(Object.entries(harmless))('nothing is raised: %s', (_, family) => {
  fc.assert(
    fc.property(seeds, (some) => scoreOf(family, some, 24).raised === 0),
    once,
  );
});
