import { createHash } from 'node:crypto';
import { mkdir, readFile, rename, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, isAbsolute, join } from 'node:path';
import { messageOf } from '../domain/errors.ts';
import type { OpenFinding } from '../incidents/sweep.ts';

const format = 'lookout-sweep';
const version = 1;

export interface History {
  open: OpenFinding[];
  /** Why the file was not used. */
  note?: string;
  /** A later release wrote it, so it must be left as it is. */
  newer?: boolean;
}

export function stateFolder(name: string, { XDG_STATE_HOME: state = '' }: NodeJS.ProcessEnv): string {
  return join(isAbsolute(state) ? state : join(homedir(), '.local', 'state'), 'lookout', name);
}

/** One file for each line of history. `line` is whatever tells it from the others. */
export function historyFile(line: readonly string[], env: NodeJS.ProcessEnv, folder = 'sweeps'): string {
  const name = createHash('sha256').update(JSON.stringify(line)).digest('hex').slice(0, 16);
  return join(stateFolder(folder, env), `${name}.json`);
}

/** Checked by hand, since loading a schema library would slow every sweep. */
function isOpenFinding(value: Partial<OpenFinding> | null): boolean {
  const { fingerprint, severity, cause, title, firstSeen, object, basis } = value ?? {};
  const lists = [basis?.objects, basis?.sources, basis?.unread];
  if (!lists.every(Array.isArray)) return false;
  const names = [object, ...(basis?.objects ?? [])].map((ref) => ref?.name);
  return [fingerprint, severity, cause, title, firstSeen, ...names].every((text) => typeof text === 'string');
}

/** Never throws: without a history, every finding is new. */
export async function readHistory(file: string): Promise<History> {
  const unused = (why: string): History => ({
    open: [],
    note: `Cannot use the previous sweep in ${file} (${why}), so every finding counts as new.`,
  });
  try {
    const saved = JSON.parse(new TextDecoder().decode(await readFile(file)));
    if (saved?.format === format && saved.version > version)
      return { ...unused('a later release wrote it'), newer: true };
    const valid = saved?.format === format && Array.isArray(saved.open) && saved.open.every(isOpenFinding);
    return valid ? { open: saved.open } : unused('it is damaged');
  } catch (error) {
    if (['ENOENT', 'ENOTDIR'].includes((error as NodeJS.ErrnoException).code ?? '')) return { open: [] };
    return unused(error instanceof SyntaxError ? 'it is damaged' : messageOf(error));
  }
}

/** Replaces the file in one step. Yields a note if it could not. */
export async function writeHistory(file: string, open: readonly OpenFinding[]): Promise<string | undefined> {
  const draft = `${file}.${process.pid}`;
  try {
    await mkdir(dirname(file), { recursive: true, mode: 0o700 });
    await writeFile(draft, `${JSON.stringify({ format, version, open })}\n`, { mode: 0o600 });
    await rename(draft, file);
    return undefined;
  } catch (error) {
    return `Cannot save this sweep for the next one (${messageOf(error)}). Set XDG_STATE_HOME to a writable folder.`;
  }
}
