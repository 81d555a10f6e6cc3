import { plainLine } from '../channels/render/plain.ts';
import { type Format, render } from '../channels/render/render.ts';
import type { TextOptions } from '../channels/render/text.ts';
import { LookoutError } from '../domain/errors.ts';
import type { Report } from '../domain/report.ts';

const widestReadable = 120;
const progressAfterMs = 400;

/** A pipe gets whole lines and no colour, so that grep and log viewers work. */
export function textOptions(stream: { isTTY?: boolean; columns?: number }, env: NodeJS.ProcessEnv): TextOptions {
  if (!stream.isTTY) return {};
  return { width: Math.min(stream.columns || 80, widestReadable), colour: !env.NO_COLOR && env.TERM !== 'dumb' };
}

export function printReport(report: Report, format: Format): Promise<void> {
  return print(render(report, format, textOptions(process.stdout, process.env)));
}

/** Resolves once all is flushed. A reader that has seen enough, such as `head`, is no failure. */
export function print(text: string): Promise<void> {
  return new Promise((resolve, reject) => {
    process.stdout.write(text, (error) => {
      if (!error || (error as NodeJS.ErrnoException).code === 'EPIPE') return resolve();
      const message = `Cannot write the report: ${error.message}.`;
      reject(new LookoutError('input', { message, hint: 'Send the output somewhere else.' }));
    });
  });
}

/** One line on standard error. */
export function printNote(text: string): void {
  process.stderr.write(`lookout: ${plainLine(text)}\n`);
}

/** On a terminal, shows the message while the work is slow, and erases it afterwards. */
export async function withProgress<T>(message: string, work: Promise<T>): Promise<T> {
  if (!process.stderr.isTTY || process.env.TERM === 'dumb') return work;
  let shown = false;
  const timer = setTimeout(() => {
    shown = true;
    process.stderr.write(message);
  }, progressAfterMs);
  try {
    return await work;
  } finally {
    clearTimeout(timer);
    if (shown) process.stderr.write('\r\x1b[K');
  }
}
