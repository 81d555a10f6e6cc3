import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join, resolve } from 'node:path';
import { LookoutError } from '../../domain/errors.ts';
import { readText } from '../files/text.ts';

export type Fields = Record<string, unknown>;

/** A cluster, user or context, with the file that its relative paths start from. */
export interface Entry {
  name: string;
  file: string;
  fields: Fields;
}

export interface Kubeconfig {
  currentContext: string | undefined;
  cluster: Map<string, Entry>;
  user: Map<string, Entry>;
  context: Map<string, Entry>;
}

const sections = ['cluster', 'user', 'context'] as const;

export function fieldsOf(value: unknown): Fields {
  return typeof value === 'object' && value !== null && !Array.isArray(value) ? (value as Fields) : {};
}

export function itemsOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

/** Empty text counts as unset, as it does for kubectl. */
export function textOf(value: unknown): string | undefined {
  return value === '' || value === undefined || typeof value === 'object' ? undefined : String(value);
}

/** Where kubectl would look, in its order. */
export function kubeconfigPaths(explicit: string | undefined, env: NodeJS.ProcessEnv): string[] {
  if (explicit) return [explicit];
  const listed = (env.KUBECONFIG ?? '').split(delimiter).filter(Boolean);
  return listed.length ? [...new Set(listed)] : [join(env.HOME ?? env.USERPROFILE ?? homedir(), '.kube', 'config')];
}

/** Merges the files: the first to set the current context, or to use a name, wins. */
export async function loadKubeconfig(paths: string[], missing: 'skip' | 'refuse'): Promise<Kubeconfig> {
  const merged: Kubeconfig = { currentContext: undefined, cluster: new Map(), user: new Map(), context: new Map() };
  for (const path of paths) {
    if (missing === 'skip' && !existsSync(path)) continue;
    const config = await readConfig(path);
    merged.currentContext ??= textOf(config['current-context']);
    for (const section of sections) {
      for (const item of itemsOf(config[`${section}s`]).map(fieldsOf)) {
        const name = textOf(item.name);
        if (name === undefined || merged[section].has(name)) continue;
        merged[section].set(name, { name, file: resolve(path), fields: fieldsOf(item[section]) });
      }
    }
  }
  return merged;
}

async function readConfig(path: string): Promise<Fields> {
  const parsed = await parse(await readText(path, { what: 'kubeconfig', maxBytes: 16 * 2 ** 20 }), path);
  if (parsed === null) return {};
  const config = fieldsOf(parsed);
  const kind = textOf(config.kind);
  const known = kind === 'Config' || ['clusters', 'users', 'contexts', 'current-context'].some((key) => key in config);
  if (kind !== undefined && kind !== 'Config') throw broken(path, 'it holds another kind of object');
  if (!known && (parsed !== config || Object.keys(config).some((key) => key !== 'apiVersion'))) {
    throw broken(path, 'it has no clusters, users or contexts');
  }
  const notList = sections.find((section) => !Array.isArray(config[`${section}s`] ?? []));
  if (notList) throw broken(path, `"${notList}s" is not a list`);
  return config;
}

async function parse(text: string, path: string): Promise<unknown> {
  try {
    return JSON.parse(text);
  } catch {
    return parseYaml(text, path);
  }
}

async function parseYaml(text: string, path: string): Promise<unknown> {
  const { default: yaml } = await import('yaml');
  // Without the number tags, a name or token made of digits keeps its spelling.
  const [document] = yaml.parseAllDocuments(text, {
    schema: 'failsafe',
    customTags: ['null', 'bool'],
    merge: true,
    uniqueKeys: false,
    logLevel: 'silent',
  });
  // The parser's own message quotes the line, which may hold a credential.
  const [error] = document?.errors ?? [];
  if (error) throw broken(path, `line ${error.linePos?.[0].line ?? 1} is not valid YAML or JSON`);
  try {
    return document?.toJS() ?? null;
  } catch {
    throw broken(path, 'a YAML alias in it cannot be resolved');
  }
}

function broken(path: string, why: string): LookoutError {
  return new LookoutError('input', {
    message: `Cannot use the kubeconfig ${JSON.stringify(path)}: ${why}.`,
    hint: 'Correct it, or name another with --kubeconfig.',
  });
}
