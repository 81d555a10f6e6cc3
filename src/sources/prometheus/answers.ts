import { z } from 'zod';
import type { Rule, ScrapeTarget, Series } from '../../domain/signals.ts';

/** Go writes an empty list as null. */
function list<T>(item: z.ZodType<T>): z.ZodType<T[]> {
  return z
    .array(item)
    .nullish()
    .transform((items) => items ?? []);
}

const labels = z
  .record(z.string(), z.string())
  .nullish()
  .transform((given) => given ?? {});
const point = z.tuple([z.number(), z.string()]);
const histogram = z
  .tuple([z.number(), z.object({ count: z.string() })])
  .transform(([time, { count }]): Series['points'][number] => [time, count]);

/** A native histogram is read as its count. */
const series = z
  .object({
    metric: labels,
    value: point.optional(),
    values: list(point),
    histogram: histogram.optional(),
    histograms: list(histogram),
  })
  .transform(({ metric, value, values, histogram, histograms }): Series => {
    const only = value ?? histogram;
    return { labels: metric, points: only ? [only] : values.length ? values : histograms };
  });

export const seriesData = z.union([
  z.object({ resultType: z.enum(['vector', 'matrix']), result: list(series) }).transform(({ result }) => result),
  z
    .object({ resultType: z.enum(['scalar', 'string']), result: point })
    .transform(({ result }): Series[] => [{ labels: {}, points: [result] }]),
]);

const rule = z.object({
  type: z.string().optional(),
  name: z.string(),
  query: z.string(),
  duration: z.number().optional(),
  keepFiringFor: z.number().optional(),
  keep_firing_for: z.number().optional(),
  labels,
  lastError: z.string().optional(),
});

export const rulesData = z
  .object({ groups: list(z.object({ name: z.string(), interval: z.number().optional(), rules: list(rule) })) })
  .transform(({ groups }) =>
    groups.flatMap((group) =>
      group.rules.map(
        (given): Rule => ({
          type: given.type === 'recording' ? 'recording' : 'alerting',
          name: given.name,
          group: group.name,
          expr: given.query,
          forSeconds: given.duration ?? 0,
          keepFiringForSeconds: given.keepFiringFor ?? given.keep_firing_for ?? 0,
          intervalSeconds: group.interval || 60,
          labels: given.labels,
          ...(given.lastError && { lastError: given.lastError }),
        }),
      ),
    ),
  );

const target = z
  .object({
    labels,
    scrapeUrl: z.string(),
    scrapePool: z.string().optional(),
    health: z.enum(['up', 'down', 'unknown']).catch('unknown'),
    lastError: z.string().optional(),
  })
  .transform(
    ({ labels, scrapeUrl, scrapePool, health, lastError }): ScrapeTarget => ({
      labels,
      url: scrapeUrl,
      pool: scrapePool,
      health,
      ...(lastError && { lastError }),
    }),
  );

export const targetsData = z.object({ activeTargets: list(target) }).transform(({ activeTargets }) => activeTargets);

export const valuesData = list(z.string());

export interface Envelope<T> {
  data: T;
  /** Why the data may not be all there is. */
  partial?: string;
}

/** Warnings that start with "PromQL" are advice on the expression; any other tells of data that is missing. */
export function envelope<T>(data: z.ZodType<T>): z.ZodType<Envelope<T>> {
  return z
    .object({ status: z.literal('success'), data, warnings: list(z.string()), isPartial: z.boolean().optional() })
    .transform((given) => ({
      data: given.data as T,
      partial:
        given.warnings.find((warning) => !warning.startsWith('PromQL ')) ??
        (given.isPartial ? 'some storage nodes did not answer' : undefined),
    }));
}
