import { existsSync } from 'node:fs';
import { defaultConfig } from './defaults.ts';
import type { Config } from './schema.ts';

const defaultFile = 'lookout.yaml';

/** Reads `path`, else ./lookout.yaml if there is one, else yields the defaults. Paths in the result are absolute. */
export async function loadConfig(path: string | undefined, env: NodeJS.ProcessEnv): Promise<Config> {
  if (path === undefined && !existsSync(defaultFile)) return defaultConfig(process.cwd());
  // The YAML parser and the schema are slow to load, and most runs have no file.
  const { readConfig } = await import('./read.ts');
  return readConfig(path ?? defaultFile, env);
}
