import type { TaskWorkReader } from '../../domain/task-queue.ts';
import type { TaskTree } from '../../domain/tasks.ts';
import type { AuditSettings } from '../audit/settings.ts';

/** Gives a parent that is not done what its children have found so far, and a gap for each of the others. */
export async function withFindings(tree: TaskTree, tasks: TaskWorkReader, audit?: AuditSettings): Promise<TaskTree> {
  const { result, children } = tree;
  if (!result || result.report || tree.state === 'done' || children.every(({ state }) => state !== 'done')) return tree;
  const [whole, { resultOf }] = await Promise.all([tasks.wholeChildren(tree.id), import('../work/result.ts')]);
  if (tree.kind !== 'change' && whole.every(({ task }) => !task.result?.report)) return tree;
  const family = { task: tree, children: whole.map(({ task }) => task), childrenKept: whole.map(({ kept }) => kept) };
  const { report, ...found } = resultOf(family, audit);
  const shown = report && { report: { ...report, final: tree.state === 'cancelled' } };
  return { ...tree, result: { ...found, ...result, ...shown } };
}
