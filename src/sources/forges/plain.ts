import { existsSync, mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Published, PullState } from '../../domain/gitops.ts';
import { commitFor, writeBranch } from './commits.ts';
import { ForgeFailure } from './failure.ts';
import type { Branches, Change, Driver } from './ports.ts';
import { importCommit, logOf, pushedBranches, remoteTip } from './pushed.ts';
import type { Scratch } from './scratch.ts';
import { mergedAs } from './shapes.ts';

type Known = NonNullable<Published['change']>;

/** The first commit on the base branch that leaves the files as the change does, or that changes the same lines. */
async function arrival(scratch: Scratch, known: Known | undefined): Promise<PullState | undefined> {
  if (!known) throw new ForgeFailure('this proposal was made through another type of forge. Follow it there');
  const { base, files, lines } = known;
  const range = `${base.commit}..${await scratch.base(base.branch)}`;
  const blobs = new Map<string, string | null>();
  const paths = files.map(({ path }) => path);
  for (const commit of await logOf(scratch, [range], paths)) {
    for (const { path, blob } of commit.files) blobs.set(path, blob);
    const holds = files.every(({ path, blob }) => blobs.get(path) === blob);
    if (holds || commit.lines === lines) return mergedAs(commit.id, commit.at);
  }
  return undefined;
}

async function prepare(scratch: Scratch, change: Change, branches: Branches): Promise<{ ref: string; known: Known }> {
  const ref = await importCommit(scratch, await commitFor(change, branches, true));
  const [{ files = [], lines = '' } = {}] = await logOf(scratch, ['-1', ref]);
  return { ref, known: { base: change.base, files, lines } };
}

export function branchDriver(scratch: Scratch): Driver {
  return {
    async publish(change) {
      const { branch, base } = change;
      const branches = pushedBranches(scratch, base.branch);
      // The branch is looked at before the base, since people merge first and delete afterwards.
      const head = await branches.head(branch);
      const { known } = await prepare(scratch, change, branches);
      if (!(await arrival(scratch, known))) await writeBranch(change, head, branches, true);
      return { branch, number: null, url: null, change: known };
    },
    async find(change) {
      const { branch, base } = change;
      const there = await remoteTip(scratch, branch);
      const { known } = await prepare(scratch, change, pushedBranches(scratch, base.branch));
      return there || (await arrival(scratch, known)) ? { branch, number: null, url: null, change: known } : null;
    },
    async state({ branch, change }) {
      const there = await remoteTip(scratch, branch);
      return (await arrival(scratch, change)) ?? { state: there ? 'open' : 'closed' };
    },
  };
}

export function patchDriver(scratch: Scratch, dir: string, repository: string): Driver {
  const fileOf = (branch: string): string => join(dir, `${repository}.${branch}.patch`.replace(/[^\w-]/g, '.'));
  return {
    async publish(change) {
      const file = fileOf(change.branch);
      const { ref, known } = await prepare(scratch, change, pushedBranches(scratch, change.base.branch));
      if (!(await arrival(scratch, known))) {
        const patch = await scratch.run(['format-patch', '--stdout', '--no-signature', '--no-renames', '-1', ref]);
        mkdirSync(dir, { recursive: true });
        // It holds lines of the repository, so it is not for every user of the machine.
        writeFileSync(`${file}.part`, patch, { mode: 0o640, flush: true });
        renameSync(`${file}.part`, file);
      }
      return { branch: change.branch, number: null, url: pathToFileURL(file).href, change: known };
    },
    async find(change) {
      const file = fileOf(change.branch);
      const there = existsSync(file);
      const { known } = await prepare(scratch, change, pushedBranches(scratch, change.base.branch));
      if (!there && !(await arrival(scratch, known))) return null;
      return { branch: change.branch, number: null, url: pathToFileURL(file).href, change: known };
    },
    async state({ branch, change }) {
      const there = existsSync(fileOf(branch));
      return (await arrival(scratch, change)) ?? { state: there ? 'open' : 'closed' };
    },
  };
}
