import { uniqueBy } from '../diagnose/collections.ts';
import type { Blindspot } from '../diagnose/world.ts';
import type { ClusterSource } from '../domain/ports.ts';
import { isSignal } from '../domain/queries.ts';
import type { Gap } from '../domain/report.ts';
import { signalSources } from '../domain/signals.ts';
import { compareText, listOf } from '../domain/text.ts';

const MAX_GAPS = 20;

export function skippedGaps({ skipped = [] }: Pick<ClusterSource, 'skipped'>): Gap[] {
  return skipped.map((reason) => ({ source: 'kubernetes', reason }));
}

/** One gap for each reason. Kinds that a file leaves out share one. */
export function gapsOf(blindspots: readonly Blindspot[]): Gap[] {
  const leftOut = new Set<string>();
  const gaps: Gap[] = [];
  for (const { query, read } of blindspots) {
    if (query && isSignal(query)) gaps.push({ source: signalSources[query.type], reason: read.reason });
    else if (read.obstacle === 'left-out' && query && 'kind' in query) leftOut.add(query.kind);
    else gaps.push({ source: 'kubernetes', reason: read.reason });
  }
  const distinct = uniqueBy(gaps, ({ reason }) => reason).sort((a, b) => compareText(a.reason, b.reason));
  const more = distinct.length - MAX_GAPS;
  return [
    ...distinct.slice(0, MAX_GAPS),
    ...(more > 0 ? [{ source: 'kubernetes', reason: `${more} more reads gave no answer.` }] : []),
    ...(leftOut.size
      ? [{ source: 'kubernetes', reason: `Not in the input, so not checked: ${listOf([...leftOut].sort(), 30)}.` }]
      : []),
  ];
}
