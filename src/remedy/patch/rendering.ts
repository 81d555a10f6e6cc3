import type { FileEdit, Origin, Worktree } from '../../domain/gitops.ts';
import { isFields } from '../../domain/json.ts';
import { type KubeObject, refKey, refOf } from '../../domain/objects.ts';
import type { Read } from '../../domain/reads.ts';
import { clip, sentence } from '../../domain/text.ts';
import type { Refusal } from './files.ts';

/** In place of what a chart makes anew each time. */
export const RANDOM = '(random)';

export interface Rendering {
  origin: Origin;
  before: KubeObject[];
  after: KubeObject[];
}

export interface Renderer {
  worktree: Worktree;
  commit: string;
  signal: AbortSignal;
}

/** `a` with whatever `b` has otherwise masked, line by line. */
function mask(a: unknown, b: unknown): unknown {
  if (Array.isArray(a) && Array.isArray(b)) return a.map((item, at) => mask(item, b[at]));
  if (isFields(a) && isFields(b))
    return Object.fromEntries(Object.entries(a).map(([key, item]) => [key, mask(item, b[key])]));
  if (typeof a !== 'string' || typeof b !== 'string') return a === b ? a : RANDOM;
  const other = b.split('\n');
  return a
    .split('\n')
    .map((line, at) => (line === other[at] ? line : RANDOM))
    .join('\n');
}

/** Two renderings of the same files, as one. Objects with random names are paired in order. */
function steady(first: KubeObject[], second: KubeObject[]): KubeObject[] {
  const keyOf = (object: KubeObject): string => refKey(refOf(object));
  const [firstKeys, twins] = [new Set(first.map(keyOf)), new Map(second.map((object) => [keyOf(object), object]))];
  const strays = second.filter((object) => !firstKeys.has(keyOf(object)));
  const unique = firstKeys.size === first.length;
  return first.map((object, at) => {
    const twin = unique ? (twins.get(keyOf(object)) ?? strays.shift()) : second[at];
    return mask(object, twin ?? object) as KubeObject;
  });
}

/** An origin's objects without and with the edits. A chart is rendered twice, to tell its random values from changes. */
export async function renderBoth(
  { worktree, commit, signal }: Renderer,
  origin: Origin,
  edits: readonly FileEdit[],
  baseline: readonly FileEdit[] = [],
): Promise<Rendering | { unrendered: string } | Refusal> {
  if (origin.foreignChart) return { unrendered: `The chart ${origin.foreignChart} is not in this repository.` };
  const sides: KubeObject[][] = [];
  for (const applied of origin.type === 'helm' ? [baseline, edits, baseline, edits] : [baseline, edits]) {
    const read: Read<KubeObject[]> = await worktree.render(commit, origin, applied, signal, sides.length >= 2);
    if (read.state !== 'unknown') {
      sides.push(read.value ?? []);
      continue;
    }
    const reason = sentence(clip(read.reason, 2000));
    if (signal.aborted) return { refused: `Rendering ${origin.path} was stopped. Try again.`, passing: true };
    if (read.obstacle === 'failed' && !read.rejection) return { refused: reason, passing: true };
    if (applied === edits) return { refused: `${origin.path} would not render after the edit: ${reason}` };
    if (read.obstacle === 'unavailable' || read.obstacle === 'not-configured') return { unrendered: reason };
    return {
      refused: `${origin.path} does not render even without the edit, so the edit cannot be checked: ${reason}`,
    };
  }
  const [before = [], after = [], beforeAgain, afterAgain] = sides;
  if (!beforeAgain || !afterAgain) return { origin, before, after };
  return { origin, before: steady(before, beforeAgain), after: steady(after, afterAgain) };
}
