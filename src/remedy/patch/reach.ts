import type { FileEdit, Origin } from '../../domain/gitops.ts';
import { isFields } from '../../domain/json.ts';
import { describeRef, type KubeObject, type Ref, refOf } from '../../domain/objects.ts';
import { listOf } from '../../domain/text.ts';
import { isKustomization, layersOf } from '../locate/layout.ts';
import { folderOf, isUnder, joined, Snapshot } from '../locate/snapshot.ts';
import type { Result } from './claims.ts';
import type { Renderer, Rendering } from './rendering.ts';

const MAX_KUSTOMIZATIONS = 1000;

function reads(value: unknown, name: string): boolean {
  if (Array.isArray(value)) return value.some((each) => reads(each, name));
  if (!isFields(value)) return false;
  const refers = [value.configMap, value.configMapRef, value.configMapKeyRef].some(
    (ref) => isFields(ref) && ref.name === name,
  );
  return refers || Object.values(value).some((inner) => reads(inner, name));
}

function readersOf(map: Ref, objects: readonly KubeObject[]): string[] {
  const readers = objects.filter((object) => reads(object.spec, map.name)).map(refOf);
  return [...new Set(readers.filter(({ namespace }) => !namespace || namespace === map.namespace).map(describeRef))];
}

/** The overlays, other than the origin's own and those that include it, that draw on one of the paths. */
async function otherOverlays(snapshot: Snapshot, origin: Origin, paths: readonly string[]): Promise<string[]> {
  const root = joined(origin.path) ?? '';
  const own = (await layersOf(snapshot, root)).files;
  // An overlay's own files are taken to be its alone, which spares most patches the search.
  const inBase = paths.filter((path) => own.includes(path) && !isUnder(path, root));
  if (inBase.length === 0) return [];
  const others: string[] = [];
  const candidates = (await snapshot.files()).filter((path) => isKustomization(path) && !own.includes(path));
  for (const folder of candidates.slice(0, MAX_KUSTOMIZATIONS).map(folderOf)) {
    const { files, kustomizations } = await layersOf(snapshot, folder);
    const includesOrigin = kustomizations.some(({ path }) => folderOf(path) === root);
    if (!includesOrigin && inBase.some((path) => files.includes(path))) others.push(folder || '.');
  }
  return others;
}

/** What else the edits reach although no effect shows it, as a clause: readers of a ConfigMap, or users of a base. */
export async function sharedReach(
  { worktree, commit, signal }: Renderer,
  { renderings, results }: { renderings: readonly Rendering[]; results: readonly Result[] },
  edits: readonly FileEdit[],
): Promise<string | undefined> {
  const objects = renderings.flatMap(({ after }) => after);
  for (const { object, action } of results.flatMap(({ outcomes }) => outcomes)) {
    const readers = object.kind === 'ConfigMap' && action === 'change' ? readersOf(object, objects) : [];
    if (readers.length > 1) return `${listOf(readers)} read ${describeRef(object)}`;
  }
  const snapshot = new Snapshot(worktree, commit, signal);
  const paths = edits.map(({ path }) => path);
  for (const { origin } of results.filter((result) => result.origin.type === 'kustomize')) {
    const others = await otherOverlays(snapshot, origin, paths);
    if (others.length > 0) return `its base is also used by ${listOf(others)}`;
  }
  return snapshot.failure && 'the other users of its base could not be read';
}
