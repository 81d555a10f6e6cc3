import type { JSX } from 'preact';
import { useEffect, useMemo, useRef } from 'preact/hooks';
import type { Series } from '../../../../src/domain/signals.ts';
import { clip } from '../../../../src/domain/text.ts';
import type { Moment, Plot } from '../../../../src/domain/views.ts';
import { useApi } from '../../api.ts';
import { drawChart, type Marks } from './chart.ts';
import { cleaned } from './clean.ts';
import { Command, Part } from './parts.tsx';
import { figure, inWords, plotted } from './plot-data.ts';
import { clockOf } from './timeline.tsx';

function secondsOf(moment: Moment | undefined): number | null {
  return Date.parse(moment?.at ?? '') / 1000 || null;
}

function Figure({ series, expr, threshold, change, fired }: Marks & { series: Series[]; expr: string }): JSX.Element {
  const canvas = useRef<HTMLDivElement>(null);
  const data = useMemo(() => plotted(series, expr), [series, expr]);
  const [start = 0, end = 0] = [data.times[0], data.times.at(-1)];
  // A mark far from the samples would squeeze them into a corner.
  const reach = Math.max(end - start, 600);
  const near = (time: number | null): number | null =>
    time !== null && time >= start - reach && time <= end + reach ? time : null;
  const marks = { threshold, change: near(change), fired: near(fired) };
  useEffect(
    () => (canvas.current ? drawChart(canvas.current, data, marks) : undefined),
    [data, threshold, marks.change, marks.fired],
  );
  if (data.lines.length === 0) return <p class="rp-quiet">The query gave no numbers for this time.</p>;
  const incomplete = series.find((one) => one.incomplete)?.incomplete;
  const label = `A plot from ${clockOf(start * 1000)} to ${clockOf(end * 1000)}. The caption gives its values.`;
  return (
    <figure class="in-figure">
      <div ref={canvas} class="in-chart" role="img" aria-label={label} />
      <figcaption>
        <ul class="in-legend">
          {data.lines.map((line, at) => (
            <li key={at} data-key={at}>
              {clip(line.name, 120)}: {inWords(line, data.inBytes)}
            </li>
          ))}
          {threshold !== null && <li data-key="threshold">Threshold {figure(threshold, data.inBytes)}</li>}
          {marks.change !== null && <li data-key="change">Change at {clockOf(marks.change * 1000)}</li>}
          {marks.fired !== null && <li data-key="fired">Alert at {clockOf(marks.fired * 1000)}</li>}
        </ul>
        {series.length > data.lines.length && (
          <p class="rp-quiet">{`${data.lines.length} of ${series.length} series are drawn.`}</p>
        )}
        {incomplete && <p class="rp-quiet">Incomplete: {incomplete}</p>}
      </figcaption>
    </figure>
  );
}

interface Props {
  path: string;
  /** The metric is read again when this changes, rather than on every other incident's news. */
  version: string;
  moments: Moment[];
}

export function Metric({ path, version, moments }: Props): JSX.Element {
  const { data, error, reload } = useApi<Plot>(`${path}/plot`);
  const plot = useMemo(() => data && cleaned(data), [data]);
  const read = useRef(version);
  useEffect(() => {
    if (read.current !== version) reload();
    read.current = version;
  }, [version]);
  if (!plot || 'reason' in plot) {
    return (
      <Part title="The alert's metric" class="rp-panel in-metric">
        <p class="in-no-plot">{plot?.reason ?? error?.message ?? 'Reading the metric…'}</p>
      </Part>
    );
  }
  return (
    <Part title={`The metric behind ${plot.alert}`} class="rp-panel in-metric">
      <Figure
        series={plot.series}
        expr={plot.expr}
        threshold={plot.threshold}
        change={secondsOf(moments.find(({ blamed }) => blamed))}
        fired={secondsOf(moments.findLast(({ type }) => type === 'alert-fired'))}
      />
      <Command text={plot.expr} />
    </Part>
  );
}
