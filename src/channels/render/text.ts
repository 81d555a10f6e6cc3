import picocolors from 'picocolors';
import type { Report } from '../../domain/report.ts';
import { type Exhibit, type Headline, labelOf, outline } from './outline.ts';
import type { Item, Row } from './rows.ts';

export interface TextOptions {
  /** Wraps prose to this many columns. Commands are never wrapped, so that they can be copied. */
  width?: number;
  colour?: boolean;
}

interface Style {
  width: number;
  paint: ReturnType<typeof picocolors.createColors>;
}

const gutter = 10;

const hues = {
  critical: 'red',
  warning: 'yellow',
  info: 'blue',
  healthy: 'green',
  inconclusive: 'yellow',
  degraded: 'yellow',
  concluded: 'cyan',
  waiting: 'magenta',
} as const satisfies Record<Headline['level'], string>;

/** Breaks at spaces only, so that names, images and URLs stay whole. Later lines start with `hang`. */
function wrap(text: string, width: number, hang = ''): string[] {
  const [first = '', ...words] = text.match(/ *[^ ]+/g) ?? [];
  const lines: string[] = [];
  let line = first;
  for (const word of words) {
    const fits = line.length + word.length <= width;
    if (!fits) lines.push(line);
    line = fits ? line + word : hang + word.trimStart();
  }
  return [...lines, line];
}

function beside(label: string, indent: number, lines: string[]): string[] {
  return lines.map((line, at) => (at === 0 ? label : ' '.repeat(indent)) + line);
}

function headlineLines(headline: Headline, { width, paint }: Style, emphasise = paint.bold): string[] {
  const word = labelOf(headline);
  const indent = Math.max(gutter, word.length + 2);
  const label = paint.bold(paint[hues[headline.level]](word)) + ' '.repeat(indent - word.length);
  return beside(label, indent, wrap(headline.text, width - indent).map(emphasise));
}

function itemLines(item: Item, hang: string, { width, paint }: Style): string[] {
  const room = width - gutter;
  if (item.type === 'command') return [`  ${paint.cyan(item.text)}`];
  if (item.type === 'prose') return wrap(`${item.text} ${item.cites.map((id) => `[${id}]`).join('')}`, room, hang);
  const [from, to] = [paint.green(item.from), paint.red(item.to)];
  const values = `${item.from} -> ${item.to}`.length;
  if (item.path.length + values + 4 <= room) return [`  ${item.path}: ${from} -> ${to}`];
  return [`  ${item.path}:`, ...(values + 4 <= room ? [`    ${from} -> ${to}`] : [`       ${from}`, `    -> ${to}`])];
}

function rowLines({ label, items }: Row, style: Style): string[] {
  const isList = items.filter(({ type }) => type === 'prose').length > 1;
  const indent = label.length < gutter ? gutter : label.length + 2;
  const narrowed = { ...style, width: style.width - indent + gutter };
  const lines = items.flatMap((item) => itemLines(item, isList ? '  ' : '', narrowed));
  return beside(style.paint.bold(label) + ' '.repeat(indent - label.length), indent, lines);
}

/** The bar marks each quoted line, so that a log cannot pose as part of the report. */
function exhibitLines({ id, query, lines }: Exhibit, indent: number, { width, paint }: Style): string[] {
  const quoted = lines
    .flatMap((line) => wrap(line, width - indent - 2, '  '))
    .map((line) => `${paint.dim('│')} ${line}`);
  return beside(`[${id}]`.padEnd(indent), indent, [paint.cyan(query), ...quoted]);
}

export function renderText(report: Report, { width = Infinity, colour = false }: TextOptions = {}): string {
  const style: Style = { width: Math.max(width, 40), paint: picocolors.createColors(colour) };
  const { answer, lead, index, night, findings, model, rows, evidence, footer } = outline(report);
  const draw = (some: Row[]): string[] => some.flatMap((row) => rowLines(row, style));
  const blocks = [
    draw(answer),
    lead ? headlineLines(lead, style) : [],
    index.flatMap((entry) => headlineLines(entry, style, String)),
    draw(night),
    ...findings.map((finding) => [...headlineLines(finding.headline, style), ...draw(finding.rows)]),
    draw(model),
    draw(rows),
  ];
  const indent = evidence.reduce((widest, { id }) => Math.max(widest, id.length + 3), 0);
  if (evidence.length > 0) {
    blocks.push([style.paint.bold('Evidence'), ...evidence.flatMap((item) => exhibitLines(item, indent, style))]);
  }
  blocks.push(footer.flatMap((line) => wrap(line, style.width)).map(style.paint.dim));
  const paragraphs = blocks.filter((lines) => lines.length > 0).map((lines) => lines.join('\n'));
  return `${paragraphs.join('\n\n')}\n`;
}
