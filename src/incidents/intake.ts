import { isDeepStrictEqual } from 'node:util';
import type { Addressee } from '../domain/alert-cluster.ts';
import type { Alert } from '../domain/alerts.ts';
import { type IncidentHead, newHead, type StoredAlert } from '../domain/incidents.ts';
import { atLeast } from '../domain/report.ts';
import type { Transaction } from '../domain/work.ts';
import { afterDelivery, timesFired } from './alert-history.ts';
import { flapsAfter, noteFlapping } from './flapping.ts';
import { type AlertGroup, groupAlerts, kindOf } from './grouping.ts';
import { closeIfOver, type Occasion } from './notify.ts';
import { severityOf } from './policy.ts';
import { isOneOff } from './special-alerts.ts';

/** An episode up to this long may be a flap. */
const briefMs = 900_000;
const shortestHoldMs = 300_000;
/** More pods under a rule that is already firing are looked at together, this much later. */
const gatherMs = 30_000;
/** A sweep alert that never stops firing keeps its start, and is sent again each day. */
const oneOffRepeatMs = 72_000_000;

/** What a group's deliveries did to the alerts that were known. */
interface Deliveries {
  stored: StoredAlert[];
  /** Those that were not firing, and did for at least a moment. */
  began: StoredAlert[];
  /** Whether any alert or episode is new. */
  changed: boolean;
}

async function deliver(tx: Transaction, id: string | undefined, group: AlertGroup, now: number): Promise<Deliveries> {
  const stored = new Map<string, StoredAlert>();
  const began: StoredAlert[] = [];
  let changed = false;
  for (const alert of group.alerts) {
    const known = stored.get(alert.fingerprint) ?? (id ? await tx.incidents.alert(id, alert.fingerprint) : undefined);
    const next = afterDelivery(known, alert, kindOf(group, alert), now);
    stored.set(alert.fingerprint, next);
    if (next.alert.status === 'firing' && known?.alert.status !== 'firing') began.push(next);
    changed ||= next.alert.status !== known?.alert.status || next.episodes.length !== known.episodes.length;
  }
  return { stored: [...stored.values()], began, changed };
}

/** How long a re-fire must last to be more than a flap. Until then it is not told, unless its cause is new. */
function holdMs(lastEpisodeMs: number): number {
  return lastEpisodeMs > briefMs ? 0 : Math.max(shortestHoldMs, 2 * lastEpisodeMs);
}

function reopen(head: IncidentHead, resolvedAt: number, now: number): void {
  const hold = head.told === null ? 0 : holdMs(resolvedAt - head.firingSince);
  head.dueAt = hold > 0 ? now + hold : null;
  head.resolvedAt = null;
  head.firingSince = now;
  head.episodes += 1;
}

/** Whether the alerts may show something that the last investigation did not see. Ask before they are stored. */
async function isWorthALook(tx: Transaction, head: IncidentHead, began: readonly StoredAlert[]): Promise<boolean> {
  const fresh = began.filter((each) => timesFired(each) <= 2);
  for (const kind of new Set(fresh.map((each) => each.kind))) {
    if (!(await tx.incidents.isFiring(head.id, kind))) return true;
  }
  return false;
}

async function investigateFirst(
  tx: Transaction,
  head: IncidentHead,
  waits: boolean,
  occasion: Occasion,
): Promise<void> {
  const { policy, now } = occasion;
  // What keeps ending within the wait would otherwise never get its rule fix.
  if (waits && policy.wait > 0 && head.severity !== 'critical' && head.episodes < flapsAfter) {
    if (head.resolvedAt === null) head.dueAt ??= now + policy.wait;
    return;
  }
  head.dueAt = null;
  await tx.queue.enqueue(head.id, head.severity, now);
}

async function investigateAgain(
  tx: Transaction,
  head: IncidentHead,
  { began, reopened }: { began: StoredAlert[]; reopened: boolean },
  now: number,
): Promise<void> {
  if (await isWorthALook(tx, head, began)) return tx.queue.enqueue(head.id, head.severity, now);
  // The learner reads far less than an investigation. It withdraws a fix's credit, and asks for a look after a change.
  if (reopened) await tx.lessons.relapsed(head.id, now, head.told === 'resolved');
  head.dueAt ??= now + (began.every((each) => timesFired(each) > 2) ? briefMs : gatherMs);
}

