import type { LogEntry } from '../../../domain/logs.ts';
import { onlyNear } from '../../../domain/near.ts';
import type { KubeObject } from '../../../domain/objects.ts';
import type { RemedyEdit } from '../../../domain/report.ts';
import { clip, listOf } from '../../../domain/text.ts';
import type { Citation } from '../../../evidence/book.ts';
import { touchingContainer, type Weights } from '../../changes/touches.ts';
import { citeEvents, citeLog, citeObject } from '../../cite.ts';
import { compact } from '../../collections.ts';
import { conditionOf } from '../../conditions.ts';
import type { ContainerLog } from '../../container-logs.ts';
import { type Swap, swapping } from '../../edits.ts';
import type { Touches } from '../../fault.ts';
import type { PodContainer } from '../../graph/containers.ts';
import { headline } from '../../logs/telling.ts';
import { SECOND, timeOf } from '../../time.ts';
import { listeningIn } from './listening.ts';
import { describeProbe, type ProbeFailure, type ProbeKind, probedPort, probeOf } from './probe-failure.ts';

/** What a failing probe says about the probe and about the application. */
export interface ProbeReading {
  /** The probe cannot pass however well the application is: a wrong path, port or command. */
  misconfigured: boolean;
  /** "its liveness probe gets 404" */
  problem: string;
  /** One or two sentences, without the consequence. */
  explanation: string;
  fix: string;
  edit?: RemedyEdit;
  evidence: Citation[];
  /** What the application said was wrong. Empty when the probe is at fault. */
  clues: string[];
  touches: Touches;
}

interface Mismatch {
  why: string;
  fix: string;
  entries?: LogEntry[];
  /** Only where one right value is proven. */
  swap?: Swap | undefined;
}

/** In every probe of the container, since the same wrong value fails each. */
function inProbes({ name }: PodContainer, field: 'port' | 'path'): Swap['accepts'] {
  return (path) => path.includes(`ontainers[${name}].`) && new RegExp(`Probe\\.\\w+\\.${field}$`).test(path);
}

export function readProbe(
  container: PodContainer,
  kind: ProbeKind,
  failure: ProbeFailure | undefined,
  log: ContainerLog,
  workload: KubeObject | undefined,
): ProbeReading {
  const probe = probeOf(container, kind);
  const mismatch = failure && !passedBefore(container, kind) ? mismatchOf(container, kind, failure, log) : undefined;
  const [telling] = mismatch ? [] : log.telling;
  const output = failure?.mode === 'command' && failure.output ? `: ${clip(failure.output, 160)}` : '';
  const timeout = failure?.mode === 'timeout' ? ` after ${probe?.timeoutSeconds ?? 1} s` : '';
  const said = telling ? ` The application logs "${headline(telling)}".` : '';
  const own = new RegExp(`\\.${kind}Probe\\.(httpGet|tcpSocket|exec|grpc)`);
  const weights: Weights = mismatch
    ? [
        [own, 2],
        [/\.ports\b|\.env\[[^\]]*(PORT|ADDR|HOST|BIND|LISTEN|PATH|PREFIX)/i, failure?.mode === 'status' ? 1 : 2],
        [/\.(image|command|args)\b/, 1],
      ]
    : [
        [own, 2],
        [new RegExp(`\\.${kind}Probe\\.timeout`), timeout ? 2 : 0],
        [new RegExp(`\\.${kind}Probe|\\.(image|command|args|env|envFrom)\\b|limits\\.cpu`), 1],
      ];
  return {
    misconfigured: mismatch !== undefined,
    problem: `its ${kind} probe ${failure?.mode === 'refused' ? `on port ${probedPort(container, probe)} ` : ''}${failure?.outcome ?? 'fails'}`,
    explanation: `The ${kind} probe of container ${container.name} ${describeProbe(container, probe)} and ${failure?.outcome.replace('command ', '') ?? 'fails'}${timeout}${output}.${mismatch?.why ? ` ${mismatch.why}` : said}`,
    fix:
      mismatch?.fix ??
      (timeout
        ? 'Find what makes the application slow to answer, or raise the timeout.'
        : 'Find why the application fails this check, and make sure that it is the right one.'),
    ...swapping(workload, mismatch?.swap),
    evidence: [
      ...citeEvents(failure?.event),
      citeObject(container.pod, { container: container.name, [`${kind}Probe`]: probe, ports: container.spec.ports }),
      ...(mismatch ? citeLog(log.query, mismatch.entries ?? []) : log.evidence),
    ],
    clues: mismatch
      ? []
      : compact([...log.telling.map(({ text }) => text), failure?.mode === 'command' && failure.output]),
    touches: touchingContainer(container.name, ...weights),
  };
}

