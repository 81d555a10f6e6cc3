import type { KubeEvent, Probe } from '../../../domain/objects.ts';
import { clip } from '../../../domain/text.ts';
import { maxBy } from '../../collections.ts';
import { aboutContainer, eventsOf, lastSeen, timesSeen } from '../../events.ts';
import type { PodContainer } from '../../graph/containers.ts';
import { MINUTE, SECOND } from '../../time.ts';
import type { World } from '../../world.ts';

export type ProbeKind = 'liveness' | 'readiness' | 'startup';

/** How a probe fails, from the kubelet's events. */
export interface ProbeFailure {
  event: KubeEvent;
  /** `broken`: the probe itself cannot run. */
  mode: 'status' | 'refused' | 'timeout' | 'broken' | 'command' | 'other';
  status?: number;
  /** The kubelet's words, without its prefix. */
  output: string;
  /** "gets 404", "is refused" */
  outcome: string;
}

export function probeOf({ spec }: PodContainer, kind: ProbeKind): Probe | undefined {
  return spec[`${kind}Probe`];
}

/** The port's number, or its name if the container declares no port of that name. */
export function probedPort({ spec }: PodContainer, probe: Probe | undefined): number | string | undefined {
  const port = probe?.httpGet?.port ?? probe?.tcpSocket?.port ?? probe?.grpc?.port;
  return typeof port === 'string'
    ? (spec.ports?.find(({ name }) => name === port)?.containerPort ?? (Number(port) || port))
    : port;
}

/** "asks GET /health on port 8080" */
export function describeProbe(container: PodContainer, probe: Probe | undefined): string {
  const port = probedPort(container, probe);
  if (probe?.httpGet)
    return `asks ${probe.httpGet.scheme === 'HTTPS' ? 'HTTPS ' : ''}GET ${probe.httpGet.path ?? '/'} on port ${port}`;
  if (probe?.exec) return `runs "${clip(probe.exec.command?.join(' ') ?? '', 120)}"`;
  return `${probe?.grpc ? 'asks the gRPC health service' : 'connects'} on port ${port}`;
}

/** The least and the most time from a container's start until a probe that never passes has it killed. */
export function patienceOf(probe: Probe | undefined): [number, number] {
  const { initialDelaySeconds = 0, periodSeconds = 10, failureThreshold = 3 } = probe ?? {};
  const most = initialDelaySeconds + periodSeconds * failureThreshold;
  return [(most - periodSeconds) * SECOND, most * SECOND];
}

function classify(event: KubeEvent, probe: Probe | undefined): ProbeFailure {
  const output = (event.message ?? '').replace(/^\w+ probe (failed|errored[^:]*):\s*/, '').trim();
  const as = (mode: ProbeFailure['mode'], outcome: string, status?: number): ProbeFailure => ({
    event,
    output,
    mode,
    outcome,
    status,
  });
  const status = Number(/^HTTP probe failed with statuscode: (\d+)/.exec(output)?.[1]);
  if (status) return as('status', `gets ${status}`, status);
  if (/executable file not found|strconv\.Atoi|port .* not found|exec failed.*no such file/.test(output))
    return as('broken', 'cannot run');
  if (/HTTP response to HTTPS|malformed HTTP|does not implement the grpc health/i.test(output))
    return as('broken', 'speaks the wrong protocol');
  if (probe?.exec)
    return /^command .*timed out/.test(output) ? as('timeout', 'times out') : as('command', 'command fails');
  if (/connection refused|failed to connect service/.test(output)) return as('refused', 'is refused');
  return /deadline exceeded|timeout/i.test(output) ? as('timeout', 'times out') : as('other', 'fails');
}

/** The way the probe fails most, of late. A server also refuses connections while it starts and stops, so that counts less. */
export function probeFailure(world: World, container: PodContainer, kind: ProbeKind): ProbeFailure | undefined {
  const events = aboutContainer(eventsOf(world, container.pod, 'Unhealthy'), container.name).filter(({ message }) =>
    message?.toLowerCase().startsWith(`${kind} probe`),
  );
  const newest = events[0] ? lastSeen(events[0]) : 0;
  const failures = events
    .filter((event) => newest - lastSeen(event) <= 15 * MINUTE)
    .map((event) => classify(event, probeOf(container, kind)));
  const weight = (mode: ProbeFailure['mode']): number =>
    failures.filter((failure) => failure.mode === mode).reduce((sum, { event }) => sum + timesSeen(event), 0) *
    (mode === 'refused' || mode === 'other' ? 0.2 : 1);
  return maxBy(failures, ({ mode }) => weight(mode));
}
