import { readFileSync } from 'node:fs';
import { Failure } from './failures.ts';
import type { ExecPlugin, Identity } from './profile.ts';

export interface Credential {
  authorization?: string;
  cert?: string;
  key?: string;
  /** Milliseconds since the epoch. */
  expires?: number;
}

export interface Credentials {
  /** Rejects with a Failure. */
  current(): Promise<Credential>;
  /** Reports a 401, and says whether `current` may now yield something else. */
  rejected(credential: Credential): boolean;
}

interface Options {
  env: NodeJS.ProcessEnv;
  timeoutMs: number;
  signal: AbortSignal;
}

/** How long a plugin that failed, or whose renewed credential was refused too, is left alone. */
const restMs = 5000;
const expiryMarginMs = 10_000;

export function credentialsFor(identity: Identity, options: Options): Credentials {
  if (identity.exec) return fromPlugin(identity.exec, options);
  const { cert, key, tokenFile } = identity;
  let { authorization } = identity;
  function read(): Credential {
    if (tokenFile) authorization = readToken(tokenFile) ?? authorization;
    if (tokenFile && !authorization) {
      throw new Failure('credentials', `the token file ${JSON.stringify(tokenFile)} is empty`, 'Put a token in it.');
    }
    return { authorization, cert, key };
  }
  return {
    current: async () => read(),
    rejected: (credential) => read().authorization !== credential.authorization,
  };
}

/** A file that is being rotated can be missing or empty for a moment. */
function readToken(path: string): string | undefined {
  try {
    const token = readFileSync(path, 'utf8').trim();
    return token ? `Bearer ${token}` : undefined;
  } catch {
    return undefined;
  }
}

function fromPlugin(plugin: ExecPlugin, options: Options): Credentials {
  let run: Promise<Credential> | undefined;
  let latest: Credential | undefined;
  let staleAt = 0;
  let renewedAt = Number.NEGATIVE_INFINITY;
  async function start(): Promise<Credential> {
    staleAt = Number.POSITIVE_INFINITY;
    latest = undefined;
    try {
      const { runExecPlugin } = await import('./exec-plugin.ts');
      latest = await runExecPlugin(plugin, options);
      const life = (latest.expires ?? Number.POSITIVE_INFINITY) - Date.now();
      staleAt = Date.now() + Math.max(life - expiryMarginMs, life / 2);
      return latest;
    } catch (error) {
      staleAt = Date.now() + restMs;
      throw error;
    }
  }
  return {
    current() {
      if (!run || Date.now() >= staleAt) run = start();
      return run;
    },
    rejected(credential) {
      if (credential !== latest) return true;
      if (Date.now() - renewedAt < restMs) return false;
      renewedAt = Date.now();
      run = undefined;
      latest = undefined;
      return true;
    },
  };
}
