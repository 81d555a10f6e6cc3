import { messageOf } from '../../domain/errors.ts';
import { commitId, type GitAnswer, type GitQuery, isRepositoryPath, type RepositoryConfig } from '../../domain/git.ts';
import type { ReadContext, SignalSource } from '../../domain/ports.ts';
import { absent, present, type Read, unknown } from '../../domain/reads.ts';
import { type Mirror, mirrorOf } from './mirror.ts';
import { answer } from './reads.ts';

async function read(mirror: Mirror, query: GitQuery, context: ReadContext): Promise<Read<GitAnswer>> {
  if ((query.commit && !commitId.test(query.commit)) || (query.path && !isRepositoryPath(query.path))) {
    return unknown('unavailable', 'Git takes a commit id, and a path from the root of the repository.');
  }
  try {
    const folder = await mirror.fresh(context);
    const signal = AbortSignal.any([context.signal, AbortSignal.timeout(mirror.config.timeout)]);
    const found = await answer(query, { folder, signal });
    return found ? present(found) : absent;
  } catch (error) {
    return unknown('failed', `Repository ${mirror.config.name} could not be read: ${messageOf(error)}.`);
  }
}

/** Nothing is fetched until something is asked. */
export function gitSignals(repositories: readonly RepositoryConfig[]): { signals: SignalSource; close(): void } {
  const mirrors = new Map(repositories.map((config) => [config.name, mirrorOf(config)]));
  return {
    signals(query, _now, context) {
      if (!('repository' in query)) return undefined;
      const mirror = mirrors.get(query.repository);
      return mirror && read(mirror, query, context);
    },
    close() {
      for (const mirror of mirrors.values()) mirror.close();
    },
  };
}
