import type { ActiveAlerts, AlertAddress, AlertPolicy, FiringAlert } from '../domain/incidents.ts';
import type { Read } from '../domain/reads.ts';
import type { Store, Transaction } from '../domain/work.ts';
import { presumedOver } from './alert-history.ts';
import { noteFlapping } from './flapping.ts';
import { closeIfOver } from './notify.ts';

/** Never throws. */
export type Alertmanager = (signal: AbortSignal) => Promise<Read<ActiveAlerts>>;

export interface ReconcileOptions {
  store: Store;
  channels: readonly string[];
  policy: AlertPolicy;
}

const pageSize = 200;
/** Alertmanager keeps its alerts in memory, and Prometheus sends them again within a few evaluations. */
const refilledAfterMs = 600_000;

/** Ends those of the alerts that are still firing, and of which there has been no word since `before`. */
async function endAlerts(
  tx: Transaction,
  alerts: readonly AlertAddress[],
  before: number,
  options: ReconcileOptions & { expired?: boolean },
): Promise<void> {
  const now = Date.now();
  for (const { incidentId, fingerprint } of alerts) {
    const known = await tx.incidents.alert(incidentId, fingerprint);
    const head = await tx.incidents.head(incidentId);
    if (!head || known?.alert.status !== 'firing' || known.heardAt >= before) continue;
    const ended = presumedOver(known, now);
    await tx.incidents.putAlert(incidentId, ended);
    await noteFlapping(tx, head, ended, now);
    await closeIfOver(tx, head, { ...options, now });
    await tx.incidents.save(head, now);
  }
}

/** Ends a page of the alerts of which there has been no word for `expireAfter`. */
export async function expire(options: ReconcileOptions): Promise<void> {
  const before = Date.now() - options.policy.expireAfter;
  const unheard = await options.store.incidents.unheard(before, pageSize);
  if (unheard.length > 0)
    await options.store.transact((tx) => endAlerts(tx, unheard, before, { ...options, expired: true }));
}

/** The Prometheus that an alert came from, by its link to the expression. */
function prometheusOf({ generatorURL }: { generatorURL?: string | undefined }): string | undefined {
  return /^(https?:\/\/[^?]+)\/(?:graph|query)\?g0\./.exec(generatorURL ?? '')?.[1];
}

/** Whether the Alertmanager would list this alert if it were still firing. */
function wouldList({ run, startedAt, alerts }: ActiveAlerts, now: number): (alert: FiringAlert) => boolean {
  const senders = new Set(alerts.flatMap((alert) => prometheusOf(alert) ?? []));
  const refilled = now - startedAt >= refilledAfterMs;
  return (alert) =>
    alert.listedBy === run || (refilled && (alert.listedBy !== null || senders.has(prometheusOf(alert) ?? '')));
}

/**
 * Ends the cluster's alerts that its Alertmanager has let go, and counts a listing as word of the others. If it could
 * not be read, nothing changes. The answer must be no older than `askedAt`.
 */
export async function reconcile(
  { cluster, alertmanager, askedAt = Date.now() }: { cluster: string; alertmanager: Alertmanager; askedAt?: number },
  signal: AbortSignal,
  options: ReconcileOptions,
): Promise<void> {
  const { store, policy } = options;
  let page = await store.incidents.firing(cluster, { limit: pageSize, after: undefined });
  if (page.length === 0) return;
  const read = await alertmanager(signal);
  if (read.state !== 'present') return;
  const { run, alerts } = read.value;
  const active = new Set(alerts.map(({ fingerprint }) => fingerprint));
  const isItsOwn = wouldList(read.value, askedAt);
  const needsMark = ({ listedBy, heardAt }: FiringAlert): boolean =>
    listedBy !== run || askedAt - heardAt > policy.expireAfter / 10;

  while (page.length > 0 && !signal.aborted) {
    const listed = page.filter((alert) => active.has(alert.fingerprint) && needsMark(alert));
    const gone = page.filter((alert) => !active.has(alert.fingerprint) && isItsOwn(alert));
    if (listed.length + gone.length > 0) {
      await store.transact(async (tx) => {
        for (const alert of listed) await tx.incidents.markListed(alert, run, askedAt);
        await endAlerts(tx, gone, askedAt, options);
      });
    }
    await new Promise(setImmediate);
    page = await store.incidents.firing(cluster, { limit: pageSize, after: page.at(-1) });
  }
}
