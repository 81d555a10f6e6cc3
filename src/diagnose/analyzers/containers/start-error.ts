import { clip } from '../../../domain/text.ts';
import { namedIn, touchingContainer } from '../../changes/touches.ts';
import { citeEvents, citeObject } from '../../cite.ts';
import { aboutContainer, eventsOf } from '../../events.ts';
import { describeContainer, restartNote } from '../../graph/containers.ts';
import type { Exit, ExitReading } from './exit.ts';

const cannotExecute = /not found|no such file|permission denied|cannot execute|can't (open|execute)|is a directory/i;

/** The container's program never ran. */
export function failedToStart({ container, log, world }: Exit): ExitReading | undefined {
  const { pod, name, spec, exit } = container;
  const lastLine = log.digest?.tail.at(-1)?.text ?? '';
  const byRuntime = exit?.reason === 'StartError' || exit?.reason === 'ContainerCannotRun';
  const said = clip(
    byRuntime
      ? (exit.message ?? '').replace(/^.*(container process|during container init): /s, '').replace(/: unknown$/, '')
      : lastLine,
    240,
  );
  const reading = (cause: string, problem: string, fix: string, fields: RegExp): ExitReading => ({
    cause,
    problem,
    explanation: `The program of ${describeContainer(container)} cannot be started${said ? `: ${said}` : ` (exit code ${exit?.exitCode})`}${restartNote(container)}.`,
    evidence: [
      ...(byRuntime ? [] : log.evidence),
      citeObject(pod, { container: name, image: spec.image, command: spec.command, args: spec.args }),
    ],
    fix,
    touches: namedIn(
      said,
      touchingContainer(name, [fields, 2], [/\.(image|workingDir|volumeMounts)\b|env\[PATH\]/, 1]),
    ),
  });
  if (/exec format error/i.test(said)) {
    const fix = "Build the image for the node's architecture. If the program is a script, give it a #! line.";
    return reading(
      'wrong-architecture',
      `the node cannot execute its program (exec format error)`,
      fix,
      /\.(image|command)\b|nodeSelector|nodeAffinity/,
    );
  }
  if (byRuntime && /error mounting|mount src/.test(said)) {
    return reading(
      'volume-mount-failed',
      'a volume cannot be mounted into it',
      'Correct the mount: a subPath must exist and be of the same type as its target.',
      /volume/,
    );
  }
  const byShell = exit?.exitCode === 126 || exit?.exitCode === 127;
  const byLoader =
    /^(exec |standard_init_linux\.go|python[\d.]*: can't open file|(\/bin\/)?(ba)?sh: (\d: )?(can't|cannot) open)/.test(
      lastLine,
    ) && cannotExecute.test(lastLine);
  if (byRuntime || byShell || (byLoader && log.digest?.lines === 1)) {
    const problem = said ? clip(said, 120) : `its command cannot be run (exit code ${exit?.exitCode})`;
    return reading('bad-command', problem, 'Correct the command, or use an image that has it.', /\.(command|args)\b/);
  }
  const [hook] = spec.lifecycle?.postStart ? aboutContainer(eventsOf(world, pod, 'FailedPostStartHook'), name) : [];
  return (
    hook && {
      cause: 'lifecycle-hook-failing',
      problem: 'its postStart hook fails',
      explanation: `The postStart hook of ${describeContainer(container)} fails, so the kubelet kills it${restartNote(container)}.`,
      evidence: [...citeEvents(hook), citeObject(pod, { container: name, postStart: spec.lifecycle?.postStart })],
      fix: 'Correct the hook, or remove it.',
      touches: touchingContainer(name, [/lifecycle\.postStart/, 2], [/\.image$/, 1]),
    }
  );
}
