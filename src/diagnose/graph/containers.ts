import type { Container, ContainerStatus, Pod, PodSpec, Termination } from '../../domain/objects.ts';
import { count } from '../../domain/text.ts';
import type { Citation } from '../../evidence/book.ts';
import { citeObject } from '../cite.ts';
import { ageOf, HOUR, MINUTE, SECOND, timeOf } from '../time.ts';

/** One container of one pod: what was asked for, and what became of it. */
export interface PodContainer {
  pod: Pod;
  name: string;
  /** A native sidecar is an init container with `restartPolicy: Always`. */
  role: 'init' | 'sidecar' | 'app';
  spec: Container;
  status: ContainerStatus;
  restarts: number;
  /** How its latest finished run ended. A restarting container is "waiting": the cause is here. */
  exit?: Termination;
}

export function containerSpecs(spec: PodSpec | undefined): Container[] {
  return [...(spec?.initContainers ?? []), ...(spec?.containers ?? [])];
}

/** In the order they start. */
export function containersOf(pod: Pod): PodContainer[] {
  const join = (specs: Container[] = [], statuses: ContainerStatus[] = [], init = false): PodContainer[] =>
    specs.map((spec) => {
      const status = statuses.find(({ name }) => name === spec.name) ?? {};
      const role = init ? (spec.restartPolicy === 'Always' ? 'sidecar' : 'init') : 'app';
      const exit = status.state?.terminated ?? status.lastState?.terminated;
      return { pod, name: spec.name ?? '', role, spec, status, restarts: status.restartCount ?? 0, exit };
    });
  return [
    ...join(pod.spec?.initContainers, pod.status?.initContainerStatuses, true),
    ...join(pod.spec?.containers, pod.status?.containerStatuses),
  ];
}

/** "container api", "init container migrate", "sidecar proxy" */
export function describeContainer({ role, name }: Pick<PodContainer, 'role' | 'name'>): string {
  return `${{ init: 'init container', sidecar: 'sidecar', app: 'container' }[role]} ${name}`;
}

/** " (6 restarts)", or nothing. */
export function restartNote({ restarts }: PodContainer): string {
  return restarts > 0 ? ` (${count(restarts, 'restart')})` : '';
}

/** How long the run lasted, if its times are known. */
export function runTime(exit: Termination | undefined): number | undefined {
  const [start, end] = [timeOf(exit?.startedAt), timeOf(exit?.finishedAt)];
  return start === undefined || end === undefined ? undefined : end - start;
}

/** Whether it ended badly and has not shown that it is over that. One old restart is not. */
export function isFailing(container: PodContainer, now: number): boolean {
  const { pod, role, status, exit, restarts } = container;
  if (!exit) return status.state?.waiting?.reason === 'CrashLoopBackOff';
  const restartsAlways = role !== 'init' && (role === 'sidecar' || (pod.spec?.restartPolicy ?? 'Always') === 'Always');
  // A sidecar is stopped once the pod's work is done, whatever its exit code then.
  if (role === 'sidecar' && ['Succeeded', 'Failed'].includes(pod.status?.phase ?? '')) return false;
  if (!status.state?.running) return exit.exitCode !== 0 || exit.reason === 'OOMKilled' || restartsAlways;
  const uptime = ageOf(status.state.running.startedAt, now);
  const lastRun = runTime(exit) ?? 0;
  // A status lags behind its container, and a kill by a probe adds a grace period to each cycle.
  const probed = container.spec.livenessProbe !== undefined && [0, 137, 143].includes(exit.exitCode ?? -1);
  const slack = (probed ? 90 : restarts >= 4 ? 30 : 10) * SECOND;
  const stillInCycle = restarts >= 2 && uptime <= 2 * lastRun + slack;
  if (exit.reason === 'OOMKilled') return uptime < 30 * MINUTE || (stillInCycle && lastRun < 48 * HOUR);
  return (stillInCycle && lastRun < HOUR) || (!status.ready && lastRun < HOUR && uptime <= lastRun + 10 * SECOND);
}

export function citeStatus(
  { pod, name, status, exit, restarts }: PodContainer,
  more: Record<string, unknown> = {},
): Citation {
  const { reason, exitCode, message, startedAt, finishedAt } = exit ?? {};
  const fields = {
    container: name,
    waiting: status.state?.waiting,
    'last exit': exit && { reason, exitCode, message: message?.trim(), startedAt, finishedAt },
    restarts: restarts || undefined,
  };
  return citeObject(pod, { ...fields, ...more }, finishedAt);
}

/**
 * When the container began to fail. Nothing records that, but restarts are at most five minutes apart,
 * so their number bounds it.
 */
export function failingSince({ pod, exit, restarts }: PodContainer): number | undefined {
  const created = timeOf(pod.metadata?.creationTimestamp);
  const ended = timeOf(exit?.finishedAt);
  if (ended === undefined) return created;
  const lastRun = runTime(exit) ?? 0;
  const bound = ended - restarts * (5 * MINUTE + lastRun);
  return created === undefined ? bound : Math.min(ended, Math.max(bound, created + lastRun));
}
