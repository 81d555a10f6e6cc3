import { basename } from 'node:path';

/** What the user typed to get here. kubectl starts a plugin through the link that bears its name. */
export const commandName = basename(process.argv[1] ?? '') === 'kubectl-lookout' ? 'kubectl lookout' : 'lookout';

/** Respells the commands that a text suggests, in quotes or as an indented example, the way the user runs Lookout. */
export function asInvoked(text: string): string {
  return text.replace(/(?<="|^ {2})lookout(?= [a-z-]+[ "])/gm, commandName);
}
