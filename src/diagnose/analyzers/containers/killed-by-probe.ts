import type { KubeEvent } from '../../../domain/objects.ts';
import { duration } from '../../../domain/text.ts';
import { namedIn, touchingContainer } from '../../changes/touches.ts';
import { citeEvents } from '../../cite.ts';
import { aboutContainer, eventsOf, lastSeen } from '../../events.ts';
import { type PodContainer, restartNote, runTime } from '../../graph/containers.ts';
import { SECOND, timeOf } from '../../time.ts';
import type { Exit, ExitReading } from './exit.ts';
import { listeningIn } from './listening.ts';
import { type ProbeFailure, patienceOf, probedPort, probeFailure, probeOf } from './probe-failure.ts';
import { readProbe } from './probe-reading.ts';

type Killer = 'liveness' | 'startup';

/** SIGKILL, SIGTERM, or a clean exit on SIGTERM. */
const signalled = [0, 137, 143];
const stillStarting =
  /\b(start(ing|up)?|load(ing)?|warm(ing)?|initiali[sz]ing|migrat|replay|recover|index(ing)?|compil|boot|prepar|restor|build(ing)?|download)/i;

export function killedByProbe(exit: Exit): ExitReading | undefined {
  const { container, world, log } = exit;
  if (!container.spec.livenessProbe && !container.spec.startupProbe) return undefined;
  const kill = killEvent(exit);
  const kind = kill ? (/startup/.test(kill.message ?? '') ? 'startup' : 'liveness') : killerByTiming(container);
  if (!kind) return undefined;
  const failure = probeFailure(world, container, kind);
  const { misconfigured, ...reading } = readProbe(container, kind, failure, log, exit.workload.object);
  const evidence = [...citeEvents(failure?.event, kill), ...reading.evidence.slice(failure ? 1 : 0)];
  const ruledOut = [`Container ${container.name} was not killed for lack of memory, and did not exit by itself.`];
  if (!misconfigured && wasStillStarting(exit, kind, failure)) {
    const patience = duration(patienceOf(probeOf(container, kind))[1]);
    return {
      cause: 'slow-start-killed',
      problem: `its ${kind} probe kills it before it has started`,
      explanation: `Container ${container.name} is still starting when its ${kind} probe gives up, after about ${patience}, so the kubelet kills it each time${restartNote(container)}.`,
      evidence,
      ruledOut,
      fix:
        kind === 'startup'
          ? "Raise the startup probe's failureThreshold to cover the start."
          : 'Add a startup probe that allows for the whole start.',
      touches: touchingContainer(
        container.name,
        [/\.(liveness|startup)Probe/, 2],
        [/\.(image|command|args|env)\b|\.cpu$/, 1],
      ),
    };
  }
  return {
    ...reading,
    cause: `${kind}-probe-failing`,
    confidence: kill && failure ? 'high' : 'medium',
    explanation: `${reading.explanation} So the kubelet kills it${restartNote(container)}.${kill ? '' : ' This is inferred from when and how it ends; the events are not available.'}`,
    evidence,
    ruledOut: kill && ruledOut,
    touches: namedIn(reading.clues.join('\n'), reading.touches),
  };
}

/** The kill that ended the last run. Events are throttled, so an older one still counts if the run ended by a signal. */
function killEvent({ container, world }: Exit): KubeEvent | undefined {
  const { pod, name, exit } = container;
  const kill = aboutContainer(eventsOf(world, pod, 'Killing'), name).find(({ message = '' }) =>
    /failed (liveness|startup) probe/.test(message),
  );
  const duringRun = kill && lastSeen(kill) >= (timeOf(exit?.startedAt) ?? 0);
  return duringRun || signalled.includes(exit?.exitCode ?? 0) ? kill : undefined;
}

function endsOnSchedule(container: PodContainer, kind: Killer): boolean {
  const [least, most] = patienceOf(probeOf(container, kind));
  const lived = runTime(container.exit);
  const grace = (container.pod.spec?.terminationGracePeriodSeconds ?? 30) * SECOND;
  return lived !== undefined && lived >= least - SECOND && lived <= most + grace + 10 * SECOND;
}

function killerByTiming(container: PodContainer): Killer | undefined {
  const kind = container.spec.startupProbe ? 'startup' : 'liveness';
  return signalled.includes(container.exit?.exitCode ?? -1) && endsOnSchedule(container, kind) ? kind : undefined;
}

function wasStillStarting({ container, log }: Exit, kind: Killer, failure: ProbeFailure | undefined): boolean {
  if (!endsOnSchedule(container, kind) || log.telling.length > 0) return false;
  const last = (log.digest?.tail.slice(-6) ?? []).filter(({ text }) => !/\b(GET|HEAD) \//.test(text));
  // nginx and its like say "start worker process" once they are up, and then that they were signalled.
  const busy = last.some(
    ({ text }) => stillStarting.test(text) && !/\b(complete|done|finished|worker process)/i.test(text),
  );
  if (failure?.mode !== 'refused' && failure !== undefined)
    return busy && (failure.status === 503 || failure.mode === 'command');
  const port = probedPort(container, probeOf(container, kind));
  const declared = container.spec.ports?.some(({ containerPort }) => containerPort === port) === true;
  return (
    listeningIn(log.digest).length === 0 && (busy || (declared && failure !== undefined && log.digest?.lines === 0))
  );
}
