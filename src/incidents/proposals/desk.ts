import { createHash } from 'node:crypto';
import type { Need } from '../../domain/proposal-work.ts';
import type { Drafter, DraftOrder, ProposalDesk } from '../../domain/proposals.ts';
import type { Store } from '../../domain/work.ts';
import { createRedactor } from '../../evidence/redact/redactor.ts';
import type { Observe } from '../activity.ts';
import { decideProposal } from './decide.ts';
import { type FilingOptions, fileProposal, share, unfinishedFor } from './file.ts';
import { observingProposals } from './observed.ts';

interface DeskOptions {
  store: Store;
  redact: readonly RegExp[];
  observe: Observe;
  /** None when no repository is writable. */
  drafting?: (FilingOptions & { drafter: Drafter }) | undefined;
  /** Called when there may be work for the workers. */
  onWork?(): void;
}

const mostRequests = 4;

function fingerprintOf(order: DraftOrder): string {
  if ('finding' in order) return order.finding.fingerprint;
  const asked = JSON.stringify([order.request, order.repository, order.namespace]);
  return createHash('sha256').update(asked).digest('hex').slice(0, 16);
}

/** It rejects only when the database fails. */
export function createProposalDesk({ redact, observe, drafting, onWork, ...given }: DeskOptions): ProposalDesk {
  const store = observingProposals(given.store, observe);
  let requests = 0;

  return {
    get: (id) => store.proposals.get(id),
    list: (filter) => store.proposals.list(filter),

    async decide(decision) {
      const decided = await store.transact((tx) => decideProposal(tx, decision, Date.now()));
      onWork?.();
      return decided;
    },

    async request({ by, incident, ...asked }, signal) {
      if (!drafting) return { refused: 'No repository is writable. Set repositories[].writable.' };
      const order = 'request' in asked ? { ...asked, request: createRedactor(redact).text(asked.request) } : asked;
      const need: Need = { cluster: order.cluster, fingerprint: fingerprintOf(order), incident: incident ?? null };
      const known = await store.transact(async (tx) => {
        const record = await unfinishedFor(tx, need);
        return record && share(tx, record, need, Date.now());
      });
      if (known) return { proposal: known };
      if (requests >= mostRequests) return { refused: 'Too many changes are being drafted. Try again.', passing: true };
      requests += 1;
      const drafted = await drafting.drafter.draft(order, signal).finally(() => requests--);
      if ('refused' in drafted) return drafted;
      // Whoever asked may have cancelled, and would never hear of the pull request.
      if (signal.aborted) return { refused: 'The draft was not waited for. Try again.', passing: true };
      const cause = 'finding' in order ? order.finding.cause : null;
      const filing = { ...need, patch: drafted.patch, cause, requestedBy: by };
      const filed = await store.transact(async (tx) => {
        // The same order may have been drafted meanwhile, and a model rarely writes the same diff twice.
        const record = await unfinishedFor(tx, need);
        const now = Date.now();
        return record ? { proposal: await share(tx, record, need, now) } : fileProposal(tx, filing, drafting, now);
      });
      onWork?.();
      return filed;
    },
  };
}
