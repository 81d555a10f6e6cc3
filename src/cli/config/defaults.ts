import { resolve } from 'node:path';
import type { Config } from './schema.ts';

export const defaultListen = '127.0.0.1:8080';
export const defaultDatabase = './lookout.db';
export const defaultIgnored: Record<string, string>[] = [
  { alertname: 'Watchdog' },
  { alertname: 'InfoInhibitor' },
  { lookout: 'self' },
];

const hour = 3_600_000;

/** What an empty file in `dir` yields, without the cost of loading the schema. A test keeps the two equal. */
export function defaultConfig(dir: string): Config {
  return {
    server: { listen: { host: '127.0.0.1', port: 8080 }, users: [], requireReadOnlyIdentity: false },
    storage: { url: `sqlite:${resolve(dir, defaultDatabase)}`, retention: 30 * 24 * hour },
    alerts: { ignore: defaultIgnored, minSeverity: 'info', wait: 0, reopenWithin: hour, expireAfter: 24 * hour },
    sweep: { quiet: false },
    audit: { exceptions: [] },
    deadlines: { source: 10_000, engine: 90_000, investigation: 120_000 },
    clusters: [],
    notify: [],
    links: [],
    mcp: [],
    agents: {},
    repositories: [],
    docs: [],
    proposals: {
      tiers: { 1: 'open', 2: 'ask', 3: 'report' },
      allow: ['revert-field', 'revert-commit', 'memory-limit', 'misspelt-key', 'rule-for', 'set-field'],
      draftReverts: true,
      shadow: false,
      approvalExpiry: 4 * hour,
      arrival: hour / 2,
      settle: 300_000,
    },
    memory: { expireAfter: 180 * 24 * hour, timeout: 8000 },
    redact: { patterns: [] },
    telemetry: {},
  };
}
