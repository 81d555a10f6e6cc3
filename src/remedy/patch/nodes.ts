import type { ParsedNode, YAMLMap, YAMLSeq } from 'yaml';
import { type Document, isMap, isNode, isPair, isScalar, isSeq, type Pair, parseAllDocuments } from 'yaml';
import { childAt, indexOfItem, parsePath, type Segment } from '../../domain/field-paths.ts';
import { isFields } from '../../domain/json.ts';
import { type KubeObject, type Ref, refOf } from '../../domain/objects.ts';

/** A field of one document in a file. Documents count from 0. */
export interface Place {
  document: number;
  path: string | readonly Segment[];
}

export type Collection = YAMLMap.Parsed | YAMLSeq.Parsed;
export type Entry = Pair<ParsedNode, ParsedNode | null> | ParsedNode;

export interface Parsed {
  documents: Document.Parsed[];
  /** Each document's value, with aliases copied out. */
  values: unknown[];
}

/** As far as a path leads in the text itself. It stops at an alias, and before a key that a merge brings. */
export interface Found {
  node: ParsedNode | null;
  parent?: Collection;
  entry?: Entry;
  /** The keys and positions that lead to `node`. */
  steps: (string | number)[];
  /** The part of the path that is not there. */
  missing: Segment[];
}

/** The error names a line and quotes nothing, since the text may hold secrets. */
export function parseText(text: string): Parsed | { error: string } {
  // The parser would count a byte order mark as a column of the first line.
  const bom = text.startsWith('\ufeff');
  const documents = [...parseAllDocuments(bom ? text.slice(1) : text, { merge: true, logLevel: 'error' })];
  const [error] = documents.flatMap((document) => document.errors);
  if (error)
    return { error: `${error.code.toLowerCase().replaceAll('_', ' ')} at line ${error.linePos?.[0].line ?? 1}` };
  try {
    return { documents, values: JSON.parse(JSON.stringify(documents.map((document) => document.toJS()))) };
  } catch {
    return { error: 'its aliases are undefined, circular or too many' };
  }
}

/** Each document's value. Empty if the text does not parse. */
export function documentsOf(text: string): unknown[] {
  const parsed = parseText(text);
  return 'error' in parsed ? [] : parsed.values;
}

/** The document that declares this object. One that names no namespace will do, if no other names the right one. */
export function findDocument(text: string, object: Ref): number | undefined {
  const refs = documentsOf(text).map((value) => refOf(isFields(value) ? (value as KubeObject) : {}));
  const index = [object.namespace, '']
    .map((namespace) =>
      refs.findIndex(
        (ref) =>
          ref.kind === object.kind &&
          ref.group === object.group &&
          ref.name === object.name &&
          ref.namespace === namespace,
      ),
    )
    .find((each) => each >= 0);
  return index;
}

function keyOf(entry: Entry): string | undefined {
  return isPair(entry) && isScalar(entry.key) ? String(entry.key.value) : undefined;
}

function valueNodeOf(entry: Entry): ParsedNode | null {
  return isNode(entry) ? entry : entry.value;
}

export function findNode({ documents, values }: Parsed, place: Place): Found {
  let value = values[place.document];
  const segments = typeof place.path === 'string' ? parsePath(value, place.path) : [...place.path];
  let found: Found = { node: documents[place.document]?.contents ?? null, steps: [], missing: segments };
  for (const segment of segments) {
    const parent = found.node;
    if (!isMap(parent) && !isSeq(parent)) break;
    const entries: Entry[] = parent.items;
    const step = typeof segment === 'string' ? segment : Array.isArray(value) ? indexOfItem(value, segment) : -1;
    const entry = typeof step === 'string' ? entries.find((each) => keyOf(each) === step) : entries[step];
    if (!entry) break;
    found = { node: valueNodeOf(entry), parent, entry, steps: [...found.steps, step], missing: found.missing.slice(1) };
    value = childAt(value, segment);
  }
  return found;
}

/** Where the last character of a value ends: before any comment or line break that follows it. */
export function endOf(text: string, entry: Entry): number {
  if (!isNode(entry)) return endOf(text, entry.value ?? entry.key);
  const last: Entry | undefined = (isMap(entry) || isSeq(entry)) && !entry.flow ? entry.items.at(-1) : undefined;
  if (last) return endOf(text, last);
  let end = entry.range[1];
  while (end > 0 && /[ \t\r\n]/.test(text.charAt(end - 1))) end -= 1;
  return end;
}

/** Where an entry begins: at its key, or at the dash of an item in a block list. */
export function startOf(text: string, parent: Collection, entry: Entry): number {
  if (!isNode(entry)) return entry.key.range[0];
  if (parent.flow) return entry.range[0];
  const entries: Entry[] = parent.items;
  const previous = entries[entries.indexOf(entry) - 1];
  if (!previous) return parent.range[0];
  const from = endOf(text, previous);
  return from + text.slice(from).search(/(?<=\n *)-/);
}

export function lineStart(text: string, at: number): number {
  return at === 0 ? 0 : text.lastIndexOf('\n', at - 1) + 1;
}

/** Before the line break. */
export function lineEnd(text: string, at: number): number {
  const end = text.indexOf('\n', at);
  return end < 0 ? text.length : end - Number(text[end - 1] === '\r');
}

export function columnOf(text: string, at: number): number {
  return at - lineStart(text, at);
}
