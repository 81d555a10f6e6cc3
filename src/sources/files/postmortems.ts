import { access, constants, mkdir, open, rename, rm, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Check } from '../../domain/checks.ts';
import type { Delivery } from '../../domain/work.ts';

function codeOf(error: unknown): string {
  return (error as NodeJS.ErrnoException).code ?? 'unknown error';
}

/** A reader sees the old file or the new one, never a part. */
export async function writeMarkdown(dir: string, name: string, markdown: string): Promise<Delivery> {
  const partial = join(dir, `.${name}.partial`);
  try {
    await mkdir(dir, { recursive: true });
    const file = await open(partial, 'w');
    await file
      .writeFile(markdown)
      .then(() => file.sync())
      .finally(() => file.close());
    await rename(partial, join(dir, `${name}.md`));
    return { outcome: 'sent' };
  } catch (error) {
    await rm(partial, { force: true }).catch(() => undefined);
    return { outcome: 'retry', reason: `Cannot write in ${dir} (${codeOf(error)}). Check postmortems.dir.` };
  }
}

/** A folder that does not exist is judged by the nearest one above it. */
async function whyUnwritable(dir: string): Promise<string | undefined> {
  try {
    if (!(await stat(dir)).isDirectory()) return 'ENOTDIR';
    await access(dir, constants.W_OK);
    return undefined;
  } catch (error) {
    return codeOf(error) === 'ENOENT' && dirname(dir) !== dir ? whyUnwritable(dirname(dir)) : codeOf(error);
  }
}

export async function checkFolder(dir: string): Promise<Check> {
  const name = 'postmortems.dir';
  const why = await whyUnwritable(dir);
  if (!why) return { name, status: 'ok', detail: `${dir} can be written.` };
  return {
    name,
    status: 'failed',
    detail: `${dir} cannot be written (${why}).`,
    fix: 'Name a folder on a writable volume.',
  };
}
