import type { VNode } from 'preact';
import { spelledOut } from '../../../../src/channels/render/plain.ts';
import type { RunSummary } from '../../../../src/incidents/runs/desk.ts';
import { send, useSession } from '../../api.ts';
import { Card, Failure, Time } from '../../components/index.ts';
import { useAction } from '../shared/action.ts';

interface ApprovalProps {
  /** Where the decision goes. */
  path: string;
  waitingFor: RunSummary['waitingFor'] | undefined;
  decided(): void;
}

/**
 * The arguments are shown as they were written: parsing them could drop a repeated key or round a number. It outlives
 * the call, so that whoever decided second still reads that their decision was refused.
 */
export function Approval({ path, waitingFor, decided }: ApprovalProps): VNode | null {
  const action = useAction();
  const { can } = useSession();
  if (!waitingFor) return action.error ? <Failure error={action.error} /> : null;
  const { call, tool, expiresAt } = waitingFor;

  function decide(approve: boolean): void {
    void action.run(() => send('POST', path, { call, approve }).then(decided));
  }

  const expiry = (
    <span class="muted">
      Expires <Time at={expiresAt} />
    </span>
  );
  return (
    <Card key={call} title="The model asks to make this call" actions={expiry} class="run-approval">
      <div class="stack">
        <pre>
          <strong>{tool}</strong>
          {`\n${spelledOut(waitingFor.arguments)}`}
        </pre>
        <p class="muted">An approval is for this one call. Without it, the model goes on without the call.</p>
        {action.error && <Failure error={action.error} />}
        {can.includes('approve') ? (
          <div class="button-row">
            <button type="button" class="button primary" aria-disabled={action.busy} onClick={() => decide(true)}>
              Approve this call
            </button>
            <button type="button" class="button" aria-disabled={action.busy} onClick={() => decide(false)}>
              Deny
            </button>
          </div>
        ) : (
          <p>Only a user who has “approve” can decide.</p>
        )}
      </div>
    </Card>
  );
}
