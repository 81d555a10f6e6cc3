import { posix } from 'node:path';
import type { MappedOrigin, Origin } from '../../domain/gitops.ts';
import { kustomizationReferences } from './render/kustomization.ts';
import { kustomizationIn } from './render/kustomize.ts';
import { looksLikeManifest, looseText } from './render/manifests.ts';
import { filesUnder, isWithin, load, Obstructed, type Snapshot, tidy } from './snapshot.ts';

const folderOf = (path: string): string => tidy(posix.dirname(path));

export function typeAt(paths: readonly string[], folder: string): Origin['type'] {
  const holds = (name: string): boolean => paths.includes(posix.join(folder, name));
  if (holds('Chart.yaml')) return 'helm';
  return ['kustomization.yaml', 'kustomization.yml', 'Kustomization'].some(holds) ? 'kustomize' : 'plain';
}

/** A file that cannot be read or understood counts as empty here. Rendering says what is wrong with it. */
async function ifReadable<T>(
  files: Snapshot,
  path: string,
  signal: AbortSignal,
  use: (text: string) => T,
): Promise<T | undefined> {
  try {
    return use(looseText((await load(files, [path], signal)).get(path) ?? Buffer.alloc(0)));
  } catch (error) {
    if (error instanceof Obstructed) return undefined;
    throw error;
  }
}

/**
 * The kustomizations that no other builds on, and the folders of plain manifests that none uses. A chart is left to the
 * search, since its release and its values depend on the object.
 */
export async function discoverOrigins(files: Snapshot, under: string, signal: AbortSignal): Promise<MappedOrigin[]> {
  const paths = filesUnder(files, under).filter((path) => !/(^|\/)\./.test(path.slice(under.length)));
  const allCharts = paths.filter((path) => posix.basename(path) === 'Chart.yaml').map(folderOf);
  const charts = allCharts.filter((chart) => !allCharts.some((outer) => outer !== chart && isWithin(chart, outer)));
  const outside = paths.filter((path) => !charts.some((chart) => isWithin(path, chart)));
  const kustomizations = outside.filter((path) => kustomizationIn(files, folderOf(path)) === path);

  const used = new Set(kustomizations);
  for (const file of kustomizations) {
    const references = await ifReadable(files, file, signal, (text) => kustomizationReferences(text, file));
    for (const { target } of references ?? []) used.add(tidy(posix.join(folderOf(file), target)));
  }

  const built = kustomizations.map(folderOf);
  const plain = new Set<string>();
  for (const path of outside) {
    const folder = folderOf(path);
    if (!/\.(ya?ml|json)$/i.test(path) || used.has(path) || built.includes(folder) || plain.has(folder)) continue;
    if (await ifReadable(files, path, signal, looksLikeManifest)) plain.add(folder);
  }

  const at = (folder: string, type: Origin['type']): MappedOrigin => ({ path: folder || '.', type });
  if (charts.length + built.length === 0) return [at(under, 'plain')];
  return [
    ...built.filter((folder) => !used.has(folder)).map((folder) => at(folder, 'kustomize')),
    ...[...plain].map((folder) => ({ ...at(folder, 'plain'), recurse: false })),
  ];
}
