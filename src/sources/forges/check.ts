import { accessSync, constants, existsSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Check } from '../../domain/checks.ts';
import type { RepositoryConfig } from '../../domain/git.ts';
import { hasPulls, withHost } from './connect.ts';
import { failureOf } from './failure.ts';

const LONGEST_WAIT = 10_000;

type Outcome = Omit<Check, 'name'>;

function checkFolder(dir: string): Outcome {
  if (!existsSync(dir) && dirname(dir) !== dir) return checkFolder(dirname(dir));
  accessSync(dir, constants.W_OK);
  return { status: 'ok', detail: 'Patches can be written to forge.dir.' };
}

async function look(config: RepositoryConfig): Promise<Outcome> {
  if (config.forge?.dir) return checkFolder(config.forge.dir);
  if (!hasPulls(config))
    return { status: 'ok', detail: 'Proposals are pushed as branches. The right to push is untested.' };
  const [self, mayPush] = await withHost(
    config,
    AbortSignal.timeout(LONGEST_WAIT),
    () => undefined,
    async ({ pulls }) => {
      await pulls.open(1);
      return [await pulls.self(), await pulls.mayPush()] as const;
    },
  );
  if (mayPush === false && config.writable?.length) {
    return { status: 'failed', detail: `${self} may not push.`, fix: 'Give that account write access.' };
  }
  return {
    status: 'ok',
    detail: `${self} can read pull requests. Nothing was written, so the right to write is untested.`,
  };
}

/** Only reads. A repository that Lookout does not write to has no such check. */
export function checkForge(config: RepositoryConfig): Promise<Check>[] {
  if (!config.writable?.length && !config.reviewUpdates) return [];
  const outcome = look(config).catch((error: unknown): Outcome => {
    const [, what, fix] = /^(.*?)(?:\. ([^.()]*(?:\.\w[^.()]*)*))?$/.exec(failureOf(error).message) ?? [];
    return { status: 'failed', detail: `It cannot be used: ${what}.`, ...(fix && { fix: `${fix}.` }) };
  });
  return [outcome.then((found) => ({ name: `forge ${config.name}`, ...found }))];
}
