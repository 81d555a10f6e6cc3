import { posix } from 'node:path';
import { stringify } from 'yaml';
import { diff, parsePath, type Segment, valueAt } from '../../domain/field-paths.ts';
import type { Origin } from '../../domain/gitops.ts';
import type { KubeObject, Ref } from '../../domain/objects.ts';
import type { RemedyEdit } from '../../domain/report.ts';
import { documentsOf, findDocument, lineStart } from '../patch/nodes.ts';
import { addEntry, setValue } from '../patch/splice.ts';
import { kustomization, type SourceFile } from './source-files.ts';

export type Wanted = RemedyEdit['fields'][number];

/** One file with a new text, which may or may not set the field. */
export interface Candidate extends SourceFile {
  /** The key in front of the value has the field's own name. */
  named: boolean;
}

/** The object's own document, where a file declares or patches it under its final name. */
export function declared(files: readonly SourceFile[], object: Ref, { path, from, to }: Wanted): Candidate[] {
  return files.flatMap((file) => {
    const document = findDocument(file.text, object);
    // A template may parse as YAML, but its expression must not give way to one environment's value.
    if (document === undefined || /(^|\/)templates\//.test(file.path)) return [];
    if (from !== null && valueAt(documentsOf(file.text)[document], path) === undefined) return [];
    const result = setValue(file.text, { document, path }, to);
    return 'text' in result ? { path: file.path, text: result.text, named: true } : [];
  });
}

/** For `repo:1` to `repo:2`, also `1` to `2`: a chart or a kustomization sets the parts of an image apart. */
function swaps(from: string, to: string): [string, string][] {
  const [a, b] = [from, to].map((each) => /^(.+):([^:/]+)$/.exec(each));
  if (!a || !b || (a[1] === b[1]) === (a[2] === b[2])) return [[from, to]];
  const part = a[1] === b[1] ? 2 : 1;
  return [
    [from, to],
    [a[part] ?? '', b[part] ?? ''],
  ];
}

/** Each place outside a comment where the value stands as a whole word, in any kind of file. */
export function occurrences(files: readonly SourceFile[], { path: field, from, to }: Wanted): Candidate[] {
  if (from === null || from === '') return [];
  const key = /([^.[\]]+)\]?$/.exec(field.replace(/\]\.value$/, ']'))?.[1] ?? '';
  return files.flatMap(({ path, text }) =>
    swaps(String(from), String(to)).flatMap(([old, now]) =>
      [...text.matchAll(new RegExp(`(?<![\\w./-])${old.replace(/[^\w\s]/g, '\\$&')}(?![\\w./-])`, 'g'))].flatMap(
        ({ index }) => {
          const lead = text.slice(lineStart(text, index), index);
          if (/(^|\s)#/.test(lead)) return [];
          // A tag such as 1.10 would be read as a number.
          const numeric = typeof to === 'string' && /^[\d.]+$/.test(now) && /: +$/.test(lead);
          const named = /([\w.-]+)["']?\s*[:=]\s*["']?$/.exec(lead)?.[1] === key;
          return {
            path,
            named,
            text: `${text.slice(0, index)}${numeric ? `"${now}"` : now}${text.slice(index + old.length)}`,
          };
        },
      ),
    ),
  );
}

function nested(segments: readonly Segment[], value: unknown): unknown {
  const [first, ...rest] = segments;
  if (first === undefined) return value;
  return typeof first === 'string'
    ? { [first]: nested(rest, value) }
    : [{ [first.key]: first.value, ...(nested(rest, value) as object) }];
}

/** The same change as an override in this environment's own file, when `found` is in one that others share. */
export function override(
  origin: Origin,
  files: readonly SourceFile[],
  found: Candidate,
  { path, to }: Wanted,
): Candidate | undefined {
  const [olds, news] = [
    documentsOf(files.find((file) => file.path === found.path)?.text ?? ''),
    documentsOf(found.text),
  ];
  const document = olds.findIndex((each, index) => diff(each, news[index]).length > 0);
  const [changed] = diff(olds[document], news[document]);
  const ownPath =
    origin.type === 'helm' ? origin.valuesFiles?.at(-1) : files.find((file) => kustomization.test(file.path))?.path;
  const own = files.find((file) => file.path === ownPath);
  if (!changed || !own || own.path === found.path) return undefined;
  if (origin.type === 'helm') {
    const result = setValue(
      own.text,
      { document: 0, path: changed.segments },
      valueAt(news[document], changed.segments),
    );
    return 'text' in result ? { ...found, path: own.path, text: result.text } : undefined;
  }
  const { apiVersion, kind, metadata } = olds[document] as KubeObject;
  if (!metadata?.name || !posix.relative(origin.path, found.path).startsWith('..')) return undefined;
  const head = { apiVersion, kind, metadata: { name: metadata.name, namespace: metadata.namespace } };
  const patch = stringify({ ...head, ...(nested(parsePath(olds[document], path), to) as object) });
  const result = addEntry(own.text, { document: 0, path: 'patches' }, { patch });
  return 'text' in result ? { ...found, path: own.path, text: result.text } : undefined;
}
