import { expect, it } from 'vitest';
import { citeSeries, latest, promSelector, quantile, trendOf } from './series.ts';

it('keeps label values text', () => {
  expect(promSelector({ pod: 'a"} or up{b="\n', job: undefined })).toBe(String.raw`{pod="a\"} or up{b=\"\n"}`);
});

it('reads infinity', () => {
  expect(latest({ labels: {}, points: [[1, '+Inf']] })).toBe(Number.POSITIVE_INFINITY);
});

it('gives quantiles and a trend', () => {
  expect(quantile([4, 1, 3, 2], 0.5)).toBe(2.5);
  expect(trendOf([0, 1, 2].map((n) => ({ at: n * 1000, value: 3 * n })))).toEqual({ perSecond: 3, fit: 1 });
});

it('cites a long series in a line, with a peak that falls between the shown values, and a cut', () => {
  const points = Array.from({ length: 15 }, (_, n) => [n * 60, n === 1 ? '99' : `${n}`]);
  expect(citeSeries('up', [{ labels: { __name__: 'up', job: 'a' }, points, incomplete: 'cut' }]).excerpt).toBe(
    'up{job="a"}: 0 2 4 6 8 10 12 14 (over 14 min; min 0, max 99)\n[cut]',
  );
});
