import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { openStore } from '../store.ts';

export function temporaryFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'lookout-store-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** A real database file that lasts for one test. */
export async function temporaryStore() {
  const path = join(temporaryFolder(), 'lookout.db');
  const store = await openStore(`sqlite:${path}`);
  onTestFinished(() => store.close());
  return { store, path };
}
