import { appendFileSync } from 'node:fs';
import { userInfo } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Format } from '../channels/render/render.ts';
import { LookoutError, messageOf } from '../domain/errors.ts';
import type { MemoryEntry } from '../domain/memory.ts';
import { didYouMean } from '../domain/near.ts';
import { DatabaseUnavailable } from '../domain/work.ts';
import { createMemoryDesk, type Declined, type MemoryDesk, type Note } from '../knowledge/memory/curate.ts';
import { readPastIncidents } from '../sources/files/past-incidents/read.ts';
import { openBeside } from '../store/beside.ts';
import { openBackend } from '../store/open.ts';
import { storeOver } from '../store/store.ts';
import { loadConfig } from './config/load.ts';
import type { Config } from './config/schema.ts';
import { exitCodes } from './exit.ts';
import { renderEntry, renderImport, renderList } from './memory-render.ts';
import { print } from './output.ts';
import { parseObjects } from './targets.ts';

interface Flags {
  config?: string;
  format?: Format;
  standing?: MemoryEntry['standing'];
  wrong?: boolean;
  about?: string;
  namespace?: string;
}

const actions = ['list', 'show', 'confirm', 'correct', 'forget', 'note', 'import'];
/** Longer than SQLite sleeps between tries, so a server that waits for the write lock gets it between two commits. */
const pauseMs = 30;

function refuse(message: string, hint?: string): never {
  throw new LookoutError('input', { message, hint });
}

function granted<T extends object>(result: T | Declined): T {
  return 'declined' in result ? refuse(result.reason) : result;
}

/** A container's user may have no name. */
function localUser(): string {
  try {
    return userInfo().username;
  } catch {
    return `uid ${process.getuid?.()}`;
  }
}

function audit(file: string | undefined, fields: object): void {
  if (!file) return;
  try {
    const line = JSON.stringify({ time: new Date().toISOString(), source: 'memory', ...fields });
    appendFileSync(file, `${line}\n`, { mode: 0o600 });
  } catch (error) {
    process.stderr.write(`lookout: The change was made, but is not in the audit log: ${messageOf(error)}.\n`);
  }
}

async function withDesk(
  config: Config,
  create: boolean,
  work: (desk: MemoryDesk, exists: boolean) => Promise<string>,
): Promise<string> {
  const backend = await openBeside(config.storage.url, create);
  const store = storeOver(backend ?? (await openBackend('sqlite::memory:')));
  const desk = createMemoryDesk({
    store: { memory: store.memory, transact: (each) => store.transact(each).finally(() => sleep(pauseMs)) },
    redact: config.redact.patterns,
    observe: ({ type: _, ...fields }) => audit(config.telemetry.auditLog, fields),
  });
  try {
    return await work(desk, backend !== undefined);
  } catch (error) {
    const ofDatabase = error instanceof DatabaseUnavailable || /^SQLITE_/.test(String(Object(error).code));
    if (ofDatabase) refuse(`The database failed: ${messageOf(error)}.`, 'Check storage.url, and try again.');
    throw error;
  } finally {
    await store.close();
  }
}

function list(words: string[], { standing, format = 'text' }: Flags, config: Config): Promise<string> {
  return withDesk(config, false, async (desk, exists) => {
    const items: MemoryEntry[] = [];
    for (let cursor: string | null = ''; cursor !== null; ) {
      const page = await desk.list({ limit: 1000, cursor, standing, search: words.join(' ') });
      items.push(...page.items);
      cursor = page.next;
    }
    const none = words.length > 0 || standing ? 'No entry matches.' : 'Memory is empty.';
    const noDatabase = "Memory is empty: storage.url names no database yet. To see a server's, give its --config.";
    const slip = words[0] && !actions.includes(words[0]) ? didYouMean(words[0], actions) : undefined;
    return renderList({ items, next: null }, `${exists ? none : noDatabase} ${slip ?? ''}`, format);
  });
}

function noteOf(words: string[], { about, namespace }: Flags): Note {
  if (namespace && !about) refuse('-n needs --about.', `For the namespace itself, write --about ns/${namespace}.`);
  if (about !== undefined && !/^[^/\s]+\/[^/\s]+$/.test(about))
    refuse('--about must be KIND/NAME, such as deploy/api.');
  const [named] = parseObjects(about ? [about] : []);
  return { text: words.join(' '), object: named && { ...named, namespace } };
}

async function answer(action: string, words: string[], flags: Flags, config: Config): Promise<string> {
  const { format = 'text', wrong = false } = flags;
  const [id = '', ...text] = [words[0]?.trim().toLowerCase(), ...words.slice(1)];
  const by = localUser();

  function one(done: string, work: (desk: MemoryDesk) => Promise<MemoryEntry | Declined>): Promise<string> {
    return withDesk(config, action === 'note', async (desk) => renderEntry(granted(await work(desk)), done, format));
  }

  switch (action) {
    case 'show':
      return one('', (desk) => desk.get(id));
    case 'confirm':
      return one('Confirmed.', (desk) => desk.confirm(id, by));
    case 'correct':
      if (wrong === text.length > 0) refuse('Give either the real cause in words, or --wrong.');
      if (wrong) return one('Marked wrong. It is recalled only as a warning.', (desk) => desk.markWrong(id, by));
      return one('Corrected.', (desk) => desk.correct(id, text.join(' '), by));
    case 'forget':
      return one('Forgotten. It was:', (desk) => desk.forget(id, by));
    case 'note': {
      const note = noteOf(words, flags);
      return one('Noted.', (desk) => desk.note(note, by));
    }
    case 'import': {
      const records = await readPastIncidents(words);
      return withDesk(config, true, async (desk) => renderImport(granted(await desk.import(records, by)), format));
    }
    default:
      return list(words, flags, config);
  }
}

/** Yields the exit code. */
export async function runMemory(action: string, words: string[], flags: Flags): Promise<number> {
  await print(await answer(action, words, flags, await loadConfig(flags.config, process.env)));
  return exitCodes.ran;
}
