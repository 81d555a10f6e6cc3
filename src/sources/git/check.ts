import type { Check } from '../../domain/checks.ts';
import { messageOf } from '../../domain/errors.ts';
import type { RepositoryConfig } from '../../domain/git.ts';
import { cacheFolder, mirrorOf, remoteRef } from './mirror.ts';
import { git } from './run.ts';

const LONGEST_WAIT = 10_000;

/** Also fills the mirror, since a report does not wait for a first clone that is slow. */
export async function checkRepository(remote: RepositoryConfig): Promise<Check> {
  const name = `repository ${remote.name}`;
  try {
    const run = { folder: cacheFolder(), signal: AbortSignal.timeout(Math.min(remote.timeout, LONGEST_WAIT)), remote };
    const tip = (await git(['ls-remote', '--', remote.url, remoteRef(remote)], run)).toString().slice(0, 7);
    if (!tip) return { name, status: 'failed', detail: 'It has no such branch.', fix: 'Check branch.' };
    await mirrorOf(remote).fresh({ signal: AbortSignal.timeout(remote.timeout), onCall: () => {} });
    return { name, status: 'ok', detail: `${remote.branch ?? 'The default branch'} is at ${tip}.` };
  } catch (error) {
    const [what, fix] = messageOf(error).split('. ');
    return { name, status: 'failed', detail: `It could not be read: ${what}.`, fix: fix && `${fix}.` };
  }
}
