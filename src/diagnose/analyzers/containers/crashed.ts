import { clip, duration } from '../../../domain/text.ts';
import { namedIn, touchingContainer } from '../../changes/touches.ts';
import { compact } from '../../collections.ts';
import { describeContainer, restartNote, runTime } from '../../graph/containers.ts';
import { headline } from '../../logs/telling.ts';
import type { Exit, ExitReading } from './exit.ts';

const signals: Record<number, string> = {
  132: 'SIGILL',
  134: 'SIGABRT',
  135: 'SIGBUS',
  136: 'SIGFPE',
  137: 'SIGKILL',
  139: 'SIGSEGV',
  143: 'SIGTERM',
};

/** The application ended by itself. Refiners may find a more exact cause in what it said. */
export function crashed({ container, workload, log }: Exit): ExitReading {
  const { name, role, exit } = container;
  const code = exit?.exitCode;
  const lastWords = code === 0 || signals[code ?? 0] ? undefined : log.digest?.tail.at(-1);
  const entry = log.telling[0] ?? lastWords;
  const said = entry ? headline(entry) : clip(exit?.message ?? '');
  const clues = compact([
    ...log.telling.map(({ text }) => text),
    log.telling.length === 0 && lastWords?.text,
    exit?.message,
  ]);
  const lived = runTime(exit);
  const how = `exits${code === undefined ? '' : ` with code ${code}`}${signals[code ?? 0] ? ` (${signals[code ?? 0]})` : ''}`;
  const when = lived === undefined ? '' : lived < 2000 ? ' at once' : ` after ${duration(lived)}`;
  const finishes = code === 0 && !said;
  const silence = log.digest
    ? log.digest.lines
      ? ' Its log shows no error.'
      : ' Its log is empty.'
    : ' Its log could not be read.';
  const subject = describeContainer(container);
  const cause = {
    init: 'init-container-failing',
    sidecar: 'sidecar-failing',
    app: workload.batch ? 'job-failed' : 'app-crash',
  }[role];
  return {
    cause: finishes && role === 'app' ? 'container-exits' : cause,
    confidence: log.telling.length ? 'high' : 'medium',
    clues,
    problem: said ? `${role === 'app' ? '' : `${subject}: `}${clip(said, 140)}` : `${subject} ${how}`,
    explanation: finishes
      ? `The command of ${subject} ends without error${when}, but it is expected to keep running, so it is restarted${restartNote(container)}.`
      : `The ${subject} ${how}${when}${restartNote(container)}.${said ? ` It says: "${said}".` : silence}`,
    evidence: log.evidence,
    fix: finishes
      ? 'Keep the main process in the foreground, or run it as a Job.'
      : said
        ? 'Fix the error that the container reports.'
        : 'Run the image by hand with the same command to see why it ends.',
    ruledOut: code === 137 ? [`The runtime recorded no OOM kill for container ${name}.`] : undefined,
    touches: namedIn(
      clues.join('\n'),
      touchingContainer(name, [
        /\.(image|command|args|env|envFrom|workingDir|volumeMounts|securityContext)\b|\.volumes\b|serviceAccountName/,
        1,
      ]),
    ),
  };
}
