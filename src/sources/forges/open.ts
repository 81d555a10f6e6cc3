import type { RepositoryConfig } from '../../domain/git.ts';
import type { Forge, ForgeReply } from '../../domain/gitops.ts';
import type { OutsideCall } from '../../domain/ports.ts';
import { type Host, hasPulls, withHost } from './connect.ts';
import { ForgeFailure, replyOf } from './failure.ts';
import { guarded } from './guard.ts';
import { keepComment, openPulls, publishPull } from './hosted.ts';
import { branchDriver, patchDriver } from './plain.ts';
import type { Driver } from './ports.ts';
import { pushedBranches } from './pushed.ts';
import { openScratch, type Scratch } from './scratch.ts';

interface Call {
  scratch: Scratch;
  host<T>(work: (host: Host) => Promise<T>): Promise<T>;
}

function driverFor(config: RepositoryConfig, { scratch, host }: Call): Driver {
  if (config.forge?.type === 'patch') return patchDriver(scratch, config.forge.dir ?? '.', config.name);
  if (!hasPulls(config)) return branchDriver(scratch);
  return {
    publish: (change) =>
      host(({ pulls, branches }) =>
        publishPull(change, pulls, branches ?? pushedBranches(scratch, change.base.branch)),
      ),
    async find(change) {
      const pull = await host(({ pulls }) => pulls.find(change));
      return pull ? { branch: change.branch, number: pull.number, url: pull.url } : null;
    },
    async state({ number }) {
      if (number === null) throw new ForgeFailure('this proposal has no pull request. Follow its branch by hand');
      return host(async ({ pulls }) => (await pulls.get(number)).status);
    },
  };
}

/** Contacts nothing until it is used. `close` ends the calls that are under way. */
export function openForge(
  config: RepositoryConfig,
  onCall: (call: OutsideCall) => void = () => undefined,
): Forge & { close(): void } {
  const running = new Set<AbortController>();

  function attempt<T>(given: AbortSignal, work: (call: Call) => Promise<T>): Promise<ForgeReply<T>> {
    return replyOf(config.name, async () => {
      const controller = new AbortController();
      const { signal } = controller;
      const stop = (): void => controller.abort();
      const scratch = openScratch(config, signal, onCall);
      if (given.aborted) stop();
      given.addEventListener('abort', stop);
      running.add(controller);
      try {
        return await work({ scratch, host: (use) => withHost(config, signal, onCall, use) });
      } finally {
        running.delete(controller);
        given.removeEventListener('abort', stop);
        scratch.discard();
      }
    });
  }

  const reviews: Pick<Forge, 'pulls' | 'comment'> = {
    pulls: (signal) => attempt(signal, ({ host }) => host(({ pulls }) => openPulls(pulls))),
    comment: (number, marker, markdown, signal) =>
      attempt(signal, ({ host }) => {
        if (!config.writable?.length && !config.reviewUpdates) {
          throw new ForgeFailure('it is only read. Set reviewUpdates to allow comments');
        }
        return host(({ pulls }) => keepComment(pulls, number, marker, markdown));
      }),
  };

  return {
    publish: (publication, signal) =>
      attempt(signal, (call) => driverFor(config, call).publish(guarded(publication, config))),
    find: (publication, signal) =>
      attempt(signal, (call) => driverFor(config, call).find(guarded(publication, config))),
    state: (published, signal) => attempt(signal, (call) => driverFor(config, call).state(published)),
    ...(hasPulls(config) && reviews),
    close() {
      for (const controller of running) controller.abort();
    },
  };
}
