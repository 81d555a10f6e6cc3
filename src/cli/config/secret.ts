import { readFileSync, statSync } from 'node:fs';
import { z } from 'zod';
import type { Secret } from '../../domain/services.ts';
import { decode } from '../../sources/files/text.ts';
import { mapping, reject, resolvePath, text } from './values.ts';

const maxBytes = 64 * 1024;

function withoutLineEnd(value: string): string {
  return value.replace(/[\r\n]+$/, '');
}

/** Keeps the last good value while the file is missing or empty, as it is for a moment during a rotation. */
function fileSecret(path: string): Secret {
  let version = '';
  let value = '';

  function refresh(): void {
    const stats = statSync(path);
    const current = `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}`;
    if (current === version) return;
    if (!stats.isFile() || stats.size > maxBytes) throw new Error('not a file of at most 64 KiB');
    const read = withoutLineEnd(decode(readFileSync(path)));
    if (read.trim() === '') throw new Error('empty');
    [version, value] = [current, read];
  }

  refresh();
  return () => {
    try {
      refresh();
    } catch {
      // The last good value stands.
    }
    return value;
  };
}

function whyUnreadable({ code, message }: NodeJS.ErrnoException): string {
  if (code === undefined) return `is ${message}`;
  return code === 'ENOENT' ? 'does not exist' : `cannot be read (${code})`;
}

/** Text, or `{file: PATH}`. Never empty: an empty token would open what it guards. */
export function secret(dir: string): z.ZodType<Secret, string | { file: string }> {
  return z
    .union([z.string(), mapping({ file: text })], {
      error: ({ input }) => (input === undefined ? 'is required.' : 'must be text in quotes, or {file: PATH}.'),
    })
    .transform((given, context) => {
      if (typeof given === 'string') {
        const value = withoutLineEnd(given);
        return value.trim() === '' ? reject(context, 'must not be empty.') : () => value;
      }
      const path = resolvePath(dir, given.file);
      try {
        return fileSecret(path);
      } catch (error) {
        return reject(context, `names the file ${path}, which ${whyUnreadable(error as NodeJS.ErrnoException)}.`);
      }
    });
}
