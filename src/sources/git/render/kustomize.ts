import { posix } from 'node:path';
import type { Origin } from '../../../domain/gitops.ts';
import type { KubeObject } from '../../../domain/objects.ts';
import { load, Obstructed, refuseBehindLink, type Snapshot, tidy, wrongFiles } from '../snapshot.ts';
import { kustomizationReferences, pluginReferences, type Reference } from './kustomization.ts';
import { looseText, objectsIn } from './manifests.ts';
import { findProgram, notInstalled, runOn } from './program.ts';

/** Kustomize takes these for addresses even where a folder has that name. */
const remote = /^\s*([a-z][\w+.-]*:|[^/]*@|github\.com[/:])/i;

export function kustomizationIn({ sizes }: Snapshot, folder: string): string | undefined {
  const names = ['kustomization.yaml', 'kustomization.yml', 'Kustomization'];
  return names.map((name) => posix.join(folder, name)).find((path) => sizes.has(path));
}

/** An address is not quoted, since it may hold a token. */
function resolved(files: Snapshot, file: string, { target }: Reference): string {
  if (remote.test(target))
    throw new Obstructed('unavailable', `${file} names a remote resource, which is never fetched.`);
  const path = posix.join(posix.dirname(file), target);
  if (/^\/|\\/.test(target) || /^\.\.(\/|$)/.test(path)) {
    throw new Obstructed('unavailable', `${file} names a path outside the repository, which is never read.`);
  }
  refuseBehindLink(files, tidy(path));
  return tidy(path);
}

/** Kustomize has no offline mode, so every reference is followed here first, and must end at a file of the repository. */
async function neededFiles(files: Snapshot, first: string, signal: AbortSignal): Promise<Set<string>> {
  const [kustomizations, needed] = [new Set([first]), new Set<string>()];
  const textOf = async (path: string): Promise<string> =>
    looseText((await load(files, [path], signal)).get(path) ?? Buffer.alloc(0));
  for (const file of kustomizations) {
    needed.add(file);
    const references = kustomizationReferences(await textOf(file), file);
    for (const reference of references) {
      const path = resolved(files, file, reference);
      const nested = kustomizationIn(files, path);
      if (files.sizes.has(path)) {
        needed.add(path);
        if (reference.role === 'plugin') references.push(...pluginReferences(await textOf(path), path));
      } else if (!nested || reference.role === 'file') {
        throw wrongFiles(`${file} names ${reference.target}, which is no file or kustomization in the repository.`);
      } else if (reference.role === 'plugin') {
        throw new Obstructed('unavailable', `${file} builds its plugins from a folder, so it is not rendered.`);
      } else kustomizations.add(nested);
    }
  }
  return needed;
}

export async function renderKustomize(files: Snapshot, { path }: Origin, signal: AbortSignal): Promise<KubeObject[]> {
  const first = kustomizationIn(files, path);
  if (!first) throw wrongFiles(`${path || 'The root'} has no kustomization.yaml.`);
  const needed = await neededFiles(files, first, signal);
  const alone = findProgram('kustomize');
  const program = alone ?? findProgram('kubectl');
  if (!program) throw notInstalled('kustomize');
  const args = [alone ? 'build' : 'kustomize', `./repository/${path}`];
  const output = await runOn(
    { name: 'kustomize', program, args, files: await load(files, [...needed], signal) },
    signal,
  );
  return objectsIn(output, 'What kustomize printed');
}
