import type { Report } from '../../domain/report.ts';
import { renderMarkdown } from './markdown.ts';
import { visibleJson } from './plain.ts';
import { renderText, type TextOptions } from './text.ts';

export type Format = 'text' | 'markdown' | 'json';

/** The result ends with a newline. */
export function render(report: Report, format: Format, options?: TextOptions): string {
  if (format === 'json') return `${visibleJson(report, 2)}\n`;
  return format === 'markdown' ? renderMarkdown(report) : renderText(report, options);
}
