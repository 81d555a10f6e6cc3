import { type KubeEvent, type KubeObject, nameOf, namespaceOf } from '../domain/objects.ts';
import { compareText } from '../domain/text.ts';
import { timeOf } from './time.ts';
import type { World } from './world.ts';

export function lastSeen(event: KubeEvent): number {
  const { series, lastTimestamp, eventTime, metadata } = event;
  return timeOf(series?.lastObservedTime ?? lastTimestamp ?? eventTime ?? metadata?.creationTimestamp) ?? 0;
}

export function firstSeen(event: KubeEvent): number | undefined {
  return timeOf(event.firstTimestamp ?? event.eventTime ?? event.metadata?.creationTimestamp);
}

export function timesSeen(event: KubeEvent): number {
  return event.series?.count ?? event.count ?? 1;
}

/**
 * The object's events with any of these reasons (or all of them), newest first. Events expire and are throttled,
 * so having none proves nothing.
 */
export function eventsOf(world: World, object: KubeObject, ...reasons: string[]): KubeEvent[] {
  const fields = { 'involvedObject.name': nameOf(object) };
  const uid = object.metadata?.uid;
  const events = world.list('Event', namespaceOf(object) || 'default', { fields }).value ?? [];
  return events
    .filter(({ involvedObject: about, reason = '' }) => {
      // A StatefulSet's pod has its predecessor's name. The kubelet puts a node's name where its UID belongs.
      const same = !uid || !about?.uid || about.uid === uid || object.kind === 'Node' || isMirror(object);
      return about?.kind === object.kind && same && (reasons.length === 0 || reasons.includes(reason));
    })
    .sort((a, b) => lastSeen(b) - lastSeen(a) || compareText(a.message ?? '', b.message ?? ''));
}

/** A static pod's events carry the kubelet's own UID for it. */
function isMirror(object: KubeObject): boolean {
  return object.metadata?.annotations?.['kubernetes.io/config.mirror'] !== undefined;
}

/** Those of a pod's events that concern one container, or that do not say which. */
export function aboutContainer(events: KubeEvent[], container: string): KubeEvent[] {
  return events.filter(({ involvedObject }) =>
    (involvedObject?.fieldPath ?? `{${container}}`).endsWith(`{${container}}`),
  );
}
