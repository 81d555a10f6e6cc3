import { groupBy, uniqueBy } from '../../../diagnose/collections.ts';
import type { Origin } from '../../../domain/gitops.ts';
import { type Fields, isFields } from '../../../domain/json.ts';
import { describeRef, type KubeObject, nameOf, refKey, refOf } from '../../../domain/objects.ts';
import { type Unknown, unknown } from '../../../domain/reads.ts';
import { sentence } from '../../../domain/text.ts';
import { labelOf } from '../../../remedy/locate/candidates.ts';
import { manifestsOf } from '../../../remedy/locate/layout.ts';
import type { Place } from '../../../remedy/locate/origins.ts';
import { folderOf, isManifest } from '../../../remedy/locate/snapshot.ts';
import { ANY } from './compare.ts';
import { rewriteBy } from './excuses.ts';

export interface Render extends Place {
  /** Not yet redacted. With `obstacle`, only what the files say by themselves. */
  objects: KubeObject[];
  /** Why it cannot be compared. It may quote the files. */
  obstacle?: string;
  /** The obstacle is a fault, and not a limit of what can be rendered. */
  failed?: boolean;
}

const keyOf = (object: KubeObject): string => refKey(refOf(object));

/** What two renders of one chart agree on. */
function steady(first: unknown, second: unknown): unknown {
  if (Array.isArray(first) && Array.isArray(second)) return first.map((item, at) => steady(item, second[at]));
  if (!isFields(first) || !isFields(second)) return first === second ? first : ANY;
  return Object.fromEntries(Object.entries(first).map(([key, item]) => [key, steady(item, second[key])]));
}

async function withoutRandom(place: Place, objects: KubeObject[], signal: AbortSignal): Promise<Render> {
  const { snapshot, origin } = place;
  const again = await snapshot.worktree.render(snapshot.commit, origin, [], signal, true);
  if (again.state === 'unknown') return unrendered(place, again);
  const twins = new Map(again.value?.map((object) => [keyOf(object), object]));
  const named = objects.filter((object) => twins.has(keyOf(object)));
  return { ...place, objects: named.map((object) => steady(object, twins.get(keyOf(object))) as KubeObject) };
}

async function unrendered(place: Place, { obstacle, reason }: Unknown): Promise<Render> {
  const documents = await place.snapshot.documents(await manifestsOf(place.snapshot, place.origin));
  const objects = documents
    .map(({ document }): Fields & KubeObject => document)
    .filter((each) => typeof each.apiVersion === 'string' && typeof each.metadata?.name === 'string');
  const told = `${labelOf(place)} was not compared with the cluster. ${sentence(reason)}`;
  return { ...place, objects, obstacle: told, failed: obstacle === 'failed' };
}

/** A folder that holds an object twice holds several environments. It is taken by folder, and then by file. */
async function partsOf({ snapshot, origin }: Place): Promise<Origin[]> {
  const files = (await snapshot.files(origin.path)).filter(
    (path) => isManifest(path) && !/(^|\/)\./.test(path.slice(origin.path.length)),
  );
  const folders = groupBy(files, folderOf);
  if (origin.recurse === false) return (folders.get(origin.path) ?? []).map((path) => ({ ...origin, path }));
  return [...folders.keys()].map((path) => ({ ...origin, path, recurse: false }));
}

export async function rendersOf(place: Place, signal: AbortSignal): Promise<Render[]> {
  const { snapshot, origin, owner } = place;
  const read = await snapshot.render(origin);
  if (read.state !== 'present') {
    return [await unrendered(place, read.state === 'unknown' ? read : unknown('unavailable', 'It holds no file.'))];
  }
  const objects = read.value;
  const rewrite = rewriteBy(owner);
  if (owner && rewrite) {
    const obstacle = `${labelOf(place)} was not compared with the cluster: ${describeRef(refOf(owner))} changes it with "${rewrite}".`;
    return [{ ...place, objects, obstacle }];
  }
  if (origin.type === 'helm') return [await withoutRandom(place, objects, signal)];
  const own = objects.filter((object) => object.kind !== 'Namespace' && nameOf(object));
  const mixed =
    origin.type === 'plain' && !owner && !isManifest(origin.path) && uniqueBy(own, keyOf).length < own.length;
  if (!mixed) return [{ ...place, objects }];
  const renders: Render[] = [];
  for (const part of await partsOf(place)) renders.push(...(await rendersOf({ ...place, origin: part }, signal)));
  return renders;
}
