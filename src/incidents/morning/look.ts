import { HOUR } from '../../diagnose/time.ts';
import type { Answer, Query } from '../../domain/queries.ts';
import type { Read } from '../../domain/reads.ts';
import { atLeast, type Morning, type Report } from '../../domain/report.ts';
import type { SweepScope } from '../../domain/sweeps.ts';
import type { Store } from '../../domain/work.ts';
import { freshNumbers, mapPlaceholders } from '../../engines/claims/placeholders.ts';
import { Gate, type GateOptions } from '../../evidence/gate.ts';
import { type OpenFinding, sweep } from '../sweep.ts';
import { compareLogs, type LogBaseline, type ReadLog } from './log-errors.ts';
import { firedSince, noisiest } from './night.ts';

/** What one sweep of the server's keeps for the next. A stored format. */
interface Baseline {
  at: number;
  open: OpenFinding[];
  logs: LogBaseline[];
  /** The alerts of its night. */
  alerts: string[];
}

export interface Look {
  report: Report;
  /** The id of the sweep that it was compared with. */
  against: string | undefined;
  baseline: Baseline;
  changed: boolean;
  /** Something that matters could not be read. */
  blind: boolean;
}

const dayMs = 24 * HOUR;
export const mostListed = 6;
const alertsKept = 1000;

/** Keeps the logs of running containers that the analyzers ask for, so that comparing them costs no read. */
class LogKeepingGate extends Gate {
  readonly logs = new Map<string, ReadLog>();

  override async read<Q extends Query>(query: Q): Promise<Read<Answer<Q>>> {
    const read = await super.read(query);
    const asked: Query = query;
    if (asked.type === 'logs' && !asked.previous) {
      const digest = (await super.read(asked)).value;
      if (digest) this.logs.set(`${asked.namespace}/${asked.pod}/${asked.container}`, { query: asked, digest });
    }
    return read;
  }
}

/** A workload that is only starting is as good as healthy, and would be news twice: once new, once resolved. */
function withoutStarting(report: Report): Report {
  const findings = report.findings.filter(({ cause, severity }) => cause !== 'starting' || severity !== 'info');
  const cited = (some: Report['findings']): Set<string> =>
    new Set(some.flatMap((each) => [each, ...each.path, each.change].flatMap((part) => part?.evidence ?? [])));
  const [before, after] = [cited(report.findings), cited(findings)];
  return { ...report, findings, evidence: report.evidence.filter(({ id }) => after.has(id) || !before.has(id)) };
}

function findingsChanged({ findings, resolved = [] }: Report, before: readonly OpenFinding[]): boolean {
  const earlier = new Map(before.map(({ fingerprint, severity }) => [fingerprint, severity]));
  const isNews = findings.some(({ fingerprint, severity }) => {
    const was = earlier.get(fingerprint);
    return was === undefined || !atLeast(was, severity);
  });
  return isNews || resolved.length > 0;
}

/** It names the cluster, since each has a report. Findings are listed right below, so it repeats none. */
function summaryOf({ summary, findings }: Report, { cluster, namespace }: SweepScope, blind: boolean): string {
  const lead = `Sweep of ${namespace === null ? '' : `${namespace} in `}${cluster}:`;
  if (findings.length === 0) return `${lead} ${summary}`;
  const [tally] = summary.split(/(?<=\.) /);
  return `${lead} ${tally}${blind ? ' Not everything could be read.' : ''}`;
}

/** Sweeps the scope, and adds what happened since its previous sweep. It stores nothing. */
export async function lookAround(store: Store, scope: SweepScope, options: GateOptions): Promise<Look> {
  const stored = await store.sweeps.baseline(scope);
  const previous = stored?.kept as Baseline | undefined;
  const gate = new LogKeepingGate(options);
  const { now } = gate;
  const { report, open, blind } = await sweep(
    gate,
    scope.namespace ?? undefined,
    previous?.open ?? [],
    withoutStarting,
  );
  // A secret that a later read revealed may still stand bare in an earlier log.
  const logs = compareLogs(gate.redactor.value([...gate.logs.values()]), previous, now);
  const fresh = freshNumbers(report);
  const since = previous?.at ?? now - dayMs;
  const night = await firedSince(store, scope, since);
  const day = since <= now - dayMs ? night : await firedSince(store, scope, now - dayMs);
  const { noisy, gaps } = await noisiest(day, store, options);
  const morning: Morning = {
    since: new Date(since).toISOString(),
    alerts: night.slice(0, mostListed),
    noisy,
    logErrors: logs.errors
      .slice(0, mostListed)
      .map((error) => ({ ...error, text: mapPlaceholders(error.text, (number) => fresh('logs', number)) })),
    omitted: { alerts: night.slice(mostListed).length, logErrors: logs.errors.slice(mostListed).length },
  };
  const alerts = night.slice(0, alertsKept).map(({ name, subject }) => `${name} ${subject}`);
  const usual = new Set(previous?.alerts);
  return {
    report: {
      ...report,
      summary: summaryOf(report, scope, blind),
      morning: gate.redactor.value(morning),
      gaps: [...report.gaps, ...gaps],
    },
    against: stored?.sweep,
    baseline: { at: now, open, logs: logs.baselines, alerts },
    changed:
      findingsChanged(report, previous?.open ?? []) || logs.errors.length > 0 || alerts.some((key) => !usual.has(key)),
    blind,
  };
}
