import { z } from 'zod';
import { shellWord } from '../../diagnose/kubectl.ts';
import {
  type Commit,
  commitId,
  type GitAnswer,
  type GitFile,
  isRepositoryPath,
  MAX_GIT_FILES,
} from '../../domain/git.ts';
import { mapRead } from '../../domain/reads.ts';
import { clip } from '../../domain/text.ts';
import { holdsText } from '../../evidence/logs/search.ts';
import type { Redactor } from '../../evidence/redact/redactor.ts';
import { fileDiff } from './line-diff.ts';
import { defineTool, plainText, type ToolMaker } from './tool.ts';

const MAX_MATCHES = 60;

const types = { log: 'git-log', diff: 'git-commit', file: 'git-file' } as const;
type Action = keyof typeof types | 'search';

const path = z.preprocess(
  (given) => (typeof given === 'string' ? given.replace(/^\.?(\/|$)|\/$/g, '') || undefined : given),
  plainText.refine(isRepositoryPath, 'must start at the root of the repository, without ".."').optional(),
);
const commit = z.preprocess(
  (given) => (given === 'HEAD' ? undefined : given),
  z.string().regex(commitId, 'must be a commit id from the log; leave it out for the newest').optional(),
);

function headline({ id, at, author, subject }: Commit): string {
  return `${id.slice(0, 12)} ${at} ${author}: ${subject}`;
}

/** Reads the same whether or not git found the text inside a secret. */
function matchesOf(files: GitFile[], search: string, redactor: Redactor): string[] {
  const matches = files.flatMap(({ path, text = '' }) =>
    redactor
      .text(text)
      .split('\n')
      .flatMap((line, index) => (holdsText(line, search) ? [`${path}:${index + 1}: ${clip(line, 300)}`] : [])),
  );
  if (matches.length === 0) return ['No line that may be shown matches.'];
  const shown = Math.min(matches.length, MAX_MATCHES);
  return [
    ...matches.slice(0, shown),
    `[${shown} of ${matches.length} matches; a search reads at most ${MAX_GIT_FILES} files]`,
  ];
}

function linesOf(action: Exclude<Action, 'search'>, { commits, files, names, cut }: GitAnswer): string[] {
  if (action === 'log') return commits.length ? commits.map(headline) : ['No commit touches it.'];
  if (action === 'diff') return [...commits.map(headline), ...files.flatMap(fileDiff), ...(cut ? [`[${cut}]`] : [])];
  return (
    names ??
    files.flatMap(({ path, text = '', withheld }) => (withheld ? [`${path} is not shown: ${withheld}.`] : [path, text]))
  );
}

function commandOf(action: Action, id: string, path = '', search = ''): string[] {
  if (action === 'file') return ['show', `${id}:${path}`];
  const start = { log: ['log'], diff: ['show'], search: ['grep', '-inF', '-e', search] }[action];
  return [...start, id, ...(path ? ['--', path] : [])];
}

export const gitTool: ToolMaker = ({ gate }) => {
  const [first, ...others] = gate.repositories;
  if (!first) return undefined;
  return defineTool({
    name: 'git',
    description: "Reads Git: the log, a commit's diff, a file or folder, or a search for plain text.",
    shape: {
      action: z.enum(['log', 'diff', 'file', 'search']),
      repository: z.enum([first, ...others]).optional(),
      commit,
      path,
      text: plainText.optional(),
    },
    refuse({ action, repository, text }) {
      if (!repository && others.length) return `repository: is required, one of ${gate.repositories.join(', ')}.`;
      return action === 'search' && !text ? 'text: is required for a search.' : undefined;
    },
    async run({ action, repository = first, commit, path, text = '' }) {
      const where = { repository, ...(commit && { commit }), ...(path && { path }) };
      const read = await gate.read(
        action === 'search' ? { type: 'git-search', text, ...where } : { type: types[action], ...where },
      );
      return mapRead(read, (answer) => {
        const [newest] = answer.commits;
        const command = ['git', '-C', repository, ...commandOf(action, newest?.id.slice(0, 12) ?? 'HEAD', path, text)];
        const lines = action === 'search' ? matchesOf(answer.files, text, gate.redactor) : linesOf(action, answer);
        return [{ source: 'git', query: command.map(shellWord).join(' '), at: newest?.at, excerpt: lines.join('\n') }];
      });
    },
  });
};
