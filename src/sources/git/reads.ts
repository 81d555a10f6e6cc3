import { type Commit, type GitAnswer, type GitFile, type GitQuery, MAX_GIT_FILES } from '../../domain/git.ts';
import { count } from '../../domain/text.ts';
import { decode } from '../files/text.ts';
import { TIP } from './mirror.ts';
import { type GitRun, git } from './run.ts';

const MAX_COMMITS = 30;
const MAX_FILE_BYTES = 256 * 1024;

interface Stored {
  id: string;
  type: string;
  size: number;
}

export async function fields(args: string[], run: GitRun): Promise<string[]> {
  return (await git(args, run)).toString().split('\0').slice(0, -1);
}

/** Names go in on standard input, where none can be taken for an option. */
export async function lookUp(names: string[], run: GitRun): Promise<(Stored | undefined)[]> {
  if (names.length === 0) return [];
  const output = await git(['cat-file', '--batch-check'], { ...run, input: `${names.join('\n')}\n` });
  return output
    .toString()
    .split('\n')
    .slice(0, names.length)
    .map((line) => {
      const [, id, type = '', size] = /^([\da-f]{40,64}) (\w+) (\d+)$/.exec(line) ?? [];
      return id ? { id, type, size: Number(size) } : undefined;
    });
}

function textOf(bytes: Buffer): string | undefined {
  try {
    const text = decode(bytes);
    return text.includes('\0') ? undefined : text.replace(/\r\n?/g, '\n');
  } catch {
    return undefined;
  }
}

async function readFiles(commit: string, paths: string[], run: GitRun): Promise<GitFile[]> {
  const found = await lookUp(
    paths.map((path) => `${commit}:${path}`),
    run,
  );
  const wanted = found.flatMap((each) => (each?.type === 'blob' && each.size <= MAX_FILE_BYTES ? [each] : []));
  const input = wanted.map(({ id }) => `${id}\n`).join('');
  const output = input ? await git(['cat-file', '--batch'], { ...run, input }) : Buffer.alloc(0);
  let offset = 0;
  return paths.map((path, index) => {
    const stored = found[index];
    if (stored?.type !== 'blob') return { path };
    if (stored.size > MAX_FILE_BYTES) return { path, withheld: `it is larger than ${MAX_FILE_BYTES / 1024} KiB` };
    const start = output.indexOf('\n', offset) + 1;
    offset = start + stored.size + 1;
    const text = textOf(output.subarray(start, offset - 1));
    return text === undefined ? { path, withheld: 'it is not text' } : { path, text };
  });
}

async function log(commit: string, limit: number, paths: string[], run: GitRun): Promise<Commit[]> {
  const entries = await fields(
    ['log', '-z', `--max-count=${limit}`, '--format=%H%n%ct%n%an%n%s', commit, '--', ...paths],
    run,
  );
  return entries.map((entry) => {
    const [id = '', time, author = '', subject = ''] = entry.split('\n');
    return { id, at: new Date(Number(time) * 1000).toISOString().replace('.000', ''), author, subject };
  });
}

function readable(paths: string[]): string[] {
  return paths.filter((path) => !/[\r\n]/.test(path)).slice(0, MAX_GIT_FILES);
}

async function changedFiles(commit: string, paths: string[], run: GitRun): Promise<Omit<GitAnswer, 'commits'>> {
  const [parent] = await lookUp([`${commit}^`], run);
  const sides = parent ? [parent.id, commit] : ['--root', '--no-commit-id', commit];
  const all = await fields(['diff-tree', '-r', '-z', '--name-only', '--no-renames', ...sides, '--', ...paths], run);
  const names = readable(all);
  const [after, before] = await Promise.all([
    readFiles(commit, names, run),
    parent && readFiles(parent.id, names, run),
  ]);
  const files = after.map((file, index) => {
    const withheld = file.withheld ?? before?.[index]?.withheld;
    return withheld ? { path: file.path, withheld } : { ...file, before: before?.[index]?.text };
  });
  const more = all.length - names.length;
  return { files, cut: more > 0 ? `${count(more, 'more file')} changed: give a path` : undefined };
}

async function fileOrFolder(
  commit: string,
  path: string,
  run: GitRun,
): Promise<Omit<GitAnswer, 'commits'> | undefined> {
  const [stored] = await lookUp([`${commit}:${path}`], run);
  if (stored?.type === 'blob') return { files: await readFiles(commit, [path], run) };
  if (stored?.type !== 'tree') return undefined;
  const entries = await fields(['ls-tree', '-z', stored.id], run);
  const names = entries.map((entry) => entry.slice(entry.indexOf('\t') + 1) + (entry.startsWith('04') ? '/' : ''));
  return { files: [], names };
}

/** Undefined when the commit or the file does not exist. The query's commit and path are already checked. */
export async function answer(query: GitQuery, run: GitRun): Promise<GitAnswer | undefined> {
  // A blob's id would read a file without its name, and so past the rules about names.
  const [commit] = await lookUp([`${query.commit ?? TIP}^{commit}`], run);
  if (!commit) return undefined;
  const paths = query.path ? [query.path] : [];
  if (query.type === 'git-log') return { commits: await log(commit.id, MAX_COMMITS, paths, run), files: [] };
  const commits = await log(commit.id, 1, [], run);
  if (query.type === 'git-commit') return { commits, ...(await changedFiles(commit.id, paths, run)) };
  if (query.type === 'git-search') {
    const search = ['grep', '-z', '-l', '-i', '-I', '-F', '-f', '-', commit.id, '--', ...paths];
    const found = await fields(search, { ...run, input: query.text });
    const names = readable(found.map((name) => name.slice(commit.id.length + 1)));
    return { commits, files: await readFiles(commit.id, names, run) };
  }
  const content = await fileOrFolder(commit.id, query.path ?? '', run);
  return content && { commits, ...content };
}
