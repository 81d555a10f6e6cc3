/** `java.io.IOException: ...`, `TypeError [CODE]: ...`, `Exception in thread "main" ...` */
export const EXCEPTION_LINE =
  /^(?:Exception in thread |Unhandled exception|Uncaught |\[?[\w$.]{0,200}(?:Error|Exception|Throwable)(?: \[\w+\]| \([\w-]+\))?(?::|$))/;
export const PYTHON_FRAME = /^[ |]+File ".*", line \d/;
export const RUBY_START = /^[^\s:]+:\d+:in [`']/;
export const RUST_START = /^thread '[^']*' (?:\(\d+\) )?panicked at /;
const CAUSE_LINE = /^(?:Caused by: |\s*\[cause\]: |\s*---> )/;
const GAP = '…';

/** The deepest exception of a stack trace, with its message. */
export function rootCause(trace: string): string {
  const lines = trace.split('\n');
  const at = rootIndex(lines);
  const line = (lines[at] ?? '').replace(CAUSE_LINE, '').replace(/^[ |]+/, '');
  const text = line.replace(/^(?:Exception in thread "[^"]*" |Unhandled exception\. )/, '').trim();
  const next = lines[at + 1]?.trim() ?? '';
  return text.endsWith(':') && !next.startsWith('at ') ? `${text} ${next}`.trim() : text;
}

/** At most `limit` characters. A line keeps both its ends; a trace keeps its head, its root cause and its end. */
export function shorten(text: string, limit: number): string {
  if (text.length <= limit) return text;
  if (!text.includes('\n')) return shortenLine(text, limit);
  const lines = text.split('\n').map((line) => shortenLine(line, Math.floor(limit / 4)));
  const kept = new Set<number>();
  let room = limit;
  for (const at of byImportance(lines)) {
    const line = lines[at];
    if (line === undefined || kept.has(at)) continue;
    room -= line.length + GAP.length + 2;
    if (room < 0) break;
    kept.add(at);
  }
  return lines.flatMap((line, at) => (kept.has(at) ? [line] : kept.has(at - 1) ? [GAP] : [])).join('\n');
}

function shortenLine(line: string, limit: number): string {
  if (line.length <= limit) return line;
  const end = Math.floor(limit / 3);
  const head = line.slice(0, limit - end - 1).replace(/[\ud800-\udbff]$/, '');
  return head + GAP + line.slice(line.length - end).replace(/^[\udc00-\udfff]/, '');
}

function byImportance(lines: readonly string[]): number[] {
  const root = rootIndex(lines);
  const last = lines.length - 1;
  const firstFrame = lines.findIndex((line) => PYTHON_FRAME.test(line));
  const causes = lines.flatMap((line, at) => (CAUSE_LINE.test(line) || EXCEPTION_LINE.test(line) ? [at] : []));
  // Python prints the frames before the exception, the others after it.
  const step = firstFrame < 0 ? 1 : -1;
  const outwards = lines.slice(0, 100).flatMap((_, n) => [root + step * (n + 1), n + 1, last - n - 1]);
  return [0, root, last, firstFrame, root + step, ...causes.slice(0, 1), ...causes.slice(-4), ...outwards];
}

function rootIndex(lines: readonly string[]): number {
  const first = lines[0] ?? '';
  if (RUST_START.test(first)) return first.endsWith(':') && lines.length > 1 ? 1 : 0;
  if (RUBY_START.test(first)) return lines.findLastIndex((line) => RUBY_START.test(line));
  const frame = lines.findIndex((line) => PYTHON_FRAME.test(line));
  if (frame >= 0 || first.startsWith('Traceback')) {
    const raised = lines.findIndex((line, at) => at > Math.max(frame, 0) && /^[A-Za-z_][\w.]*(?::|$)/.test(line));
    return raised >= 0
      ? raised
      : Math.max(
          0,
          lines.findLastIndex((line) => /^[ |]+[\w.]+: /.test(line)),
        );
  }
  const cause = lines.findLastIndex((line) => CAUSE_LINE.test(line));
  if (cause >= 0) return cause;
  // Node's source excerpt ends with a caret.
  const caret = /^\s*\^+$/.test(lines[2] ?? '') ? 2 : -1;
  const raised = lines.findIndex((line, at) => at > caret && (caret < 0 ? EXCEPTION_LINE.test(line) : line !== ''));
  return Math.max(0, raised);
}
