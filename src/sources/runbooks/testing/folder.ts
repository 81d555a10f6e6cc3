import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';

export function writeFiles(dir, files) {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), text as string);
  }
}

/** A folder with these files, until the test ends. */
export function folderWith(files) {
  const dir = mkdtempSync(join(tmpdir(), 'lookout-runbooks-'));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true }));
  writeFiles(dir, files);
  return dir;
}

export const withMatter = (yaml, body = '# Title\n\nSteps.') => `---\n${yaml}\n---\n${body}\n`;
