import { randomUUID } from 'node:crypto';
import { setFlagsFromString } from 'node:v8';
import { LookoutError } from '../domain/errors.ts';
import type { ClusterSource } from '../domain/ports.ts';
import type { Report } from '../domain/report.ts';
import { iso, listOf, sentence } from '../domain/text.ts';
import { Gate } from '../evidence/gate.ts';
import { type ClusterOutcome, eachCluster } from '../fleet/each-cluster.ts';
import type { Config } from './config/schema.ts';

export interface Reading {
  gate: Gate;
  defaultNamespace: string | undefined;
}

interface Work {
  /** What code finds, within `deadlines.investigation`. */
  read(reading: Reading): Promise<Report>;
  /** What a model adds. It has a deadline of its own, which starts with the cluster's turn at the model. */
  amend?: ((reading: Reading, report: Report) => Promise<Report>) | undefined;
  signal?: AbortSignal | undefined;
}

const largeFleet = 64;

/** Whether an investigation was refused because what it names does not exist. */
export function isMissing(error: unknown): error is LookoutError {
  return error instanceof LookoutError && error.kind === 'input';
}

/** The report of a cluster that lacks what was named. It has no subject. */
function nothingThere(gate: Gate, { message }: LookoutError): Report {
  const reason = gate.redactor.text(message);
  return {
    schema: 1,
    id: randomUUID(),
    at: iso(gate.now),
    revision: 1,
    final: true,
    subject: '',
    alerts: [],
    summary: reason,
    status: 'inconclusive',
    findings: [],
    evidence: [],
    runbooks: [],
    recalled: [],
    ruledOut: [],
    gaps: [{ source: 'question', reason }],
    cost: { ms: 0, apiCalls: gate.calls, modelCalls: 0, inputTokens: 0, outputTokens: 0 },
  };
}

async function readOne(cluster: ClusterSource, config: Config, work: Work, ending: AbortSignal): Promise<Report> {
  const reads = new AbortController();
  const stop = (): void => reads.abort();
  ending.addEventListener('abort', stop);
  let heard = !cluster.live;
  const gate = new Gate({
    cluster,
    redact: config.redact.patterns,
    signal: reads.signal,
    onCall({ source, status }) {
      heard ||= source === 'kubernetes' && status > 0;
    },
  });
  const reading = { gate, defaultNamespace: cluster.defaultNamespace };
  async function read(_: unknown, deadline: AbortSignal): Promise<Report> {
    deadline.addEventListener('abort', stop);
    const report = await work.read(reading).catch((error: unknown) => {
      if (isMissing(error)) return nothingThere(gate, error);
      throw error;
    });
    if (report.findings.length > 0) return report;
    const outage = gate.outage() ?? (reads.signal.aborted && !heard && { message: 'It did not answer in time.' });
    if (outage) throw new LookoutError('unreachable', outage);
    return report;
  }
  const [found] = await eachCluster([cluster], read, { deadlineMs: config.deadlines.investigation });
  if (!found || 'failed' in found) throw new Error(gate.redactor.text(found?.failed ?? ''));
  return work.amend ? work.amend(reading, found.value) : found.value;
}

/** A report of each cluster. It empties `clusters`, and closes and lets go of each as its report is done. */
export async function readEach(
  clusters: ClusterSource[],
  config: Config,
  work: Work,
): Promise<ClusterOutcome<Report>[]> {
  // V8 would let the objects of finished clusters pile up to several times what is in use.
  if (clusters.length > largeFleet) setFlagsFromString('--heap-growing-percent=30');
  const queue = clusters.splice(0).map((source) => ({ name: source.name, held: [source] }));
  const outcomes = await eachCluster(
    queue,
    async ({ held }, signal) => {
      const cluster = held.pop() as ClusterSource;
      return readOne(cluster, config, work, signal).finally(() => cluster.close());
    },
    { signal: work.signal },
  );
  for (const { held } of queue) held.pop()?.close();
  return outcomes;
}

/** Throws when no cluster answered, or when none has what was named. */
export function failIfNothing(outcomes: readonly ClusterOutcome<Report>[], signal?: AbortSignal): void {
  const [first] = outcomes;
  if (first && 'value' in first && outcomes.every((outcome) => 'value' in outcome && outcome.value.subject === '')) {
    const hint = `Lookout looked in ${listOf(outcomes.map(({ cluster }) => cluster))}.`;
    throw new LookoutError('input', { message: first.value.summary, hint });
  }
  if (signal?.aborted || outcomes.some((outcome) => 'value' in outcome)) return;
  const reasons = outcomes.flatMap((each) => ('failed' in each ? [`${each.cluster}: ${sentence(each.failed)}`] : []));
  const others = outcomes.slice(3).map(({ cluster }) => cluster);
  throw new LookoutError('unreachable', {
    message: `No cluster answered. ${reasons.slice(0, 3).join(' ')}`,
    hint: others.length > 0 ? `Nor did ${listOf(others)}.` : undefined,
  });
}

/** As `readEach`, but a fleet that gave nothing at all is an error. */
export async function readFleet(
  clusters: ClusterSource[],
  config: Config,
  work: Work,
): Promise<ClusterOutcome<Report>[]> {
  const outcomes = await readEach(clusters, config, work);
  failIfNothing(outcomes, work.signal);
  return outcomes;
}
