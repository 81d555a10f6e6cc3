import type { Alert } from '../domain/alerts.ts';
import { severities } from '../domain/report.ts';
import type { Store, Transaction } from '../domain/work.ts';
import { severityOf } from './policy.ts';
import { withinStorageDeadline } from './storage-deadline.ts';

interface Batch {
  alerts: Alert[];
  stored: Promise<void>;
}

/** Small enough that admitting one parcel keeps a request waiting for a few milliseconds only. */
const parcelSize = 25;

async function pack({ inbox }: Transaction, alerts: readonly Alert[]): Promise<void> {
  const stated = alerts.map((alert) => severityOf([alert]));
  for (const severity of severities) {
    const alike = alerts.filter((_alert, index) => stated[index] === severity);
    for (let at = 0; at < alike.length; at += parcelSize) {
      await inbox.add(alike.slice(at, at + parcelSize), severity, Date.now());
    }
  }
}

/**
 * Returns a function that resolves once its alerts are durable. All callers who come before the transaction begins
 * share its rows, its commit and its outcome.
 */
export function createInboxWriter(store: Store, onStored: () => void): (alerts: readonly Alert[]) => Promise<void> {
  let open: Batch | undefined;

  function begin(): Batch {
    const alerts: Alert[] = [];
    function seal(): void {
      if (open?.alerts === alerts) open = undefined;
    }
    // A tick later, so that the first caller's alerts are in the batch however soon the store begins.
    const written = Promise.resolve().then(() =>
      store.transact((tx) => {
        seal();
        return pack(tx, alerts);
      }),
    );
    const stored = withinStorageDeadline(written).then(onStored, (error: unknown) => {
      seal();
      // The senders are told to come again, so a database that hangs need not hold their alerts in memory.
      alerts.length = 0;
      throw error;
    });
    return { alerts, stored };
  }

  return (alerts) => {
    open ??= begin();
    for (const alert of alerts) open.alerts.push(alert);
    return open.stored;
  };
}
