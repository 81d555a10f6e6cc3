import { didYouMean, nearest } from '../../domain/near.ts';
import { type Runbook, type RunbookProblem, squashed } from '../../domain/runbooks.ts';
import { knownCauses } from './known-causes.ts';
import { globMatches, namesCause } from './match.ts';

const regexOnly = /\.[*+]|[|^$\\[\]{}()]/;

function isCause(glob: string): boolean {
  return knownCauses.some((cause) => namesCause(glob, cause));
}

/** An alert can have any name, so a file's name is only ever doubted. */
function doubtOfName(named: string): string | undefined {
  if (isCause(named) || /^[A-Z]\w*[A-Z]/.test(named)) return undefined;
  const alike = knownCauses.filter((cause) => Math.abs(squashed(cause).length - squashed(named).length) <= 1);
  const meant = nearest(squashed(named), alike);
  if (meant) return `Did you mean "${meant}.md"? If not, add "alerts" or "causes".`;
  return /^[a-z]\w*([-_][a-z\d]+)+$/i.test(named) ? undefined : 'Add "alerts" or "causes", or name it after one.';
}

/** What keeps a runbook, or a part of its front matter, from ever matching. */
export function reachProblems({ path, alerts, causes, labels, named, lines }: Runbook): RunbookProblem[] {
  const problems: RunbookProblem[] = [];
  const fail = (line: number | undefined, detail: string, fix: string): void =>
    void problems.push({ path, line: line ?? 1, status: 'failed', detail, fix });
  const globFix = 'Use "*" and "?" as wildcards, and a list for alternatives.';
  for (const cause of causes.filter((each) => !isCause(each)))
    fail(
      lines.causes,
      `"${cause}" is not a cause that Lookout reports.`,
      didYouMean(cause, knownCauses) ?? 'See docs/causes.md.',
    );
  for (const glob of alerts.filter((each) => regexOnly.test(each) && !each.includes(' ')))
    fail(lines.alerts, `"${glob}" is a regular expression, and can never match.`, globFix);
  for (const { name, values } of labels) {
    if (values.length === 0)
      fail(lines.labels, `The label "${name}" has no value, so it can never match.`, 'Give it one, or "*".');
    for (const glob of values.filter((each) => /\.[*+]$|\||^\^/.test(each) && !/\d\.\*$/.test(each)))
      problems.push({
        path,
        line: lines.labels ?? 1,
        status: 'warning',
        detail: `"${glob}" looks like a regular expression.`,
        fix: globFix,
      });
    const plain = values.length > 0 && !values.some((each) => /[*?]/.test(each));
    const excluded = plain && !values.some((value) => alerts.some((glob) => globMatches(glob, value)));
    if (name.toLowerCase() === 'alertname' && alerts.length > 0 && excluded)
      fail(lines.labels, 'The alertname label contradicts "alerts", so no alert can match.', 'Remove the label.');
  }
  if (named === undefined && alerts.length + causes.length + labels.length === 0)
    fail(
      lines.alerts ?? lines.causes ?? lines.labels,
      'It names no alert, cause or label, so it can never match.',
      'Name one, or remove the key to match by file name.',
    );
  const fix = named === undefined ? undefined : doubtOfName(named);
  if (fix)
    problems.push({ path, line: 1, status: 'warning', detail: `It matches only an alert named "${named}".`, fix });
  return problems;
}
