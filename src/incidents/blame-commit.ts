import { shellWord } from '../diagnose/kubectl.ts';
import type { BlameAnswer, BlameQuery } from '../domain/git.ts';
import type { Change, Finding, Gap } from '../domain/report.ts';
import { clip, count } from '../domain/text.ts';
import type { EvidenceBook } from '../evidence/book.ts';
import type { Gate } from '../evidence/gate.ts';
import { unnumbered } from './recalled.ts';
import { fileDiff } from './tools/line-diff.ts';

const MAX_FINDINGS = 5;
const MAX_LINES = 80;

/** `kubectl apply` may be how a pipeline delivers Git. Every other kubectl command, and an autoscaler, acts alone. */
const NOT_FROM_GIT = /^(kubectl-(?!client-side-apply)|kube-controller-manager|HorizontalPodAutoscaler)/;

function queryOf({ object: { namespace, group, kind, name }, at, commit, fields }: Change): BlameQuery {
  return {
    type: 'git-blame',
    namespace,
    group,
    kind,
    name,
    at,
    ...(commit && { hint: commit }),
    fields: fields.slice(0, 5).map(({ path, from, to }) => [path, from, to]),
  };
}

function name(
  finding: Finding,
  change: Change,
  { repository, commits: [commit], files, cut }: BlameAnswer,
  book: EvidenceBook,
): void {
  if (!commit) return;
  const { id, at } = commit;
  const [author, subject] = [clip(commit.author, 80), clip(commit.subject)];
  const lines = files
    .flatMap(fileDiff)
    .map((line) => (line.length > 300 ? `${[...line].slice(0, 300).join('')}…` : line));
  const more = lines.length > MAX_LINES ? count(lines.length - MAX_LINES, 'more line') : undefined;
  const notes = [more, cut].flatMap((note) => (note ? [`[${note}]`] : []));
  const cited = book.cite([
    {
      source: 'git',
      query: ['git', '-C', repository, 'show', '--first-parent', id.slice(0, 12)].map(shellWord).join(' '),
      at,
      excerpt: [`${id.slice(0, 12)} ${author}: ${subject}`, ...lines.slice(0, MAX_LINES), ...notes].join('\n'),
    },
  ]);
  change.source = { repository, commit: id, author, subject, at };
  change.evidence = [...change.evidence, ...cited];
  finding.evidence = [...finding.evidence, ...cited];
  // The applied commit may be an innocent one that came with it.
  const summary = finding.remedy.summary.replace(/^Revert commit [\da-f]{7}[^:]*:/, `Revert commit ${id.slice(0, 7)}:`);
  finding.remedy = { ...finding.remedy, summary };
}

/** Adds the guilty commit and its diff to the first findings that have a change. Returns what could not be read. */
export async function blameCommits(gate: Gate, findings: Finding[], book: EvidenceBook): Promise<Gap[]> {
  const changed = findings
    .flatMap((finding) => (finding.change ? [{ finding, change: finding.change }] : []))
    .filter(({ change }) => !NOT_FROM_GIT.test(change.author ?? ''))
    .slice(0, MAX_FINDINGS);
  const reads = await Promise.all(
    changed.map(({ change }) => gate.read(unnumbered(gate.redactor.value(queryOf(change))))),
  );
  const reasons = new Set<string>();
  for (const [index, { finding, change }] of changed.entries()) {
    const read = reads[index];
    if (read?.value) name(finding, change, read.value, book);
    if (read?.state === 'unknown' && !['not-configured', 'left-out'].includes(read.obstacle)) reasons.add(read.reason);
  }
  return [...reasons].map((reason) => ({ source: 'git', reason }));
}
