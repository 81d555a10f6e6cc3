import { quantile, type Sample, trendOf } from '../../series.ts';

/** A query repeats a sample until the next scrape, and for minutes after a container has ended. */
export function withoutRepeats(samples: readonly Sample[]): Sample[] {
  return samples.filter(({ value }, index) => value !== samples[index - 1]?.value);
}

/** The growth per second, if it is steady and has not levelled off as a warming cache does. */
export function steadyClimb(samples: readonly Sample[]): number | undefined {
  const distinct = withoutRepeats(samples);
  if (distinct.length < 4) return undefined;
  const { perSecond, fit } = trendOf(distinct);
  const lately = trendOf(distinct.slice(-Math.max(3, Math.ceil(distinct.length / 3)))).perSecond;
  return perSecond > 0 && fit >= 0.85 && lately >= perSecond / 2 ? perSecond : undefined;
}

/** The same, for something that must still be growing at the last sample. */
export function ongoingClimb(samples: readonly Sample[]): number | undefined {
  const [first, changed, last] = [samples[0], withoutRepeats(samples).at(-1), samples.at(-1)];
  if (!first || !changed || !last || last.at - changed.at > (last.at - first.at) / 4) return undefined;
  return steadyClimb(samples);
}

export function medianOf(samples: readonly Sample[]): number {
  return quantile(
    samples.map(({ value }) => value),
    0.5,
  );
}
