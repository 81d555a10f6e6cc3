import { digest } from './commits.ts';
import type { Branches, FileState, NewCommit } from './ports.ts';
import type { Scratch } from './scratch.ts';

export interface Logged {
  id: string;
  at: string;
  files: FileState[];
  /** A digest of the changed lines and their neighbours, wherever in the file they are. */
  lines: string;
}

/** `-z` does not go with a patch, so a path that is not ASCII comes as C would write it. */
function unquoted(path: string): string {
  if (!path.startsWith('"')) return path;
  const bytes = path
    .slice(1, -1)
    .replace(/\\([0-7]{3}|.)/g, (_, sign: string) =>
      sign.length > 1 ? String.fromCharCode(Number.parseInt(sign, 8)) : sign,
    );
  return Buffer.from(bytes, 'latin1').toString();
}

/** Oldest first, each against its first parent. */
export async function logOf(scratch: Scratch, range: string[], paths: string[] = []): Promise<Logged[]> {
  const shape = ['--format=%x00%H %cI', '--raw', '--no-abbrev', '--no-renames', '-p', '-U1'];
  const text = await scratch.run(['log', '--first-parent', '-m', '--reverse', ...shape, ...range, '--', ...paths]);
  return text
    .split(/^\0/m)
    .slice(1)
    .map((entry) => {
      const [first = '', ...rest] = entry.split('\n');
      const [id = '', at = ''] = first.split(' ');
      const files = rest.flatMap((line) => {
        const [, blob, path] = /^:\d+ \d+ \w+ (\w+) \w+\t(.*)$/.exec(line) ?? [];
        return blob && path ? [{ path: unquoted(path), blob: /^0+$/.test(blob) ? null : blob }] : [];
      });
      return { id, at, files, lines: digest(rest.filter((line) => /^[-+ ]/.test(line)).join('\n')) };
    });
}

/** Makes the commit in the scratch repository, with no filter or line-end conversion, and yields its name there. */
export async function importCommit(scratch: Scratch, { change, message, modes }: NewCommit): Promise<string> {
  const data = (text: string): string => `data ${Buffer.byteLength(text)}\n${text}`;
  const files = change.edits.map(({ path, after }) => {
    const quoted = JSON.stringify(path);
    return after === null ? `D ${quoted}` : `M ${modes.get(path) ?? '100644'} inline ${quoted}\n${data(after)}`;
  });
  const committer = `committer Lookout <lookout@noreply.invalid> ${Math.floor(Date.now() / 1000)} +0000`;
  const stream = ['commit refs/heads/proposal', committer, data(message), `from ${change.base.commit}`, ...files];
  await scratch.run(['fast-import', '--force', '--done'], `${stream.join('\n')}\ndone\n`);
  return 'refs/heads/proposal';
}

export async function remoteTip(scratch: Scratch, branch: string): Promise<string | undefined> {
  const ref = `refs/heads/${branch}`;
  const lines = (await scratch.contact('ls-remote', [], ref)).split('\n');
  return lines.find((line) => line.endsWith(`\t${ref}`))?.split('\t')[0];
}

/** Branches by Git's own protocol, where the server refuses a push if the branch is not where Lookout saw it. */
export function pushedBranches(scratch: Scratch, baseBranch: string): Branches {
  let fetched: Promise<string> | undefined;

  async function push(source: string, branch: string, expected = ''): Promise<void> {
    const ref = `refs/heads/${branch}`;
    await scratch.contact('push', [`--force-with-lease=${ref}:${expected}`], `${source}:${ref}`);
  }

  return {
    async head(branch) {
      if (!(await remoteTip(scratch, branch))) return undefined;
      const seen = 'refs/heads/seen';
      await scratch.contact('fetch', ['--no-tags', '--no-auto-gc'], `+refs/heads/${branch}:${seen}`);
      const history = (await scratch.run(['log', '-z', '-100', '--first-parent', '--format=%H %P%n%B', seen])).split(
        '\0',
      );
      const [id = '', ...parents] = (history[0]?.split('\n')[0] ?? '').trim().split(' ');
      const [newest] = await logOf(scratch, ['-1', seen]);
      return { id, parents, messages: history, files: newest?.files ?? [] };
    },
    async entry(commit, path) {
      fetched ??= scratch.base(baseBranch);
      await fetched;
      const [mode, , blob] = (await scratch.run(['ls-tree', '-z', commit, '--', path])).split(/\s/);
      return mode && blob ? { mode, blob } : undefined;
    },
    write: async (commit, replacing) => push(await importCommit(scratch, commit), commit.change.branch, replacing),
    remove: (branch, id) => push('', branch, id),
  };
}
