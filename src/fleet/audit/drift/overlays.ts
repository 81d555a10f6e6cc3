import { groupBy } from '../../../diagnose/collections.ts';
import { refKey } from '../../../domain/objects.ts';
import { listOf } from '../../../domain/text.ts';
import { isNamedFor, labelOf } from '../../../remedy/locate/candidates.ts';
import { joined } from '../../../remedy/locate/snapshot.ts';
import type { Pair } from './pairs.ts';
import type { Render } from './renders.ts';

export interface Compared {
  render: Render;
  pairs: Pair[];
}

/** 3: a controller applies it here. 2: the configuration names this cluster. 1: its path does. 0: nothing says. */
function tieOf({ render }: Compared, cluster: string): number {
  if (render.owner) return 3;
  const configured = render.snapshot.worktree.origins.some(
    ({ path, clusters }) => clusters?.includes(cluster) && joined(path) === render.origin.path,
  );
  return configured ? 2 : Number(isNamedFor(render, cluster));
}

function distanceOf({ pairs }: Compared): number {
  return pairs.reduce((sum, { live, drifts }) => sum + drifts.length + Number(live?.state === 'absent'), 0);
}

/** Many origins may declare one Namespace. */
function keysOf({ pairs }: Compared): string[] {
  return pairs.filter(({ ref, live }) => live && ref.kind !== 'Namespace').map(({ ref }) => refKey(ref));
}

function differencesOf({ pairs }: Compared): string {
  return JSON.stringify(pairs.flatMap(({ ref, live, drifts }) => (drifts.length || !live?.value ? [ref, drifts] : [])));
}

/**
 * The origins that are meant for this cluster. A repository also holds those of others: one that has nothing here, or
 * that yields the same objects as another with a closer tie or, failing that, a closer likeness.
 */
export function forThisCluster(all: readonly Compared[], cluster: string): { chosen: Compared[]; gaps: string[] } {
  const ranked = all
    .filter(({ pairs }) => pairs.length > 0)
    .map((each) => ({ each, tie: tieOf(each, cluster), distance: distanceOf(each), keys: keysOf(each) }))
    .sort((a, b) => b.tie - a.tie || a.distance - b.distance);
  const holders = groupBy(
    ranked.flatMap((entry) => entry.keys.map((key) => ({ key, entry }))),
    ({ key }) => key,
  );
  const [chosen, gaps, elsewhere, taken] = [[] as Compared[], [] as string[], [] as string[], new Set<string>()];
  for (const { each, tie, distance, keys } of ranked) {
    if (tie < 2 && keys.some((key) => taken.has(key))) continue;
    const own = each.pairs.filter(({ live }) => live);
    if (tie === 0 && all.length > 1 && own.length > 0 && own.every(({ live }) => live?.state === 'absent')) {
      elsewhere.push(labelOf(each.render));
      continue;
    }
    const rivals = new Set(keys.flatMap((key) => holders.get(key) ?? []).map(({ entry }) => entry));
    const equals = [...rivals].filter((rival) => rival.tie === tie && rival.distance === distance);
    for (const key of keys) taken.add(key);
    if (tie >= 2 || new Set(equals.map((rival) => differencesOf(rival.each))).size < 2) chosen.push(each);
    else {
      const labels = listOf(equals.map((rival) => labelOf(rival.each.render)));
      gaps.push(
        `${labels} yield the same objects, and the cluster matches none. Name the right one in "origins", with its "clusters", or give its folder as --repo.`,
      );
    }
  }
  if (elsewhere.length > 0) {
    gaps.push(
      `Nothing of ${listOf(elsewhere)} is in this cluster, so that is taken to be for another. If it is not, name it in "origins", with its "clusters".`,
    );
  }
  return { chosen, gaps };
}
