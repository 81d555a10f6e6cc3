import type { LogDigest, LogSpan, LogTemplate } from '../../domain/logs.ts';

/** Where things stand in a log, counted in entries. Order is all that it uses: times may be missing or all alike. */
export class Timeline {
  readonly spans: readonly LogSpan[];
  /** The entries in each span. */
  readonly entries: readonly number[];
  readonly total: number;
  readonly #lines: number;

  constructor({ spans = [{ line: 1 }], templates, lines }: LogDigest) {
    this.spans = spans;
    this.#lines = lines;
    const known = this.spread(templates);
    const entries = spans.map(({ line }, span) => this.endOf(span) + 1 - line);
    // Counted from the lines, since a crowded digest leaves templates out.
    for (const template of templates) {
      const more = template.last.text.split('\n').length - 1;
      if (more === 0) continue;
      for (const [span, count] of this.spread([template]).entries())
        entries[span] = (entries[span] ?? 0) - count * more;
    }
    this.entries = entries.map((count, span) => Math.max(count, known[span] ?? 0));
    this.total = sum(this.entries);
  }

  /** The last line of a span. */
  endOf(span: number): number {
    return (this.spans[span + 1]?.line ?? this.#lines + 1) - 1;
  }

  spanOf(line: number): number {
    return Math.max(
      0,
      this.spans.findLastIndex((span) => span.line <= line),
    );
  }

  /** About how many entries come before this line. */
  before(line: number): number {
    const span = this.spanOf(line);
    const start = this.spans[span]?.line ?? 1;
    const part = (line - start) / Math.max(1, this.endOf(span) + 1 - start);
    return sum(this.entries.slice(0, span)) + part * (this.entries[span] ?? 0);
  }

  /** How many entries of these templates each span holds. */
  spread(templates: readonly LogTemplate[]): number[] {
    const counts = this.spans.map(() => 0);
    for (const { spread, first, last, count } of templates) {
      const pairs = spread?.entries() ?? [first, last].slice(0, count).map(({ line }) => [this.spanOf(line), 1]);
      for (const [span = 0, entries = 0] of pairs) counts[span] = (counts[span] ?? 0) + entries;
    }
    return counts;
  }
}

export function sum(numbers: readonly number[]): number {
  return numbers.reduce((total, number) => total + number, 0);
}
