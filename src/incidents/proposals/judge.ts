import type { Need, Progress, ProposalRecord } from '../../domain/proposal-work.ts';
import type { Proposal } from '../../domain/proposals.ts';
import { compareText } from '../../domain/text.ts';
import type { FlowOptions, Outcome } from './step.ts';

type Look = NonNullable<Progress['looks']>[number];

/** The proposal as each cluster that shares it needs it: its own first, and each other's for its latest incident. */
function viewsOf(proposal: Proposal, needs: readonly Need[]): Proposal[] {
  const others = needs
    .filter(({ cluster }) => cluster !== proposal.cluster)
    .sort((a, b) => compareText(a.incident ?? '', b.incident ?? ''));
  const latest = new Map(others.map((need) => [need.cluster, need]));
  return [proposal, ...[...latest.values()].map((need) => ({ ...proposal, ...need }))];
}

function reasonOf(shown: readonly Look[], all: readonly Look[]): string {
  const reasons = shown.map(
    ({ cluster, verdict }) => `${all.length > 1 ? `Cluster ${cluster}: ` : ''}${verdict.reason}`,
  );
  return reasons.slice(0, 3).join(' ') + (reasons.length > 3 ? ` So it is in ${reasons.length - 3} more.` : '');
}

/** One look at a merged proposal. It has worked only when it has in every cluster, and one failure condemns it. */
export async function judge(
  { proposal, progress }: ProposalRecord,
  options: FlowOptions,
  signal: AbortSignal,
): Promise<Outcome> {
  async function look(view: Proposal): Promise<Look> {
    const last = progress.looks?.find(({ cluster }) => cluster === view.cluster);
    if (last && last.verdict.state !== 'verifying') return last;
    const watch = last?.verdict.state === 'verifying' ? last.verdict.watch : {};
    return { cluster: view.cluster, verdict: await options.verifier(view, watch, options.now(), signal) };
  }
  const needs = await options.store.transact((tx) => tx.proposals.needs(proposal.id));
  const looks = await Promise.all(viewsOf(proposal, needs).map(look));
  const those = (state: Look['verdict']['state']): Look[] => looks.filter(({ verdict }) => verdict.state === state);
  const due = looks.flatMap(({ verdict }) => (verdict.state === 'verifying' ? verdict.againAt : []));
  if (due.length > 0 && those('did-not-help').length === 0) {
    return { againAt: Math.min(...due), reason: reasonOf(those('verifying'), looks), progress: { looks } };
  }
  const state = (['did-not-help', 'unverified'] as const).find((each) => those(each).length > 0) ?? 'worked';
  const reason = reasonOf(those(state), looks);
  if (state !== 'worked' || !progress.withdrawn) return { state, reason };
  // The fault may have ended by itself, so health after such a merge proves nothing about the fix.
  return { state: 'unverified', reason: `It was merged after Lookout had closed it, so it gets no credit. ${reason}` };
}
