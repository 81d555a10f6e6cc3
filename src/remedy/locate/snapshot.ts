import { parseAllDocuments } from 'yaml';
import type { Origin, Worktree } from '../../domain/gitops.ts';
import { type Fields, isFields } from '../../domain/json.ts';
import type { KubeObject } from '../../domain/objects.ts';
import type { Read, Unknown } from '../../domain/reads.ts';

const MAX_KEPT_CHARACTERS = 8 * 2 ** 20;
const AT_ONCE = 8;

interface Kept {
  entries: Map<string, { read: Promise<Read<unknown>>; size: number }>;
  size: number;
}

const kept = new WeakMap<Worktree, Kept>();

/** A commit never changes, so callers share what was read of it. Failures are not kept, and the oldest goes first. */
async function once<T>(worktree: Worktree, key: string, work: () => Promise<Read<T>>): Promise<Read<T>> {
  const cache: Kept = kept.get(worktree) ?? { entries: new Map(), size: 0 };
  kept.set(worktree, cache);
  const earlier = cache.entries.get(key);
  if (earlier) {
    const shared = (await earlier.read) as Read<T>;
    // It may have failed only because its first caller gave up.
    return shared.state === 'unknown' ? work() : shared;
  }
  const entry = { read: work(), size: 0 };
  cache.entries.set(key, entry);
  const read = await entry.read;
  if (read.state === 'unknown') cache.entries.delete(key);
  else if (cache.entries.get(key) === entry) entry.size = key.length + JSON.stringify(read).length;
  cache.size += entry.size;
  for (const [oldest, { size }] of cache.entries) {
    if (cache.size <= MAX_KEPT_CHARACTERS) break;
    cache.entries.delete(oldest);
    cache.size -= size;
  }
  return read;
}

/** The mappings in a YAML or JSON file. What does not parse, such as a template, holds none. */
export function documentsIn(text: string | null | undefined): Fields[] {
  try {
    return parseAllDocuments(text ?? '', { logLevel: 'silent', uniqueKeys: false })
      .flatMap((document): unknown[] => (document.errors.length ? [] : [JSON.parse(JSON.stringify(document.toJS()))]))
      .flatMap((value) =>
        isFields(value) && value.kind === 'List' && Array.isArray(value.items) ? value.items : value,
      )
      .filter(isFields);
  } catch {
    return [];
  }
}

export function isManifest(path: string): boolean {
  return /\.(ya?ml|json)$/i.test(path);
}

export function isUnder(path: string, folder: string): boolean {
  return folder === '' || path === folder || path.startsWith(`${folder}/`);
}

/** A path from the repository's root, which is ''. Undefined if it leads outside. */
export function joined(...paths: string[]): string | undefined {
  const parts: string[] = [];
  for (const part of paths.flatMap((path) => path.split('/'))) {
    if (part === '..' && parts.pop() === undefined) return undefined;
    if (!['', '.', '..'].includes(part)) parts.push(part);
  }
  return parts.join('/');
}

export function folderOf(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf('/')));
}

/** One repository at one commit. */
export class Snapshot {
  readonly worktree: Worktree;
  readonly commit: string;
  /** Set once a file or the list of them could not be read, after which finding nothing proves nothing. */
  failure: Unknown | undefined;
  readonly #signal: AbortSignal;

  constructor(worktree: Worktree, commit: string, signal: AbortSignal) {
    this.worktree = worktree;
    this.commit = commit;
    this.#signal = signal;
  }

  async files(under = ''): Promise<string[]> {
    const all = await this.#read('list', () => this.worktree.list(this.commit, '', this.#signal));
    return (all ?? []).filter((path) => isUnder(path, under));
  }

  text(path: string): Promise<string | undefined> {
    return this.#read(`read ${path}`, () => this.worktree.read(this.commit, path, this.#signal));
  }

  /** The documents of those files that hold `word`, in the files' order. */
  async documents(paths: readonly string[], word = ''): Promise<{ path: string; document: Fields }[]> {
    const texts: (string | undefined)[] = [];
    for (let at = 0; at < paths.length && !this.#signal.aborted; at += AT_ONCE) {
      texts.push(...(await Promise.all(paths.slice(at, at + AT_ONCE).map((path) => this.text(path)))));
    }
    return paths.flatMap((path, at) =>
      texts[at]?.includes(word) ? documentsIn(texts[at]).map((document) => ({ path, document })) : [],
    );
  }

  /** The objects are shared with other callers, so they must not be changed. */
  render(origin: Origin): Promise<Read<KubeObject[]>> {
    const key = `${this.commit} render ${JSON.stringify(origin)}`;
    return once(this.worktree, key, () => this.worktree.render(this.commit, origin, [], this.#signal));
  }

  async #read<T>(key: string, work: () => Promise<Read<T>>): Promise<T | undefined> {
    const read = await once(this.worktree, `${this.commit} ${key}`, work);
    if (read.state === 'unknown' && (key === 'list' || read.obstacle === 'failed')) this.failure = read;
    return read.value;
  }
}
