import type { RepositoryConfig } from '../../domain/git.ts';
import type { OutsideCall } from '../../domain/ports.ts';
import { openHttpService } from '../http.ts';
import { observedService } from '../observed-http.ts';
import { addressOf, apiOf } from './api.ts';
import { giteaPulls } from './gitea.ts';
import { openGithub } from './github.ts';
import { openGitlab } from './gitlab.ts';
import type { Branches, Pulls } from './ports.ts';

const LARGEST_ANSWER = 32 * 2 ** 20;

/** Without `branches`, they are pushed with Git. */
export interface Host {
  pulls: Pulls;
  branches?: Branches;
}

export function hasPulls({ forge }: RepositoryConfig): boolean {
  return forge !== undefined && forge.type !== 'git' && forge.type !== 'patch';
}

export async function withHost<T>(
  config: RepositoryConfig,
  signal: AbortSignal,
  onCall: (call: OutsideCall) => void,
  work: (host: Host) => Promise<T>,
): Promise<T> {
  const { url, project } = addressOf(config);
  const type = config.forge?.type ?? 'git';
  const service = observedService(openHttpService({ ...config, url }, LARGEST_ANSWER), type, onCall);
  const api = apiOf(service, config, signal);
  try {
    if (type === 'github') return await work(await openGithub(api, url, project));
    if (type === 'gitlab') return await work(await openGitlab(api, project));
    return await work({ pulls: giteaPulls(api, project) });
  } finally {
    service.close();
  }
}
