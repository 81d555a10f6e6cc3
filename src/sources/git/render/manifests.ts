import { isUtf8 } from 'node:buffer';
import { parseAllDocuments, type ScalarTag } from 'yaml';
import { isFields } from '../../../domain/json.ts';
import type { KubeObject } from '../../../domain/objects.ts';
import { decode } from '../../files/text.ts';
import { wrongFiles } from '../snapshot.ts';

function scalar(type: string, test: RegExp, resolve: ScalarTag['resolve']): ScalarTag {
  return { tag: `tag:yaml.org,2002:${type}`, default: true, test, resolve };
}

/** Where Kubernetes keeps to YAML 1.1. */
const olderScalars = [
  scalar('int', /^0[0-7]+$/, (text) => Number.parseInt(text, 8)),
  scalar('bool', /^(y|Y|yes|Yes|YES|on|On|ON)$/, () => true),
  scalar('bool', /^(n|N|no|No|NO|off|Off|OFF)$/, () => false),
];

/** `strict` refuses repeated keys and leaves `<<` as a key, for text that another parser must read the same way. */
export function documentsIn(text: string, name: string, strict = false): unknown[] {
  const documents = parseAllDocuments(text, {
    customTags: (tags) => (strict ? tags : [...olderScalars, ...tags]),
    merge: !strict,
    uniqueKeys: strict,
    prettyErrors: false,
    logLevel: 'error',
    resolveKnownTags: false,
  });
  return documents.map((document) => {
    const [error] = document.errors;
    if (error) {
      const line = text.slice(0, error.pos[0]).split('\n').length;
      throw wrongFiles(`${name} is not valid YAML at line ${line}: ${error.message}.`);
    }
    try {
      return JSON.parse(JSON.stringify(document.toJS()));
    } catch {
      throw wrongFiles(`In ${name}, an alias has no anchor, refers to itself, or expands too far.`);
    }
  });
}

/** For reading only: any encoding and line ending gives the same text. */
export function looseText(bytes: Buffer): string {
  return decode(Buffer.from(bytes)).replace(/\r+\n|\r/g, '\n');
}

function objectsOf(value: unknown): KubeObject[] {
  if (Array.isArray(value)) return value.flatMap(objectsOf);
  if (!isFields(value) || typeof value.apiVersion !== 'string' || typeof value.kind !== 'string') return [];
  if (value.kind.endsWith('List') && Array.isArray(value.items)) {
    const implied = value.kind === 'List' ? {} : { apiVersion: value.apiVersion, kind: value.kind.slice(0, -4) };
    return value.items.filter(isFields).flatMap((item) => objectsOf({ ...implied, ...item }));
  }
  if (value.apiVersion.startsWith('kustomize.config.k8s.io/')) return [];
  return isFields(value.metadata) && typeof value.metadata.name === 'string' ? [value] : [];
}

/** Documents that are not named Kubernetes objects are left out. */
export function objectsIn(text: string, name: string): KubeObject[] {
  return documentsIn(text, name).flatMap(objectsOf);
}

export function looksLikeManifest(text: string): boolean {
  return /\bapiVersion\b/.test(text) && /\bkind\b/.test(text);
}

/** A file that does not even look like a manifest is skipped, whatever else is wrong with it. */
export function objectsInFile(path: string, bytes: Buffer): KubeObject[] {
  const text = looseText(bytes);
  if (!looksLikeManifest(text)) return [];
  if (text.includes('\ufffd') && !isUtf8(bytes)) throw wrongFiles(`${path} is not UTF-8 text. Save it as UTF-8.`);
  // As YAML, the comment would become part of the first key, and the object would be skipped without a word.
  if (/^\s*\/[/*]/.test(text)) throw wrongFiles(`${path} starts with a comment that neither JSON nor YAML allows.`);
  return objectsIn(text, path);
}
