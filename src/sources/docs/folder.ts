import { realpath } from 'node:fs/promises';
import { unlessAborted } from '../../domain/abort.ts';
import type { Doc, DocsSource, Shelf } from '../../domain/docs.ts';
import { messageOf } from '../../domain/errors.ts';
import { sentence } from '../../domain/text.ts';
import { readText } from '../files/text.ts';
import { type Found, MAX_FILE_BYTES, scan } from '../runbooks/scan.ts';

const names = /\.(md|markdown|mdx|txt|text|rst|adoc|asciidoc)$/i;
const mostCharacters = 16 * 2 ** 20;
const timeoutMs = 8000;
const reasons: Record<string, string> = {
  ENOENT: 'it does not exist',
  ENOTDIR: 'it is not a folder',
  EACCES: 'permission is denied',
  ERR_BUFFER_TOO_LARGE: 'it is larger than 256 KiB',
};

function why(error: unknown): string {
  const { code = '' } = ((error as Error).cause ?? error) as NodeJS.ErrnoException;
  return reasons[code] ?? messageOf(error);
}

async function read({ path, file }: Found): Promise<Doc | string> {
  if (!file) return 'it cannot be opened, or links out of the folder';
  try {
    const text = await readText(file, { what: 'document', maxBytes: MAX_FILE_BYTES });
    return text.includes('\0') ? 'it is not text' : { path, text };
  } catch (error) {
    return why(error);
  }
}

/** Each question looks at the folder as it is then, and reads only the files that have changed. */
export function docsFolder(name: string, dir: string): DocsSource {
  let held = new Map<string, { version: string; doc: Doc }>();
  let loading: Promise<Shelf> | undefined;
  const unread = (reason: string): Shelf => ({
    docs: [],
    problems: [sentence(`The docs "${name}" in ${dir} could not be read: ${reason}`)],
  });

  async function refresh(): Promise<Shelf> {
    const now: typeof held = new Map();
    const problems: string[] = [];
    let characters = 0;
    for (const found of await scan(await realpath(dir), { names, what: 'document', confined: true })) {
      const before = held.get(found.path);
      const doc = before?.version === found.version ? before.doc : await read(found);
      if (typeof doc === 'string') {
        problems.push(sentence(`${found.path} of the docs "${name}" was left out: ${doc}`));
        continue;
      }
      characters += doc.text.length;
      if (characters > mostCharacters) return unread('they hold more than 16 MiB of text. Name a smaller folder');
      now.set(found.path, { version: found.version, doc });
    }
    held = now;
    return { docs: [...now.values()].map(({ doc }) => doc), problems };
  }

  function load(): Promise<Shelf> {
    loading ??= refresh()
      .catch((error: unknown) => unread(why(error)))
      .finally(() => {
        loading = undefined;
      });
    return loading;
  }

  return {
    name,
    searches: false,
    read: async (_, signal) =>
      (await unlessAborted(AbortSignal.any([signal, AbortSignal.timeout(timeoutMs)]), load)) ??
      unread('it took too long'),
  };
}
