import type { Series } from '../../../domain/signals.ts';
import { clip } from '../../../domain/text.ts';
import type { Citation } from '../../../evidence/book.ts';
import { narrow } from '../../promql/narrow.ts';
import type { Expr } from '../../promql/parse.ts';
import { partsOf } from '../../promql/parts.ts';
import { oneLine } from '../../promql/selectors.ts';
import { citeSeries, formatNumber, latest, quantile, samplesOf } from '../../series.ts';
import { MINUTE, SECOND } from '../../time.ts';
import type { World } from '../../world.ts';
import { history, isCurrent, labelText } from './queries.ts';

const MAX_PARTS = 6;
const MIN_BASELINE_SAMPLES = 5;

export interface Values {
  /** One sentence for each part, the main one first. */
  sentences: string[];
  /** The main part in a few words: "0.31, against a usual 0.01". */
  headline?: string;
  evidence: Citation[];
}

interface Reading {
  series: Series;
  now: number;
  usual: number;
}

function readingOf(series: Series, since: number): Reading {
  const before = samplesOf(series).filter(({ at }) => at < since);
  const values = before.length >= MIN_BASELINE_SAMPLES ? before.map(({ value }) => value) : [];
  return { series, now: latest(series), usual: quantile(values, 0.5) };
}

function departure({ now, usual }: Reading): number {
  return Math.abs(now - usual) || 0;
}

function describe({ now, usual }: Reading): string {
  const [ours, theirs] = [formatNumber(now), formatNumber(usual)];
  if (Number.isNaN(usual)) return ours;
  if (ours === theirs) return `${ours}, as usual`;
  return now / usual >= 1.5 && usual > 0
    ? `${ours}, ${formatNumber(Number((now / usual).toPrecision(2)))} times its usual ${theirs}`
    : `${ours}, against a usual ${theirs}`;
}

/** Each part of the expression over time, for these labels, and against its own median before `since`. */
export function valuesOfParts(world: World, expr: Expr, labels: Record<string, string>, since: number): Values {
  const from = (since - Math.max(30 * MINUTE, world.now - since)) / SECOND;
  const values: Values = { sentences: [], evidence: [] };
  for (const [index, part] of partsOf(expr).slice(0, MAX_PARTS).entries()) {
    const query = oneLine(narrow(part, labels));
    const all = history(world, query);
    if (!all) continue;
    const readings = all
      .filter((series) => isCurrent(world, series))
      .map((series) => readingOf(series, since))
      .sort((a, b) => departure(b) - departure(a));
    const shown = [...readings.map(({ series }) => series), ...all.filter((series) => !isCurrent(world, series))]
      .map((series) => ({ ...series, points: series.points.filter(([time]) => time >= from) }))
      .filter(({ points }) => points.length > 0);
    values.evidence.push(citeSeries(query, shown));
    const [first] = readings;
    const name = clip(oneLine(part.text), 90);
    const which =
      first && readings.length > 1 ? ` (${labelText(first.series.labels)}, of ${readings.length} series)` : '';
    values.sentences.push(first ? `${name} is ${describe(first)}${which}.` : `${name} has no series now.`);
    if (index === 0 && first) values.headline = describe(first);
  }
  return values;
}
