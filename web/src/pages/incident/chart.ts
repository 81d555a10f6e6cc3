import uPlot from 'uplot';
import 'uplot/dist/uPlot.min.css';
import { figure, type Plotted } from './plot-data.ts';
import { clockOf } from './timeline.tsx';

export interface Marks {
  threshold: number | null;
  /** Times in seconds since the epoch. */
  change: number | null;
  fired: number | null;
}

const height = 190;
const powersOfTwo = Array.from({ length: 53 }, (_, power) => 2 ** power);

/** A canvas cannot read CSS variables, so the browser resolves each to a colour first. */
function colourOf(element: HTMLElement, name: string): string {
  element.style.color = `var(--plot-${name})`;
  const { color } = getComputedStyle(element);
  element.style.color = '';
  return color;
}

function rule({ ctx }: uPlot, colour: string, from: [number, number], to: [number, number]): void {
  ctx.save();
  ctx.strokeStyle = colour;
  ctx.lineWidth = 1.5 * uPlot.pxRatio;
  ctx.setLineDash([4 * uPlot.pxRatio, 3 * uPlot.pxRatio]);
  ctx.beginPath();
  ctx.moveTo(...from);
  ctx.lineTo(...to);
  ctx.stroke();
  ctx.restore();
}

/** Each mark has a row of its own above the plot, so that two close in time stay readable. */
function markTime(chart: uPlot, colour: string, time: number | null, text: string, row: number): void {
  if (time === null) return;
  const { ctx, bbox } = chart;
  const x = chart.valToPos(time, 'x', true);
  const top = (2 + row * 13) * uPlot.pxRatio;
  const isRight = x > bbox.left + bbox.width / 2;
  rule(chart, colour, [x, top], [x, bbox.top + bbox.height]);
  ctx.save();
  ctx.font = `600 ${11 * uPlot.pxRatio}px system-ui, sans-serif`;
  ctx.fillStyle = colour;
  ctx.textAlign = isRight ? 'right' : 'left';
  ctx.textBaseline = 'top';
  ctx.fillText(text, x + (isRight ? -5 : 5) * uPlot.pxRatio, top);
  ctx.restore();
}

function options(
  element: HTMLElement,
  { times, lines, inBytes }: Plotted,
  { threshold, change, fired }: Marks,
): uPlot.Options {
  const colour = (name: string): string => colourOf(element, name);
  const font = '11px system-ui, sans-serif';
  const axis = { stroke: colour('text'), font, grid: { stroke: colour('grid'), width: 1 }, ticks: { show: false } };
  const ends = [times[0], times.at(-1), change, fired].filter((time) => typeof time === 'number');
  const [start, end] = [Math.min(...ends), Math.max(...ends)];
  const margin = Math.max((end - start) * 0.04, 5);
  const clock = (time: number, step: number): string => clockOf(time * 1000).slice(0, step < 60 ? 8 : 5);

  function drawMarks(chart: uPlot): void {
    if (threshold !== null) {
      const y = chart.valToPos(threshold, 'y', true);
      rule(chart, colour('threshold'), [chart.bbox.left, y], [chart.bbox.left + chart.bbox.width, y]);
    }
    // A label points to the middle, so the mark further out takes the upper row, where no line crosses it.
    const offCentre = (time: number | null): number => Math.abs((time ?? start) - (start + end) / 2);
    const changeRow = Number(offCentre(change) < offCentre(fired));
    markTime(chart, colour('change'), change, 'change', changeRow);
    markTime(chart, colour('fired'), fired, 'alert', 1 - changeRow);
  }

  return {
    width: element.clientWidth,
    height,
    padding: [30, 16, 0, 0],
    legend: { show: false },
    cursor: { show: false },
    scales: {
      x: { range: [start - margin, end + margin] },
      y: {
        range: (_, low, high) =>
          uPlot.rangeNum(Math.min(low, threshold ?? low, 0), Math.max(high, threshold ?? high), 0.1, true),
      },
    },
    axes: [
      { ...axis, size: 26, space: 70, values: (_, ticks, _axis, _space, step) => ticks.map((t) => clock(t, step)) },
      {
        ...axis,
        size: 52,
        ...(inBytes && { incrs: powersOfTwo }),
        values: (_, ticks) => ticks.map((tick) => figure(tick, inBytes)),
      },
    ],
    series: [
      {},
      ...lines.map((_, at) => ({
        stroke: colour(String(at)),
        width: 2,
        points: { show: times.length < 12, fill: colour(String(at)) },
        ...(lines.length === 1 && { fill: colour('area') }),
      })),
    ],
    hooks: { draw: [drawMarks] },
  };
}

/** Draws, and follows the element's width and the theme until the returned function is called. */
export function drawChart(element: HTMLElement, data: Plotted, marks: Marks): () => void {
  const draw = (): uPlot =>
    new uPlot(options(element, data, marks), [data.times, ...data.lines.map(({ values }) => values)], element);
  let chart = draw();
  function redraw(): void {
    chart.destroy();
    chart = draw();
  }
  const size = new ResizeObserver(() => chart.setSize({ width: element.clientWidth, height }));
  const chosenTheme = new MutationObserver(redraw);
  const systemTheme = matchMedia('(prefers-color-scheme: dark)');
  size.observe(element);
  chosenTheme.observe(document.documentElement, { attributes: true });
  systemTheme.addEventListener('change', redraw);
  return () => {
    size.disconnect();
    chosenTheme.disconnect();
    systemTheme.removeEventListener('change', redraw);
    chart.destroy();
  };
}
