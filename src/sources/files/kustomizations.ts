import { basename, dirname, resolve } from 'node:path';
import { type Fields, isFields } from '../../domain/json.ts';

export function isNamedKustomization(path: string): boolean {
  return /^kustomization\.ya?ml$/i.test(basename(path));
}

/** Kustomize's own file, which may leave out its type. Flux's object of the same kind is none. */
export function kustomizationIn(path: string, documents: readonly unknown[]): Fields | undefined {
  return documents
    .filter(isFields)
    .find(({ apiVersion }) =>
      apiVersion === undefined ? isNamedKustomization(path) : String(apiVersion).startsWith('kustomize.config.k8s.io/'),
    );
}

/** The absolute paths of its patches. Each looks like an object, but is only a part of one. */
export function patchesOf(path: string, { patches, patchesStrategicMerge }: Fields): string[] {
  return [patches, patchesStrategicMerge]
    .flat()
    .map((entry: unknown) => (isFields(entry) ? entry.path : entry))
    .flatMap((file) => (typeof file === 'string' ? [resolve(dirname(path), file)] : []));
}
