import { posix } from 'node:path';
import type { Origin } from '../../../domain/gitops.ts';
import { builtInKinds } from '../../../domain/kinds.ts';
import type { KubeObject } from '../../../domain/objects.ts';
import { filesUnder, isWithin, load, Obstructed, refuseBehindLink, type Snapshot, tidy } from '../snapshot.ts';
import { renderHelm } from './helm.ts';
import { renderKustomize } from './kustomize.ts';
import { objectsInFile } from './manifests.ts';

const clusterKinds = new Set([
  ...builtInKinds.filter(({ namespaced }) => !namespaced).map(({ kind }) => kind),
  'CustomResourceDefinition',
]);

/** A chart's templates are not manifests, and hidden folders such as .github hold none. */
async function renderPlain(files: Snapshot, origin: Origin, signal: AbortSignal): Promise<KubeObject[]> {
  const all = filesUnder(files, origin.path);
  const charts = all.filter((path) => posix.basename(path) === 'Chart.yaml').map((path) => tidy(posix.dirname(path)));
  const paths = all.filter((path) => {
    const below = tidy(path.slice(origin.path.length));
    if (below === '') return true;
    if (!/\.(ya?ml|json)$/i.test(path) || /(^|\/)\./.test(below)) return false;
    return !(origin.recurse === false && below.includes('/')) && !charts.some((chart) => isWithin(path, chart));
  });
  return [...(await load(files, paths, signal))].flatMap(([path, bytes]) => objectsInFile(path, bytes));
}

const renderers = { plain: renderPlain, kustomize: renderKustomize, helm: renderHelm };

function placed(object: KubeObject, namespace: string | undefined): KubeObject {
  if (!namespace || object.metadata?.namespace || clusterKinds.has(object.kind ?? '')) return object;
  return { ...object, metadata: { ...object.metadata, namespace } };
}

/** Undefined when there is nothing at the origin's path. It throws Obstructed. */
export async function render(files: Snapshot, origin: Origin, signal: AbortSignal): Promise<KubeObject[] | undefined> {
  if (origin.foreignChart) {
    throw new Obstructed('unavailable', `The chart ${origin.foreignChart} is elsewhere, and is never downloaded.`);
  }
  const path = tidy(origin.path);
  refuseBehindLink(files, path);
  if (filesUnder(files, path).length === 0) return undefined;
  const objects = await renderers[origin.type](files, { ...origin, path }, signal);
  return objects.map((object) => placed(object, origin.namespace));
}
