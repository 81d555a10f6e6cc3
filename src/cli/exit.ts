import { plainLine } from '../channels/render/plain.ts';
import { LookoutError, messageOf } from '../domain/errors.ts';
import { clip, sentence } from '../domain/text.ts';
import { asInvoked } from './invocation.ts';

export const exitCodes = { ran: 0, thresholdMet: 1, input: 2, unreachable: 3, interrupted: 130 } as const;

/** Ends the process once stderr is flushed, without waiting for idle connections or timers. */
export function exit(code: number, lastWords = ''): void {
  process.exitCode = code;
  process.stderr.write(lastWords, () => process.exit(code));
}

/** One line and an exit code, whatever was thrown. Never 1, which a script reads as "a finding met --fail-on". */
export function fail(error: unknown): void {
  const known = error instanceof LookoutError;
  const message = known
    ? asInvoked(error.message)
    : `Unexpected error: ${sentence(clip(messageOf(error)))} This is a bug in Lookout; please report it.`;
  exit(exitCodes[known ? error.kind : 'input'], `lookout: ${plainLine(message)}\n`);
}
