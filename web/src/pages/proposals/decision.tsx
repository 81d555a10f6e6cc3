import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Proposal } from '../../../../src/domain/proposals.ts';
import { send, useSession } from '../../api.ts';
import { Failure, Time } from '../../components/index.ts';
import { useAction } from '../shared/action.ts';

/** The page is live, so the diff may change under the reader's hand. The buttons then wait until they have noticed. */
export function Decision({ proposal, decided }: { proposal: Proposal; decided(): void }): VNode | null {
  const { id, state, patch, expiresAt } = proposal;
  const [digest, setDigest] = useState(patch.digest);
  const { busy, error, run } = useAction();
  const { can } = useSession();
  if (state !== 'awaiting-approval') return error ? <Failure error={error} /> : null;
  if (!can.includes('approve')) return <p>Only a named user who has “approve” can decide.</p>;

  function decide(approve: boolean): void {
    void run(() => send('POST', `/api/v1/proposals/${id}/approval`, { approve, digest }).finally(decided));
  }

  if (digest !== patch.digest) {
    return (
      <>
        <p role="alert">The diff changed while this page was open. Read it again.</p>
        <div class="button-row">
          <button type="button" class="button" onClick={() => setDigest(patch.digest)}>
            I have read the new diff
          </button>
        </div>
      </>
    );
  }
  return (
    <>
      {error && <Failure error={error} />}
      <div class="button-row">
        <button type="button" class="button primary" aria-disabled={busy} onClick={() => decide(true)}>
          Approve this diff
        </button>
        <button type="button" class="button" aria-disabled={busy} onClick={() => decide(false)}>
          Deny
        </button>
      </div>
      <p class="muted">
        Approving publishes it, and a person merges it. Expires <Time at={expiresAt ?? ''} />.
      </p>
    </>
  );
}
