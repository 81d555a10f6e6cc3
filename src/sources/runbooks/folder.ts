import { realpath } from 'node:fs/promises';
import { LookoutError, messageOf } from '../../domain/errors.ts';
import type { ClusterSource } from '../../domain/ports.ts';
import { absent, present, type Read, unknown } from '../../domain/reads.ts';
import type { RunbookQuery, RunbookSet } from '../../domain/runbooks.ts';
import { readText } from '../files/text.ts';
import { untilAborted } from '../git/run.ts';
import { type Parsed, parseRunbook } from './parse.ts';
import { type Found, MAX_FILE_BYTES, scan } from './scan.ts';
import { gitStamps, type Stamper } from './stamp.ts';

export interface RunbookFolder {
  /** The folder as it is now. Only files that changed are read again. Throws a LookoutError if it cannot be listed. */
  load(): Promise<RunbookSet>;
  /** As of the last load. */
  textOf(path: string): string | undefined;
}

const TIMEOUT_MS = 8000;

function unusable(path: string, detail: string, fix: string): Parsed {
  return { text: '', problems: [{ path, line: 1, status: 'failed', detail, fix }] };
}

async function read({ path, file }: Found): Promise<Parsed> {
  if (!file) return unusable(path, 'It cannot be opened, or links to no Markdown file.', 'Repair or remove it.');
  try {
    const text = await readText(file, { what: 'runbook', maxBytes: MAX_FILE_BYTES });
    return text.includes('\0') ? unusable(path, 'It is not text.', 'Save it as Markdown.') : parseRunbook(path, text);
  } catch (error) {
    const { code } = ((error as Error).cause ?? {}) as NodeJS.ErrnoException;
    return code === 'ERR_BUFFER_TOO_LARGE'
      ? unusable(path, 'It is far past the cap of 8 KiB.', 'Shorten or split it.')
      : unusable(path, `It cannot be read (${code ?? 'damaged'}).`, 'Check the file and its permissions.');
  }
}

function unlisted(dir: string, cause: unknown): LookoutError {
  if (cause instanceof LookoutError) return cause;
  const reasons: Record<string, string> = { ENOENT: 'there is no such folder', ENOTDIR: 'it is not a folder' };
  const why = reasons[(cause as NodeJS.ErrnoException).code ?? ''] ?? messageOf(cause);
  const message = `Cannot read the runbooks in "${dir}": ${why}.`;
  return new LookoutError('input', { message, hint: 'Name the folder that holds them.', cause });
}

/** Nothing is watched: a look at each use also sees a swapped link, which a watch would miss. */
export function openRunbooks({ dir, commit }: { dir: string; commit?: string | undefined }): RunbookFolder {
  let held = new Map<string, Parsed & Found>();
  let loading: Promise<RunbookSet> | undefined;

  async function refresh(): Promise<RunbookSet> {
    const root = await realpath(dir);
    const found = await scan(root);
    const stamp: Stamper = commit ? () => ({ commit }) : await gitStamps(root);
    const files: (Parsed & Found)[] = [];
    for (const each of found) {
      const before = held.get(each.path);
      files.push(before?.runbook && before.version === each.version ? before : { ...each, ...(await read(each)) });
    }
    held = new Map(files.map((each) => [each.path, each]));
    return {
      runbooks: files.flatMap(({ runbook, file }) => (runbook && file ? { ...runbook, ...stamp(file) } : [])),
      problems: files.flatMap(({ problems }) => problems),
    };
  }

  return {
    load() {
      loading ??= refresh()
        .catch((error: unknown) => Promise.reject(unlisted(dir, error)))
        .finally(() => {
          loading = undefined;
        });
      return loading;
    },
    textOf: (path) => held.get(path)?.text,
  };
}

async function answer(folder: RunbookFolder, query: RunbookQuery, signal: AbortSignal): Promise<Read<unknown>> {
  try {
    const load = (): Promise<RunbookSet> =>
      untilAborted(folder.load(), AbortSignal.any([signal, AbortSignal.timeout(TIMEOUT_MS)]));
    if (query.type === 'runbooks') return present(await load());
    if (folder.textOf(query.path) === undefined) await load();
    const text = folder.textOf(query.path);
    return text ? present(text) : absent;
  } catch (error) {
    return unknown(
      'unavailable',
      error instanceof LookoutError ? error.message : 'The runbooks were not read in time.',
    );
  }
}

/** The same cluster, which now also answers for the runbooks. */
export function withRunbooks(cluster: ClusterSource, folder: RunbookFolder): ClusterSource {
  return {
    ...cluster,
    services: [...(cluster.services ?? []), 'runbooks'],
    signals: (query, now, context) =>
      query.type === 'runbooks' || query.type === 'runbook-text'
        ? answer(folder, query, context.signal)
        : cluster.signals?.(query, now, context),
  };
}