/** A pod's probes never change, so one that has passed in this run is not wrong in itself. */
export function passedBefore({ pod, status, restarts }: PodContainer, kind: ProbeKind): boolean {
  const unready = timeOf(conditionOf(pod, 'Ready')?.lastTransitionTime) ?? 0;
  return (
    kind === 'readiness' && restarts === 0 && unready > (timeOf(status.state?.running?.startedAt) ?? unready) + SECOND
  );
}

function mismatchOf(
  container: PodContainer,
  kind: ProbeKind,
  failure: ProbeFailure,
  log: ContainerLog,
): Mismatch | undefined {
  const probe = probeOf(container, kind);
  const port = probedPort(container, probe);
  if (typeof port === 'string') {
    const names = compact((container.spec.ports ?? []).map(({ name }) => name));
    const why = `The container has no port of that name${names.length ? `, only ${listOf(names)}` : ''}.`;
    const to = onlyNear(port, names);
    return {
      why,
      fix: 'Name a port that the container declares.',
      swap: to ? { from: port, to, basis: why, accepts: inProbes(container, 'port') } : undefined,
    };
  }
  const script = (probe?.exec?.command ?? []).join(' ').replace(/^\S*sh -c /, '');
  if (
    /^(\S*\/)?false$|^exit [1-9]\d*$/.test(script.trim()) ||
    (failure.mode === 'command' && /sh: .*: (command )?not found/.test(failure.output))
  )
    return {
      why: 'That command can never succeed in this container.',
      fix: 'Give the probe a command that checks the application.',
    };
  if (failure.mode === 'broken')
    return {
      why: `${clip(failure.output, 200)}.`,
      fix: 'Correct the probe so that it can run against this container.',
    };
  if (failure.status && failure.status < 500 && failure.status !== 429)
    return wrongPath(container, probe?.httpGet?.path ?? '/', failure.status, log);
  if (failure.mode !== 'refused' || port === undefined) return undefined;
  const listening = listeningIn(log.digest).filter((each) => each.port);
  const onPort = listening.filter((each) => each.port === port);
  if (onPort.length && onPort.every(({ loopback }) => loopback)) {
    return {
      why: 'The application listens on 127.0.0.1 only, which the kubelet cannot reach.',
      fix: 'Make the application listen on 0.0.0.0.',
      entries: onPort.map(({ entry }) => entry),
    };
  }
  const declared = compact((container.spec.ports ?? []).map(({ containerPort }) => containerPort));
  const served = listening.length ? compact(listening.map((each) => each.port)) : declared;
  if (served.length === 0 || served.includes(port)) return undefined;
  const ports = listOf([...new Set(served)].map(String));
  const why = listening.length ? `The application listens on ${ports}.` : `The container declares only port ${ports}.`;
  const [to, another] = new Set(served);
  // A port that is declared too may be a second server that has not come up.
  const proven = to && !another && listening.some(({ loopback }) => !loopback) && !declared.includes(port);
  return {
    why,
    swap: proven ? { from: port, to, basis: why, accepts: inProbes(container, 'port') } : undefined,
    fix: `Point the probe at port ${ports}, or make the application listen on ${port}.`,
    entries: listening.map(({ entry }) => entry),
  };
}

function wrongPath(container: PodContainer, path: string, status: number, log: ContainerLog): Mismatch {
  const { spec } = container;
  const others = [spec.readinessProbe, spec.livenessProbe, spec.startupProbe].map((probe) => probe?.httpGet?.path);
  const requests = (log.digest?.templates ?? []).map(({ last }) => last);
  const passing = others.find(
    (other) =>
      other && other !== path && requests.some(({ text }) => text.includes(`${other} `) && /\b200\b/.test(text)),
  );
  const guarded = status === 401 || status === 403;
  const probes = [spec.readinessProbe, spec.livenessProbe, spec.startupProbe].filter((probe) => probe?.httpGet);
  const onePort = new Set(probes.map((probe) => probedPort(container, probe))).size === 1;
  const basis = `The application answers ${path} with ${status}, and ${passing} with 200.`;
  return {
    swap:
      passing && onePort && status === 404
        ? { from: path, to: passing, basis, accepts: inProbes(container, 'path') }
        : undefined,
    why: guarded
      ? 'The application is up, but that path is not open to the kubelet.'
      : `The application is up, but does not serve that ${status === 404 ? 'path' : 'request'}${passing ? `; it answers ${passing}` : ''}.`,
    fix: `Point the probe at ${passing ?? `a path that the application serves${guarded ? ' without credentials' : ''}`}.`,
    entries: requests.filter(({ text }) => text.includes(path) && text.includes(String(status))).slice(0, 1),
  };
}
