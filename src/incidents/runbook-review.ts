import { loadPromql } from '../diagnose/promql/parse.ts';
import { builtInKinds, matchKind } from '../domain/kinds.ts';
import { nearest } from '../domain/near.ts';
import type { Runbook, RunbookCheck, RunbookProblem, RunbookSet } from '../domain/runbooks.ts';
import { compareText } from '../domain/text.ts';
import { stepsOf } from '../knowledge/runbooks/field-path.ts';
import { reachProblems } from '../knowledge/runbooks/reach.ts';
import { fillText, Uncheckable } from '../knowledge/runbooks/template.ts';
import { amountOf, queryOf } from './runbook-checks.ts';

const anyLabel = (): string => '1';

function tryOut(check: RunbookCheck): void {
  if ('promql' in check) queryOf(check, anyLabel);
  else if ('field' in check.test) stepsOf(check.test.field);
  const comparison = 'promql' in check ? check.comparison : 'field' in check.test && check.test.comparison;
  const numeric = comparison && ('promql' in check || /[<>]/.test(comparison.op));
  if (numeric && Number.isNaN(amountOf(fillText(comparison.value, anyLabel))))
    throw new Uncheckable('what it compares with is not a number');
}

function checkProblems({ path }: Runbook, check: RunbookCheck): RunbookProblem[] {
  const { line } = check;
  try {
    tryOut(check);
  } catch (error) {
    if (!(error instanceof Uncheckable)) throw error;
    const example = 'promql' in check ? 'promql: up{namespace="$namespace"} == 0' : '{field: spec.replicas, below: 2}';
    const detail = `The check can never hold: ${error.message}.`;
    return [{ path, line, status: 'failed', detail, fix: `Write it like this: ${example}` }];
  }
  if ('promql' in check || matchKind(check.kind, builtInKinds) || check.kind.includes('.')) return [];
  const meant = nearest(
    check.kind,
    builtInKinds.map(({ kind }) => kind),
  );
  const fix = `${meant ? `Did you mean "${meant}"? ` : ''}Write a custom kind with its group, as KIND.GROUP.`;
  return [{ path, line, status: 'warning', detail: `"${check.kind}" is not a built-in kind.`, fix }];
}

function idleChecks({ path, checks: [first], conclusion }: Runbook): RunbookProblem[] {
  if (!first || conclusion) return [];
  const detail = 'The checks are not run, since nothing follows from them.';
  return [{ path, line: first.line, status: 'warning', detail, fix: 'Add a "conclusion".' }];
}

/** All that is wrong with a set of runbooks and can be told without a cluster, by file and line. */
export async function reviewRunbooks({ runbooks, problems }: RunbookSet): Promise<RunbookProblem[]> {
  await loadPromql();
  const found = runbooks.flatMap((runbook) => [
    ...reachProblems(runbook),
    ...runbook.checks.flatMap((check) => checkProblems(runbook, check)),
    ...idleChecks(runbook),
  ]);
  return [...problems, ...found].sort((a, b) => compareText(a.path, b.path) || a.line - b.line);
}
