import { groupBy } from '../../diagnose/collections.ts';
import type { StepWork, Task, TaskResult } from '../../domain/tasks.ts';
import { listOf, sentence } from '../../domain/text.ts';
import { type ClusterAudit, concludeAudit } from '../audit/audit.ts';
import type { AuditSettings } from '../audit/settings.ts';
import { lackOf } from '../board/rules.ts';
import { mergeReports } from '../merge-reports.ts';

function proposalsOf(children: readonly Task[]): TaskResult {
  const said = (child: Task): string => (child.state === 'done' ? (child.result?.summary ?? '') : lackOf(child));
  const lines = [...groupBy(children, said)].map(
    ([text, same]) => `In ${listOf(same.flatMap(({ clusters }) => clusters))}: ${sentence(text)}`,
  );
  const proposals = [...new Set(children.flatMap(({ result }) => result?.proposals ?? []))];
  return { summary: lines.join(' '), proposals };
}

/** A parent's result so far, with a named gap for each cluster that has given nothing. It reads nothing. */
export function resultOf(
  {
    task,
    children,
    childrenKept = [],
  }: Pick<StepWork, 'children' | 'childrenKept'> & { task: Pick<Task, 'id' | 'kind'> },
  settings: AuditSettings = {},
): TaskResult {
  if (task.kind === 'change') return proposalsOf(children);
  const outcomes = children.map((child, at) => {
    const [cluster = ''] = child.clusters;
    const report = child.result?.report;
    if (child.state !== 'done') return { cluster, failed: lackOf(child) };
    if (!report) return { cluster, failed: child.result?.summary ?? 'It gave no report.' };
    return { cluster, value: { ...(childrenKept[at] as Partial<ClusterAudit> | undefined), report } };
  });
  const merged =
    task.kind === 'audit'
      ? concludeAudit(outcomes, settings)
      : mergeReports(outcomes.map((each) => (each.value ? { cluster: each.cluster, value: each.value.report } : each)));
  return { summary: merged.summary, report: { ...merged, id: task.id } };
}