async function file(
  tx: Transaction,
  head: IncidentHead,
  news: Deliveries,
  group: AlertGroup,
  occasion: Occasion,
): Promise<void> {
  const { now } = occasion;
  const { stored, began } = news;
  const flapper = stored.reduce((most, each) => (timesFired(each) > timesFired(most) ? each : most));
  const severity = severityOf(stored.map(({ alert }) => alert));
  const graver = !atLeast(head.severity, severity);
  if (graver) head.severity = severity;
  const ended = began.length > 0 ? head.resolvedAt : null;
  if (ended !== null) reopen(head, ended, now);
  head.episodes = Math.max(head.episodes, timesFired(flapper));
  if (head.revision === 0) {
    // An alert whose end overtook its start is reported all the same.
    const overtaken = group.alerts.some(isFiring) && !stored.some(({ alert }) => isFiring(alert));
    const fired = began.length > 0 || overtaken;
    if (fired) await investigateFirst(tx, head, !group.alerts.some(isOneOff), occasion);
  } else if ((ended !== null && head.dueAt === null) || (graver && began.length > 0))
    await tx.queue.enqueue(head.id, head.severity, now);
  else if (began.length > 0) await investigateAgain(tx, head, { began, reopened: ended !== null }, now);

  for (const each of stored) await tx.incidents.putAlert(head.id, each);
  if (!group.alerts.every(isFiring)) await noteFlapping(tx, head, flapper, now);
  if (!stored.some(({ alert }) => isFiring(alert))) await closeIfOver(tx, head, occasion);
}

function isFiring({ status }: Alert): boolean {
  return status === 'firing';
}

async function fileAnew(tx: Transaction, group: AlertGroup, occasion: Occasion): Promise<string> {
  const { now } = occasion;
  const severity = severityOf(group.alerts);
  const id = await tx.incidents.open(group, now, severity);
  const opened = newHead(id, group, now, severity);
  const head = { ...opened };
  await file(tx, head, await deliver(tx, undefined, group, now), group, occasion);
  if (!isDeepStrictEqual(head, opened)) await tx.incidents.save(head, now);
  return id;
}

/** Only its firing counts, since Lookout ends it. */
async function admitOneOff(tx: Transaction, group: AlertGroup, occasion: Occasion): Promise<string | undefined> {
  const latest = await tx.incidents.latest(group.key);
  const alerts = group.alerts.filter(isFiring);
  const isRepeat = latest && occasion.now - latest.openedAt < oneOffRepeatMs;
  return isRepeat || alerts.length === 0 ? latest?.id : fileAnew(tx, { ...group, alerts }, occasion);
}

async function admit(tx: Transaction, group: AlertGroup, occasion: Occasion): Promise<string | undefined> {
  if (group.alerts.some(isOneOff)) return admitOneOff(tx, group, occasion);
  const { policy, now } = occasion;
  const head = await tx.incidents.latest(group.key);
  if (!head) return fileAnew(tx, group, occasion);
  const news = await deliver(tx, head.id, group, now);
  if (news.began.length > 0 && head.resolvedAt !== null && now - head.resolvedAt >= policy.reopenWithin) {
    const begun = new Set(news.began.map(({ alert }) => alert.fingerprint));
    return fileAnew(
      tx,
      { ...group, alerts: group.alerts.filter(({ fingerprint }) => begun.has(fingerprint)) },
      occasion,
    );
  }
  if (news.changed || (head.revision === 0 && head.resolvedAt !== null)) {
    await file(tx, head, news, group, occasion);
    await tx.incidents.save(head, now);
  } else for (const each of news.stored) await tx.incidents.putAlert(head.id, each);
  return head.id;
}

/** Files alerts that are already redacted and wanted, received at `now`. Returns the ids of their incidents. */
export async function admitAlerts(
  tx: Transaction,
  alerts: readonly Alert[],
  options: Occasion & { clusters: readonly Addressee[] },
): Promise<string[]> {
  const ids = new Set<string>();
  for (const group of groupAlerts(alerts, options.clusters)) {
    const id = await admit(tx, group, options);
    if (id) ids.add(id);
  }
  return [...ids];
}
