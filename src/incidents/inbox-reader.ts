import type { Alert } from '../domain/alerts.ts';
import { messageOf } from '../domain/errors.ts';
import type { Parcel } from '../domain/inbox.ts';
import type { Severity } from '../domain/report.ts';
import { clip } from '../domain/text.ts';
import { DatabaseUnavailable, type Store, type Transaction } from '../domain/work.ts';
import type { Observe } from './activity.ts';

export interface Portion {
  /** In parcels. */
  limit: number;
  minSeverity: Severity;
}

interface ReaderOptions {
  store: Store;
  admit(tx: Transaction, alerts: readonly Alert[], receivedAt: number): Promise<unknown>;
  observe: Observe;
}

const longestWaitMs = 3_600_000;

/** A parcel that has failed before goes alone, so that it can fail no other. */
function nextBatch(due: Parcel[]): Parcel[] {
  const suspect = due.findIndex(({ failures }) => failures > 0);
  return suspect < 0 ? due : due.slice(0, Math.max(suspect, 1));
}

function alertsOf({ alerts }: Parcel): Alert[] {
  if (!alerts) throw new Error('The row does not hold a list of alerts.');
  return alerts;
}

/** The cause may be the database's and pass, so what is set aside is tried again, ever more rarely. */
async function isolate(batch: Parcel[], error: unknown, { store, observe }: ReaderOptions): Promise<void> {
  const [first] = batch;
  if (!first || first.failures === 0) {
    return store.transact(async ({ inbox }) => {
      for (const parcel of batch) await inbox.split(parcel);
    });
  }
  const reason = clip(messageOf(error));
  const until = Date.now() + Math.min(1000 * 4 ** (first.failures - 1), longestWaitMs);
  await store.transact(({ inbox }) => inbox.setAside(first, reason, until));
  observe({ type: 'alert-set-aside', row: first.id, attempt: first.failures + 1, reason });
}

/** Moves alerts from the inbox to their incidents in one transaction. False when none was due. */
export async function admitPortion(portion: Portion, options: ReaderOptions): Promise<boolean> {
  let batch: Parcel[] = [];
  try {
    await options.store.transact(async (tx) => {
      batch = nextBatch(await tx.inbox.due({ ...portion, now: Date.now() }));
      // After an outage the inbox is old, and whether a delivery was late depends on when it came.
      const receivedAt = Math.max(...batch.map((parcel) => parcel.receivedAt));
      if (batch.length > 0) await options.admit(tx, batch.flatMap(alertsOf), receivedAt);
      for (const parcel of batch) await tx.inbox.remove(parcel);
    });
  } catch (error) {
    if (batch.length === 0 || error instanceof DatabaseUnavailable) throw error;
    await isolate(batch, error, options);
  }
  return batch.length > 0;
}
