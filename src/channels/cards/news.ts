import { atLeast, type Report } from '../../domain/report.ts';
import { approvalSubject, type Gist } from '../../domain/threads.ts';
import type { Notification } from '../../domain/work.ts';

export type News = 'reopened' | 'cause-changed' | 'cause-found' | 'graver' | 'advised' | 'recovered' | 'merged';

/** What is known of the incident once the notification is told. A look that names no cause leaves the last one. */
export function gistOf({ event, report, severity = 'info' }: Notification, before: Gist | undefined): Gist {
  const states = {
    report: 'open',
    reply: 'open',
    proposal: 'open',
    task: 'open',
    resolved: 'resolved',
    explained: 'resolved',
    merged: 'merged',
  } as const;
  return {
    state: states[event],
    cause: causeOf(report) ?? before?.cause ?? null,
    severity: before && atLeast(before.severity, severity) ? before.severity : severity,
    approval: approvalSubject(report?.model) ?? before?.approval ?? null,
    advised: (before?.advised ?? false) || (report?.model?.claims.some(({ verified }) => verified) ?? false),
  };
}

/** A note, such as that the alert flaps or has passed, is no new cause. */
function causeOf(report: Report | null): string | undefined {
  const first = report?.findings[0];
  return first && first.severity !== 'info' ? first.fingerprint : undefined;
}

/** Undefined when it is not worth a ring of the phone. */
export function newsOf(before: Gist, now: Gist): News | undefined {
  if (now.state !== 'open') {
    if (now.state === before.state) return undefined;
    return now.state === 'merged' ? 'merged' : 'recovered';
  }
  if (before.state === 'resolved') return 'reopened';
  if (now.cause !== before.cause) return before.cause === null ? 'cause-found' : 'cause-changed';
  if (now.severity !== before.severity) return 'graver';
  return now.advised && !before.advised && now.cause === null ? 'advised' : undefined;
}
