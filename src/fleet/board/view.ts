import type { TaskWorkReader } from '../../domain/task-queue.ts';
import type { TaskTree } from '../../domain/tasks.ts';
import { mergeReports } from '../merge-reports.ts';
import { lackOf } from './rules.ts';

/** Gives a parent that is not done the findings of the children that are, and a gap for each of the others. */
export async function withFindings(tree: TaskTree, tasks: TaskWorkReader): Promise<TaskTree> {
  const { result, children } = tree;
  if (!result || result.report || tree.state === 'done' || children.every(({ state }) => state !== 'done')) return tree;
  const reports = new Map((await tasks.wholeChildren(tree.id)).map(({ task }) => [task.id, task.result?.report]));
  const outcomes = children.flatMap((child): Parameters<typeof mergeReports>[0] => {
    const [cluster = ''] = child.clusters;
    if (child.state !== 'done') return [{ cluster, failed: lackOf(child) }];
    const value = reports.get(child.id);
    return value ? [{ cluster, value }] : [];
  });
  if (!outcomes.some((outcome) => 'value' in outcome)) return tree;
  const report = { ...mergeReports(outcomes), id: tree.id, final: tree.state === 'cancelled' };
  return { ...tree, result: { ...result, report } };
}
