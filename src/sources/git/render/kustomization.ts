import { isFields } from '../../../domain/json.ts';
import { Obstructed } from '../snapshot.ts';
import { documentsIn } from './manifests.ts';

/** What a kustomization names: a file, a file or another kustomization's folder, or a file that configures a plugin. */
export interface Reference {
  role: 'file' | 'resource' | 'plugin';
  target: string;
}

const builtInPlugin =
  /^((Annotations|ImageTag|Label|Namespace|Patch|PatchJson6902|PatchStrategicMerge|Prefix|Suffix|PrefixSuffix|Replacement|ReplicaCount|Hash)Transformer|(ConfigMap|Secret)Generator)$/;

function refusal(file: string, what: string): Obstructed {
  return new Obstructed('unavailable', `${file} ${what}, so it is not rendered.`);
}

/** Kustomize matches keys in any letter case, by Unicode's rules. */
function valuesAt(holders: unknown[], ...keys: string[]): unknown[] {
  const entries = holders.filter(isFields).flatMap((holder) => Object.entries(holder));
  const folded = entries.map(([key, value]) => [key.toUpperCase().toLowerCase(), value] as const);
  return folded.flatMap(([key, value]) => (keys.includes(key) ? [value ?? []].flat() : []));
}

function textsAt(holders: unknown[], ...keys: string[]): string[] {
  return valuesAt(holders, ...keys)
    .map(String)
    .filter(Boolean);
}

function isInline(text: string): boolean {
  return /\n|^\s*\{/.test(text);
}

function documents(text: string, file: string): unknown[] {
  const parsed = documentsIn(text, file, true).filter((document) => document !== null);
  // Parsers differ on which side of a merge wins, so what is checked here might not be what is read.
  if (JSON.stringify(parsed).includes('"<<":')) throw refusal(file, 'uses a YAML merge key');
  return parsed;
}

function filesOf(holders: unknown[]): Reference[] {
  return [
    ...textsAt(holders, 'path', 'env', 'envs'),
    ...textsAt(holders, 'files').map((source) => source.slice(source.indexOf('=') + 1)),
    ...textsAt(holders, 'paths', 'patchesstrategicmerge').filter((patch) => !isInline(patch)),
  ].map((target) => ({ role: 'file', target }));
}

export function pluginReferences(text: string, file: string): Reference[] {
  const plugins = documents(text, file);
  const known = (plugin: unknown): boolean =>
    isFields(plugin) && plugin.apiVersion === 'builtin' && builtInPlugin.test(String(plugin.kind));
  if (!plugins.every(known)) throw refusal(file, 'needs a Kustomize plugin');
  return filesOf([...plugins, ...valuesAt(plugins, 'replacements')]);
}

export function kustomizationReferences(text: string, file: string): Reference[] {
  const top = documents(text, file);
  if (valuesAt(top, 'helmcharts', 'helmchartinflationgenerator').length > 0)
    throw refusal(file, 'inflates a Helm chart');
  const holders = valuesAt(
    top,
    'patches',
    'patchesjson6902',
    'replacements',
    'openapi',
    'configmapgenerator',
    'secretgenerator',
  );
  const as = (role: Reference['role'], targets: string[]): Reference[] => targets.map((target) => ({ role, target }));
  return [
    ...as('resource', textsAt(top, 'resources', 'bases', 'components')),
    ...as('file', textsAt(top, 'crds', 'configurations')),
    // The oldest form of `patches` is a list of paths.
    ...as(
      'file',
      holders.filter((holder): holder is string => typeof holder === 'string' && !isInline(holder)),
    ),
    ...filesOf([...top, ...holders]),
    ...textsAt(top, 'generators', 'transformers', 'validators').flatMap((entry) =>
      isInline(entry) ? pluginReferences(entry, file) : as('plugin', [entry]),
    ),
  ];
}
