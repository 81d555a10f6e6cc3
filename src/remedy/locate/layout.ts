import type { Origin } from '../../domain/gitops.ts';
import { type Fields, isFields } from '../../domain/json.ts';
import { folderOf, isManifest, isUnder, joined, type Snapshot } from './snapshot.ts';

const MAX_KUSTOMIZATIONS = 200;

export function isKustomization(path: string): boolean {
  return /(^|\/)(kustomization\.ya?ml|Kustomization)$/.test(path);
}

export function isChart(path: string): boolean {
  return /(^|\/)Chart\.yaml$/.test(path);
}

/** As Argo CD and Flux tell it, by the files in the folder. Undefined if there is no such path. */
export async function typeAt(snapshot: Snapshot, path: string): Promise<Origin['type'] | undefined> {
  const files = await snapshot.files(path);
  const own = files.filter((file) => folderOf(file) === path);
  if (own.some(isChart)) return 'helm';
  if (own.some(isKustomization)) return 'kustomize';
  return files.length ? 'plain' : undefined;
}

export function stringsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  return Array.isArray(value) || isFields(value) ? Object.values(value).flatMap(stringsIn) : [];
}

export interface Layers {
  /** The outermost first. */
  kustomizations: { path: string; document: Fields }[];
  /** Bases before what patches them. */
  files: string[];
}

/** All that a kustomization draws on in this repository. Any string in it that names a file counts as a reference. */
export async function layersOf(snapshot: Snapshot, root: string): Promise<Layers> {
  const all = await snapshot.files();
  const known = new Set(all);
  const byFolder = new Map(all.filter(isKustomization).map((path) => [folderOf(path), path]));
  const seen = new Set<string>();
  const layers: Layers = { kustomizations: [], files: [] };
  async function visit(folder: string): Promise<void> {
    const path = byFolder.get(folder);
    if (!path || seen.has(folder) || seen.size >= MAX_KUSTOMIZATIONS) return;
    seen.add(folder);
    const document = (await snapshot.documents([path]))[0]?.document ?? {};
    layers.kustomizations.push({ path, document });
    const { resources, bases, components, ...rest } = document;
    const sources = stringsIn([resources, bases, components]).flatMap((name) => joined(folder, name) ?? []);
    for (const source of sources) await visit(source);
    const others = stringsIn(rest).flatMap((name) => joined(folder, name.replace(/^[^=]*=/, '')) ?? []);
    layers.files.push(...[...sources, ...others].filter((file) => known.has(file)), path);
  }
  await visit(root);
  return { ...layers, files: [...new Set(layers.files)] };
}

/** The files and folders whose change can change what the origin yields. */
export async function inputsOf(snapshot: Snapshot, origin: Origin): Promise<string[]> {
  if (origin.type !== 'kustomize') return [...new Set([origin.path, ...(origin.valuesFiles ?? [])])];
  const { kustomizations, files } = await layersOf(snapshot, origin.path);
  const folders = kustomizations.map(({ path }) => folderOf(path));
  return [...folders, ...files.filter((file) => !folders.some((folder) => isUnder(file, folder)))];
}

/** The files of an origin that may hold whole objects or patches of them. */
export async function manifestsOf(snapshot: Snapshot, origin: Origin): Promise<string[]> {
  if (origin.type === 'helm') return [];
  const files =
    origin.type === 'plain' ? await snapshot.files(origin.path) : (await layersOf(snapshot, origin.path)).files;
  return files.filter(isManifest);
}
