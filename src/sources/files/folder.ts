import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { LookoutError } from '../../domain/errors.ts';
import { compareText, count } from '../../domain/text.ts';

const maxEntries = 200_000;
const objectsOrLogs = /(\.(json|jsonl|ndjson|yaml|yml)|^logs\.txt)(\.gz)?$/i;

/** The files under a folder with a wanted name, in name order. Links to folders are not followed. */
export async function filesUnder(root: string, wanted = objectsOrLogs): Promise<string[]> {
  const files: string[] = [];
  const folders = [root];
  let entries = 0;
  for (const folder of folders) {
    for (const entry of await readdir(folder, { withFileTypes: true })) {
      if (++entries > maxEntries) throw tooMany(root);
      if (entry.name.startsWith('.') || entry.name === 'node_modules') continue;
      const path = join(folder, entry.name);
      if (entry.isDirectory()) folders.push(path);
      else if (wanted.test(entry.name) && (entry.isFile() || (await stat(path)).isFile())) files.push(path);
    }
  }
  return files.sort(compareText);
}

function tooMany(root: string): LookoutError {
  return new LookoutError('input', {
    message: `${JSON.stringify(root)} holds more than the limit of ${count(maxEntries, 'file')}.`,
    hint: 'Give --from the folder of the dump itself, or of one namespace.',
  });
}
