import { existsSync } from 'node:fs';
import { defaultConfig } from './defaults.ts';
import type { Config } from './schema.ts';

const defaultFile = 'lookout.yaml';

export function hasConfigFile(path: string | undefined): boolean {
  return path !== undefined || existsSync(defaultFile);
}

/** Reads `path`, else ./lookout.yaml if there is one, else yields the defaults. Paths in the result are absolute. */
export async function loadConfig(path: string | undefined, env: NodeJS.ProcessEnv): Promise<Config> {
  if (!hasConfigFile(path)) return defaultConfig(process.cwd());
  // The YAML parser and the schema are slow to load, and most runs have no file.
  const { readConfig } = await import('./read.ts');
  return readConfig(path ?? defaultFile, env);
}
