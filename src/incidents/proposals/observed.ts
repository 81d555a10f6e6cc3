import type { ProposalNews, Proposals } from '../../domain/proposal-work.ts';
import type { Store } from '../../domain/work.ts';
import type { Observe } from '../activity.ts';
import { tellingAfterCommit } from '../after-commit.ts';

function noting(proposals: Proposals, heard: ProposalNews[]): Proposals {
  return {
    ...proposals,
    save(record, news) {
      if (news) heard.push(news);
      return proposals.save(record);
    },
  };
}

/** Tells of each step and decision once it is committed, whichever transaction made it. */
export function observingProposals(store: Store, observe: Observe): Store {
  return tellingAfterCommit<ProposalNews>(
    store,
    (tx, heard) => ({ ...tx, proposals: noting(tx.proposals, heard) }),
    (heard) => {
      for (const news of heard) observe(news);
    },
  );
}
