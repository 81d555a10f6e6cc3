import type { FileEdit, Origin } from '../../domain/gitops.ts';
import { isChart, isKustomization, layersOf, typeAt } from '../locate/layout.ts';
import { documentsIn, folderOf, isUnder, joined } from '../locate/snapshot.ts';
import { isShowable, namedIn, type Shelf } from './shelf.ts';

type Builder = Pick<Origin, 'type' | 'path'>;

interface Whereabouts {
  cluster: string;
  located: Origin | undefined;
  /** For objects that name none. */
  namespace: string | undefined;
}

/** The manifests that an origin is made of, those that have the last word first. */
export async function filesOf(origin: Origin, { snapshot }: Shelf): Promise<string[]> {
  const path = joined(origin.path) ?? '';
  if (origin.type === 'kustomize') return (await layersOf(snapshot, path)).files.toReversed().filter(isShowable);
  const own = await snapshot.files(path);
  const values = own.filter((file) => file === joined(path, 'values.yaml'));
  return [...new Set([...(origin.valuesFiles ?? []).toReversed(), ...values, ...own])].filter(isShowable);
}

async function configuredOrigins({ snapshot }: Shelf, cluster: string): Promise<Origin[]> {
  const origins: Origin[] = [];
  for (const { clusters, ...given } of snapshot.worktree.origins) {
    const path = joined(given.path);
    if (path === undefined || (clusters && !clusters.includes(cluster))) continue;
    const type = given.type ?? (await typeAt(snapshot, path)) ?? 'plain';
    origins.push({ ...given, repository: snapshot.worktree.name, path, type });
  }
  return origins;
}

/** The nearest chart or kustomization above the file. One that is there already goes before a new one. */
function builderOf(path: string, shelf: Shelf, edits: readonly FileEdit[]): Builder | undefined {
  for (const paths of [[...shelf.paths], edits.map((edit) => edit.path)]) {
    const [nearest] = paths
      .filter((each) => (isChart(each) || isKustomization(each)) && isUnder(path, folderOf(each)))
      .sort((a, b) => folderOf(b).length - folderOf(a).length);
    if (nearest !== undefined) return { type: isChart(nearest) ? 'helm' : 'kustomize', path: folderOf(nearest) };
  }
  return undefined;
}

async function uses(origin: Origin, path: string, builder: Builder | undefined, shelf: Shelf): Promise<boolean> {
  if (origin.type === 'plain') return !builder && isUnder(path, origin.path);
  if (origin.path === builder?.path) return true;
  const files = await filesOf(origin, shelf);
  return files.some((file) => file === path || (isKustomization(file) && folderOf(file) === builder?.path));
}

function isListed(path: string, edits: readonly FileEdit[]): boolean {
  const entry = isKustomization(path) ? folderOf(path) : path;
  return edits.some(
    (edit) => isKustomization(edit.path) && namedIn(edit.path, documentsIn(edit.after)).includes(entry),
  );
}

/**
 * What to render, so that no edited file goes unchecked: the located and configured origins that use it, else the
 * chart or kustomization around it, else the file alone.
 */
export async function originsOf(
  edits: readonly FileEdit[],
  shelf: Shelf,
  { cluster, located, namespace }: Whereabouts,
): Promise<{ origins: Origin[] } | { problem: string }> {
  const configured = await configuredOrigins(shelf, cluster);
  const known = located ? [located, ...configured.filter(({ path }) => path !== located.path)] : configured;
  const origins = new Map<string, Origin>();
  for (const { path } of edits) {
    const builder = builderOf(path, shelf, edits);
    const using: Origin[] = [];
    for (const origin of known) if (await uses(origin, path, builder, shelf)) using.push(origin);
    const guess: Origin = {
      repository: shelf.snapshot.worktree.name,
      ...(builder ?? { type: 'plain' as const, path }),
    };
    // A whole folder of plain files may hold what is no manifest, and one file is enough to see the change.
    const narrowed = using.map((origin) => (origin.type === 'plain' ? { ...origin, path } : origin));
    const chosen: Origin[] = (narrowed.length > 0 ? narrowed : [guess]).map((origin) => ({
      ...(namespace && { namespace }),
      ...origin,
    }));
    for (const origin of chosen)
      origins.set(JSON.stringify([origin.path, origin.namespace, origin.valuesFiles]), origin);
    if (builder?.type !== 'kustomize' || (isKustomization(path) && folderOf(path) === builder.path)) continue;
    const used = await Promise.all(chosen.map((origin) => filesOf(origin, shelf)));
    if (!used.flat().includes(path) && !isListed(path, edits)) {
      return { problem: `No kustomization lists ${JSON.stringify(path)}, so it would have no effect.` };
    }
  }
  return { origins: [...origins.values()] };
}
