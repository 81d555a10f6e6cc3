import { messageOf } from '../../domain/errors.ts';
import type { DraftNote, ProposalRecord } from '../../domain/proposal-work.ts';
import type { ProposalDesk } from '../../domain/proposals.ts';
import { createWorker, renewEach, type Worker } from '../worker.ts';
import { advance } from './advance.ts';
import { createProposalDesk } from './desk.ts';
import { type DraftOptions, draftNote } from './draft.ts';
import { observingProposals } from './observed.ts';

/** A draft renders manifests and may ask a model, so in a storm the rest wait their turn. */
const draftsAtOnce = 2;
const stepsAtOnce = 4;

/** The desk, and the workers that draft proposals and see them through. Every replica may run them. */
export function createFlow(given: DraftOptions): Worker & { desk: ProposalDesk } {
  const { observe } = given;
  const store = observingProposals(given.store, observe);
  const options = { ...given, store };
  const onError = (error: unknown): void => observe({ type: 'storage-failed', reason: messageOf(error) });
  const stepper = createWorker<ProposalRecord>({
    concurrency: stepsAtOnce,
    claim: async (claim) =>
      (await store.proposals.anyDue('proposals', claim.now)) ? store.transact((tx) => tx.proposals.claim(claim)) : [],
    renew: renewEach(store, (tx, record, until) => tx.proposals.renew(record, until)),
    run: (record, stopping) => advance(record, stopping, options),
    onError,
  });
  const drafter = createWorker<DraftNote>({
    concurrency: draftsAtOnce,
    claim: async (claim) =>
      (await store.proposals.anyDue('notes', claim.now)) ? store.transact((tx) => tx.proposals.claimNotes(claim)) : [],
    renew: renewEach(store, (tx, note, until) => tx.proposals.renewNote(note, until)),
    run: (note, stopping) => draftNote(note, stopping, options).then(stepper.wake),
    onError,
  });
  const workers = [drafter, stepper];
  let started = false;

  return {
    desk: createProposalDesk({ ...given, drafting: given, onWork: () => started && stepper.wake() }),
    wake() {
      started = true;
      for (const worker of workers) worker.wake();
    },
    async stop(graceMs) {
      await Promise.all(workers.map((worker) => worker.stop(graceMs)));
    },
  };
}
