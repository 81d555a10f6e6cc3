import { randomUUID } from 'node:crypto';
import { inContext } from '../diagnose/kubectl.ts';
import type { Evidence, Gap, Report } from '../domain/report.ts';
import { iso } from '../domain/text.ts';
import type { Sighting } from '../domain/tools.ts';
import type { Gate } from '../evidence/gate.ts';
import { renumber } from '../evidence/redact/placeholders.ts';
import { skippedGaps } from './report-gaps.ts';

/** Code's answer to the question itself, as opposed to a diagnosis. */
export interface Reply {
  subject: string;
  summary: string;
  seen: Sighting[];
  gaps: Gap[];
  proven: boolean;
  /** A source did not answer. */
  failed: boolean;
}

/** Numbered on from the report's own. */
export function asEvidence(seen: readonly Sighting[], { evidence, at }: Pick<Report, 'evidence' | 'at'>): Evidence[] {
  const last = evidence.reduce((most, { id }) => Math.max(most, Number(id.slice(1)) || 0), 0);
  return seen.map((each, index) => ({ id: `e${last + index + 1}`, at, ...each }));
}

/** A report that is `concluded` and has no finding is such an answer. */
export function reportOf({ subject, summary, seen, gaps, proven, failed }: Reply, gate: Gate, ms: number): Report {
  const at = iso(gate.now);
  const runnable = seen.map((each) => ({ ...each, query: inContext(each.query, gate.cluster.context) }));
  const told = {
    ...{ subject, summary, evidence: asEvidence(runnable, { evidence: [], at }) },
    gaps: [...skippedGaps(gate.cluster), ...gaps],
  };
  return {
    ...{ schema: 1, id: randomUUID(), at, revision: 1, final: true, alerts: [] },
    status: failed ? 'degraded' : proven ? 'concluded' : 'inconclusive',
    ...renumber(gate.redactor.value(told)),
    ...{ findings: [], runbooks: [], recalled: [], ruledOut: [] },
    cost: { ms: Math.round(ms), apiCalls: gate.calls, modelCalls: 0, inputTokens: 0, outputTokens: 0 },
  };
}
