import type { DraftNote } from '../../domain/proposal-work.ts';
import type { Drafted } from '../../domain/proposals.ts';
import type { Finding, Report } from '../../domain/report.ts';
import type { Transaction } from '../../domain/work.ts';
import { clusterNamed } from '../attempt.ts';
import { backoffMs, insist } from '../worker.ts';
import { failureFrom } from './advance.ts';
import { type Filed, fileProposal, share, unfinishedFor } from './file.ts';
import { stands } from './needs.ts';
import type { FlowOptions } from './step.ts';

export interface DraftOptions extends FlowOptions {
  clusters: Parameters<typeof clusterNamed>[0];
}

type Order = { cluster: string; report: Report; finding: Finding };

const draftMs = 300_000;
/** With the backoff, about ten minutes. */
const attempts = 15;
const over = { refused: 'The incident was over, or had another cause, before a fix was drafted.' };

/** What to draft, or what came of the note without a draft. */
async function orderFor(tx: Transaction, { incident }: DraftNote, options: DraftOptions): Promise<Order | Filed> {
  const head = await tx.incidents.head(incident);
  if (!head || head.mergedInto || head.resolvedAt !== null) return over;
  const report = await tx.incidents.report(head);
  const finding = report?.findings.find(({ fingerprint }) => fingerprint === head.cause);
  if (!report || !finding) return over;
  const cluster = clusterNamed(options.clusters, head.cluster)?.name ?? head.cluster;
  const need = { cluster, fingerprint: finding.fingerprint, incident };
  const known = await unfinishedFor(tx, need);
  if (known?.proposal.state !== 'verifying') return { cluster, report, finding };
  return { proposal: await share(tx, known, need, options.now()) };
}

async function file(tx: Transaction, incident: string, order: Order, drafted: Drafted, options: DraftOptions) {
  const { cluster, finding } = order;
  const need = { cluster, fingerprint: finding.fingerprint, incident };
  if (!(await stands(tx, need, false))) return over;
  const now = options.now();
  if ('patch' in drafted) {
    return fileProposal(tx, { ...need, patch: drafted.patch, cause: finding.cause, requestedBy: null }, options, now);
  }
  // Once a proposal is merged, there is nothing left to draft, and that is no news.
  const known = await unfinishedFor(tx, need);
  return known && !drafted.passing ? { proposal: await share(tx, known, need, now) } : drafted;
}

async function draft(order: Order, note: DraftNote, signal: AbortSignal, options: DraftOptions): Promise<Drafted> {
  if (note.attempt > attempts)
    return { refused: `Lookout stopped while drafting, and gave up after ${attempts} tries.` };
  return options.drafter
    .draft(order, AbortSignal.any([signal, AbortSignal.timeout(draftMs)]))
    .catch((error: unknown) => ({ refused: failureFrom(error, options).failed, passing: true }));
}

/** Turns a claimed note into a proposal, or into the reason why there is none. Throws `LeaseLost`. */
export async function draftNote(note: DraftNote, stopping: AbortSignal, options: DraftOptions): Promise<void> {
  const { store, observe, now } = options;
  const { incident, attempt } = note;
  const order = await store.transact((tx) => orderFor(tx, note, options));
  const drafted = 'finding' in order ? await draft(order, note, stopping, options) : over;
  if (stopping.aborted) return store.transact((tx) => tx.proposals.settleNote(note, null, now()));

  let final: string | undefined;
  async function settle(tx: Transaction): Promise<void> {
    const filed: Filed = 'finding' in order ? await file(tx, incident, order, drafted, options) : order;
    if ('proposal' in filed) return tx.proposals.settleNote(note, null);
    const again = filed.passing && attempt < attempts;
    final = again ? undefined : filed.refused;
    await tx.proposals.settleNote(note, filed.refused, again ? now() + backoffMs(attempt) : undefined);
  }
  await insist(() => store.transact(settle), stopping);
  if (final) observe({ type: 'not-proposed', incident, reason: final });
}
