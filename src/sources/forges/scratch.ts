import { mkdirSync, mkdtempSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { RepositoryConfig } from '../../domain/git.ts';
import type { OutsideCall } from '../../domain/ports.ts';
import { cacheFolder, mirrorOf } from '../git/mirror.ts';
import { git } from '../git/run.ts';

const PREFIX = 'scratch-';
const ABANDONED_MS = 3_600_000;

/** A bare repository that borrows the mirror's objects. Nothing in it outlasts one call, so a crash leaves no lock. */
export interface Scratch {
  run(args: string[], input?: string): Promise<string>;
  /** A command that contacts the repository. */
  contact(command: 'fetch' | 'push' | 'ls-remote', options: string[], ref: string): Promise<string>;
  /** The base branch, as it is now. */
  base(branch: string): Promise<string>;
  discard(): void;
}

function removeAbandoned(cache: string): void {
  for (const name of readdirSync(cache).filter((each) => each.startsWith(PREFIX))) {
    const changedAt = statSync(join(cache, name), { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
    if (Date.now() - changedAt > ABANDONED_MS) rmSync(join(cache, name), { recursive: true, force: true });
  }
}

/** It is made when it is first used. */
export function openScratch(
  config: RepositoryConfig,
  signal: AbortSignal,
  onCall: (call: OutsideCall) => void,
): Scratch {
  let made: string | undefined;
  let ready: Promise<string> | undefined;

  async function make(): Promise<string> {
    const mirror = await mirrorOf(config).fresh({ signal, onCall });
    removeAbandoned(cacheFolder());
    const folder = mkdtempSync(join(cacheFolder(), PREFIX));
    made = folder;
    await git(['init', '--bare', '--quiet'], { folder, signal });
    mkdirSync(join(folder, 'objects', 'info'), { recursive: true });
    writeFileSync(join(folder, 'objects', 'info', 'alternates'), `${join(mirror, 'objects')}\n`);
    return folder;
  }

  function folder(): Promise<string> {
    ready ??= make();
    return ready;
  }

  const contact: Scratch['contact'] = async (command, options, ref) => {
    const run = { folder: await folder(), remote: config };
    const start = performance.now();
    const limited = AbortSignal.any([signal, AbortSignal.timeout(config.timeout)]);
    let status = 0;
    try {
      const output = await git([command, ...options, '--', config.url, ref], { ...run, signal: limited });
      status = 200;
      return output.toString();
    } finally {
      const ms = Math.round(performance.now() - start);
      onCall({ source: 'git', method: command.toUpperCase(), path: config.name, status, ms });
    }
  };

  return {
    contact,
    async run(args, input) {
      return (await git(args, { folder: await folder(), signal, ...(input !== undefined && { input }) })).toString();
    },
    async base(branch) {
      await contact('fetch', ['--no-tags', '--no-auto-gc'], `+refs/heads/${branch}:refs/heads/base`);
      return 'refs/heads/base';
    },
    discard() {
      if (made) rmSync(made, { recursive: true, force: true, maxRetries: 3 });
    },
  };
}
