import { iso } from '../../../domain/text.ts';
import { MINUTE } from '../../testing/desk.ts';
import { openEstate } from '../../testing/estate.ts';
import { rememberOutcome } from '../remember.ts';
import { createVerifier } from '../verifier.ts';

export const limitPath = 'spec.template.spec.containers[app].resources.limits.memory';

/** An incident of a Deployment that is out of memory, and a proposal for it that has just been merged. */
export async function mergedFix({ to = '256Mi' } = {}) {
  const estate = await openEstate();
  const { store } = estate.desk;
  await estate.starve('api');
  const [incident] = await estate.desk.incidents();
  const [{ fingerprint, cause, object }] = incident.report.findings;
  const at = iso(Date.now());
  const effects = [{ object, action: 'change', fields: [{ path: limitPath, from: '64Mi', to }] }];
  const diff = `-  memory: 64Mi\n+  memory: ${to}\n`;
  const proposal = {
    ...{ id: 'a'.repeat(24), state: 'verifying', reason: 'Merged.', cluster: 'prod', incident: incident.id },
    ...{ fingerprint, cause, createdAt: at, updatedAt: at, events: [{ at, state: 'open', reason: '' }] },
    patch: { kind: 'revert-field', repository: 'gitops', digest: 'd', title: 'Restore the limit', diff, effects },
    published: { branch: 'lookout/limit', number: 1, url: 'https://git.example/pulls/1' },
    merged: { commit: 'c'.repeat(40), at },
  };
  const settle = (state) =>
    store.transact(async (tx) => {
      const settled = { ...proposal, state };
      await tx.proposals.save({ proposal: settled, progress: {}, dueAt: null, lease: null });
      await tx.proposals.link(proposal.id, proposal);
      await rememberOutcome(tx, settled, Date.now());
    });
  await settle('verifying');
  const verifier = createVerifier({
    clusters: [estate.cluster],
    store,
    redact: [],
    arrivalMs: 4 * MINUTE,
    settleMs: MINUTE,
  });
  let watch = {};

  /** Looks now, and again after each of the waits, in minutes. */
  async function look(...waits) {
    let verdict;
    for (const wait of [0, ...waits]) {
      if (wait) await estate.pass(wait * MINUTE);
      verdict = await verifier(proposal, watch, Date.now(), new AbortController().signal);
      watch = verdict.watch ?? watch;
    }
    return `${verdict.state}: ${verdict.reason}`;
  }
  return { estate, store, incident, proposal, settle, look };
}
