import { resolve } from 'node:path';
import type { Config } from './schema.ts';

export const defaultListen = '127.0.0.1:8080';
export const defaultDatabase = './lookout.db';

/** What an empty file in `dir` yields, without the cost of loading the schema. A test keeps the two equal. */
export function defaultConfig(dir: string): Config {
  return {
    server: { listen: { host: '127.0.0.1', port: 8080 }, users: [] },
    storage: { url: `sqlite:${resolve(dir, defaultDatabase)}` },
    clusters: [],
    notify: [],
    redact: { patterns: [] },
  };
}
