import { mkdirSync, readdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseAllDocuments } from 'yaml';
import { lab, run } from './lab.ts';

const root = fileURLToPath(new URL('../../..', import.meta.url));
export const chart = join(root, 'charts/lookout');

/** Runs `helm VERB RELEASE CHART` with these values, and resolves to what it prints. */
export function helm(verb: string, namespace: string, values: object, ...flags: string[]): Promise<string> {
  return run('helm', [verb, 'lookout', chart, '-n', namespace, '-f', '-', ...flags], JSON.stringify(values));
}

export function objectsIn(manifest: string): { kind: string }[] {
  return parseAllDocuments(manifest).flatMap((document) => document.toJS() ?? []);
}

/** Imports an image laid out as the Dockerfile's is: the packed npm package and its dependencies at /app. */
export async function buildImage(name: string, scratch: string): Promise<void> {
  const [packed, prefix, image] = [join(scratch, 'packed'), join(scratch, 'prefix'), join(scratch, 'image')];
  for (const folder of [packed, prefix, image]) mkdirSync(folder);
  const [{ name: id }] = JSON.parse(await run('npm', ['pack', root, '--json', '--pack-destination', packed]));
  const tarballs = readdirSync(packed).map((file) => join(packed, file));
  await run('npm', ['install', '-g', '--prefix', prefix, '--prefer-offline', '--ignore-scripts', ...tarballs]);
  renameSync(join(prefix, 'lib/node_modules', id), join(image, 'app'));
  await lab('image', name, image, '--base', 'node');
}
