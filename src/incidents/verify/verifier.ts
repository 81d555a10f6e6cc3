import { collect } from '../../diagnose/collect.ts';
import { loadPromql } from '../../diagnose/promql/parse.ts';
import { MINUTE, SECOND } from '../../diagnose/time.ts';
import { World } from '../../diagnose/world.ts';
import { messageOf } from '../../domain/errors.ts';
import type { ClusterSource } from '../../domain/ports.ts';
import type { Proposal, Verdict, Verifier, Watch } from '../../domain/proposals.ts';
import { clip, duration, sentence } from '../../domain/text.ts';
import type { Store } from '../../domain/work.ts';
import { Gate } from '../../evidence/gate.ts';
import { clusterNamed } from '../attempt.ts';
import { alertSigns } from './alerts.ts';
import { type Arrival, arrivalIn } from './arrival.ts';
import { healthSigns, workloadsOf } from './health.ts';
import type { Sign } from './signs.ts';
import { subjectOf } from './subject.ts';

interface Options {
  clusters: readonly ClusterSource[];
  store: Pick<Store, 'incidents' | 'lessons'>;
  redact: readonly RegExp[];
  /** How long a merge may take to reach the cluster, and how long data may then be missing. */
  arrivalMs: number;
  settleMs: number;
  /** What only an audit can say of a fix. */
  audit?(gate: Gate, proposal: Proposal, signal: AbortSignal): Promise<Sign[]>;
}

interface Sight {
  arrival: Arrival;
  signs: Sign[];
}

/** After so long without a look, as when the server was down, the settling time begins again. */
const unwatchedMs = 5 * MINUTE;
/** A rule that looks back further can bear a fix out, but is not waited for. */
const longestGraceMs = 6 * 60 * MINUTE;

async function look(gate: Gate, proposal: Proposal, { store, audit }: Options, signal: AbortSignal): Promise<Sight> {
  const [subject] = await Promise.all([subjectOf(proposal, store), loadPromql()]);
  const world = new World(gate.now);
  const arrival = await collect(world, gate, () => arrivalIn(world, subject));
  if (arrival.state !== 'arrived') return { arrival, signs: [] };
  const objects = await collect(world, gate, () => ({
    present: subject.objects.filter((ref) => world.find(ref).state !== 'absent'),
    workloads: workloadsOf(world, subject),
  }));
  const [audited = [], health, alerts] = await Promise.all([
    audit?.(gate, proposal, signal),
    healthSigns(gate, subject, objects),
    collect(world, gate, () => alertSigns(world, subject, objects.workloads)),
  ]);
  return { arrival, signs: [...audited, ...health, ...alerts] };
}

function again(reason: string, watch: Watch, now: number, { settleMs }: Options): Verdict {
  const pause = Math.min(30 * SECOND, Math.max(SECOND, settleMs / 5));
  return { state: 'verifying', reason, watch: { ...watch, lookedAt: now }, againAt: now + pause };
}

function judge(signs: readonly Sign[], watch: Watch, now: number, options: Options): Verdict {
  const { settleMs, arrivalMs } = options;
  const { arrivedAt = now, lookedAt = now } = watch;
  const overdue = now - arrivedAt - settleMs;
  const [ill] = signs.filter((sign) => sign.state === 'ill').sort((a, b) => a.graceMs - b.graceMs);
  if (ill) {
    const since = `${duration(now - arrivedAt)} after it reached the cluster`;
    if (overdue >= ill.graceMs)
      return { state: 'did-not-help', reason: `The fix has not helped ${since}. ${ill.reason}` };
    if (overdue < longestGraceMs)
      return again(`The fix has reached the cluster. ${ill.reason}`, { arrivedAt }, now, options);
    return { state: 'unverified', reason: `The rule looks back too far to judge the fix. ${ill.reason}` };
  }
  const unknown = signs.find((sign) => sign.state === 'unknown');
  if (unknown) {
    const over = overdue >= (unknown.lasting ? 0 : arrivalMs);
    if (over) return { state: 'unverified', reason: `The fix could not be judged. ${unknown.reason}` };
    return again(`The fix cannot be judged yet. ${unknown.reason}`, { arrivedAt }, now, options);
  }
  const wellSince = now - lookedAt > unwatchedMs ? now : (watch.wellSince ?? now);
  if (now - wellSince < settleMs) {
    const reason = `The fix has reached the cluster and looks well. It must stay so for ${duration(settleMs)}.`;
    return again(reason, { arrivedAt, wellSince }, now, options);
  }
  const bases = [...new Set(signs.flatMap((sign) => (sign.state === 'well' ? sign.basis : [])))];
  return {
    state: 'worked',
    reason: `The change has held in the cluster for ${duration(now - wellSince)}: ${bases.slice(0, 4).join('; ')}.`,
  };
}

function verdictOf(
  { arrival, signs }: Sight,
  proposal: Proposal,
  watch: Watch,
  now: number,
  options: Options,
): Verdict {
  if (arrival.state === 'arrived') return judge(signs, watch, now, options);
  const { reason } = arrival;
  if (watch.arrivedAt !== undefined) {
    if (arrival.state === 'unseen') return judge([{ state: 'unknown', reason }], watch, now, options);
    return { state: 'unverified', reason: `The fix was undone or replaced before it could be judged. ${reason}` };
  }
  const waited = now - Date.parse(proposal.merged?.at ?? proposal.updatedAt);
  if (waited < options.arrivalMs)
    return again(`The merge has not reached the cluster yet. ${reason}`, {}, now, options);
  return { state: 'unverified', reason: `The merge was not seen in the cluster within ${duration(waited)}. ${reason}` };
}

export function createVerifier(options: Options): Verifier {
  /** One look at a time for each of several clusters, so that one that hangs holds one of the worker's slots. */
  const busy = new Set<ClusterSource>();
  return async (proposal, watch, now, signal) => {
    const cluster = clusterNamed(options.clusters, proposal.cluster);
    if (!cluster?.live) {
      return { state: 'unverified', reason: `There is no live cluster "${proposal.cluster}" to look at.` };
    }
    if (busy.has(cluster)) return { state: 'verifying', reason: proposal.reason, watch, againAt: now + SECOND };
    const gate = new Gate({ cluster, redact: options.redact, signal });
    if (options.clusters.length > 1) busy.add(cluster);
    const sight = await look(gate, proposal, options, signal).catch((error: unknown): Sight => {
      const reason = sentence(`The look failed: ${clip(gate.redactor.text(messageOf(error)))}`);
      return { arrival: { state: 'unseen', reason }, signs: [] };
    });
    busy.delete(cluster);
    // A server that is stopping has seen nothing that should end a verification.
    if (signal.aborted && (signal.reason as Error | undefined)?.name === 'AbortError') {
      return { state: 'verifying', reason: proposal.reason, watch, againAt: now };
    }
    return verdictOf(sight, proposal, watch, now, options);
  };
}
