import { isDeepStrictEqual } from 'node:util';
import { isAlias, isMap, isNode, isScalar, isSeq, type ParsedNode } from 'yaml';
import { formatPath, parsePath, type Segment, valueAt } from '../../domain/field-paths.ts';
import { type Fields, isFields, jsonOf } from '../../domain/json.ts';
import { insertEntry, removeEntry, replaceRange } from './entries.ts';
import type { Entry, Found, Parsed, Place } from './nodes.ts';
import { columnOf, documentsOf, endOf, findNode, keyOf, lineEnd, parseText, startOf } from './nodes.ts';
import { blockItem, blockPair, oneLine, shift, stepOf } from './write.ts';

/** The file's whole new text, or why there is none, in a sentence that quotes no value. */
export type Spliced = { text: string } | { refused: string };

/** A file opened at one place. `text` has no byte order mark. */
interface Site extends Found, Parsed {
  bom: string;
  text: string;
  place: Place;
  style: 'JSON' | undefined;
}

function open(whole: string, place: Place): Site | { refused: string } {
  const parsed = parseText(whole);
  if ('error' in parsed) return { refused: `The file is not valid YAML or JSON: ${parsed.error}.` };
  const bom = whole.startsWith('\ufeff') ? '\ufeff' : '';
  const text = whole.slice(bom.length);
  const style = jsonOf(text) === undefined ? undefined : 'JSON';
  return { ...parsed, ...findNode(parsed, place), bom, text, place, style };
}

function nameOf({ place }: Site): string {
  return typeof place.path === 'string' ? place.path : formatPath(place.path);
}

function lacks(site: Site): Spliced {
  if (isAlias(site.node)) return { refused: `${nameOf(site)} comes from a YAML alias, so it must be edited by hand.` };
  return { refused: `The file has no place for ${nameOf(site)}.` };
}

/** The first candidate that reads as the old values do after `change` to what `steps` lead to. */
function proven(
  site: Site,
  steps: readonly (string | number)[],
  change: (value: unknown) => unknown,
  candidates: string[],
): Spliced {
  const expected = changed(site.values, [site.place.document, ...steps], change);
  const text = candidates.find((candidate) => {
    const parsed = parseText(candidate);
    if (site.style && jsonOf(candidate) === undefined) return false;
    return !('error' in parsed) && isDeepStrictEqual(parsed.values, expected);
  });
  if (text !== undefined) return { text: site.bom + text };
  return { refused: `${nameOf(site)} cannot be changed alone, as when a YAML anchor shares it. Edit it by hand.` };
}

function changed(value: unknown, steps: readonly (string | number)[], change: (value: unknown) => unknown): unknown {
  const [step, ...rest] = steps;
  if (step === undefined) return change(value);
  if (Array.isArray(value)) return value.map((item, at) => (at === step ? changed(item, rest, change) : item));
  return { ...(value as Fields), [step]: changed((value as Fields)[step], rest, change) };
}

function nested(segments: readonly Segment[], value: unknown): unknown {
  const [segment, ...rest] = segments;
  if (segment === undefined) return value;
  const inner = nested(rest, value);
  if (typeof segment === 'string') return { [segment]: inner };
  return [segment.key && isFields(inner) ? { [segment.key]: segment.value, ...inner } : inner];
}

function isOneLine(text: string, node: ParsedNode | null): node is ParsedNode {
  if (!node || node.range[0] === node.range[1]) return false;
  if (isMap(node) || isSeq(node)) return Boolean(node.flow);
  return !text.slice(node.range[0], node.range[1]).includes('\n') || !/[|>]/.test(text.charAt(node.range[0]));
}

/** Ways to put `value` where the site's node is, the best first. */
function replacements({ text, node, parent, entry, style }: Site, value: unknown): string[] {
  if (!parent || !entry) return [];
  const [start, end] = [startOf(text, parent, entry), endOf(text, entry)];
  const line = oneLine(value, style ?? (isScalar(node) ? node.type : undefined), Boolean(parent.flow));
  const inPlace = isOneLine(text, node) ? [replaceRange(text, node.range[0], end, line)] : [];
  const keyEnd = isNode(entry) ? start : entry.key.range[1];
  const flat = [...inPlace, replaceRange(text, keyEnd, end, `${isNode(entry) ? '-' : ':'} ${line}`)];
  if (parent.flow) return flat;
  const written = isNode(entry) ? blockItem(value, stepOf(text)) : blockPair('a', value, stepOf(text)).slice(1);
  if (!written.includes('\n')) return flat;
  const comment = text.slice(end, lineEnd(text, end));
  const lines = shift(written, columnOf(text, start)).replace('\n', () => `${comment}\n`);
  const block = replaceRange(text, keyEnd, lineEnd(text, end), lines);
  return inPlace.length > 0 && (isMap(node) || isSeq(node)) && node.items.length > 0
    ? [...flat, block]
    : [block, ...flat];
}

/** Adds to the site's own map, or with no `key` to its list. `exact` is the entry's text, if there is one to keep. */
function add(site: Site, key: string | undefined, value: unknown, at?: number, exact?: string): Spliced {
  const { text, node, style } = site;
  const whole = key === undefined ? [value] : { [key]: value };
  if (isScalar(node) && node.value === null) return proven(site, site.steps, () => whole, replacements(site, whole));
  if (!(isMap(node) || isSeq(node)) || isSeq(node) !== (key === undefined)) return lacks(site);
  const position = at ?? node.items.length;
  const line = oneLine(whole, style, true).slice(1, -1);
  const block = key === undefined ? blockItem(value, stepOf(text)) : blockPair(key, value, stepOf(text));
  const writings = [exact, node.flow ? line : block, node.flow ? undefined : key === undefined ? `- ${line}` : line];
  const candidates = writings.flatMap((each) => (each === undefined ? [] : insertEntry(text, node, position, each)));
  if (node.items.length === 0 && !style) candidates.unshift(...replacements(site, whole));
  const change = (old: unknown): unknown =>
    Array.isArray(old) ? [...old.slice(0, position), value, ...old.slice(position)] : { ...(old as Fields), ...whole };
  return proven(site, site.steps, change, candidates);
}

/** Sets a field, and adds it with the maps and named list items that lead to it if it is not there. */
export function setValue(text: string, place: Place, value: unknown): Spliced {
  const site = open(text, place);
  if ('refused' in site) return site;
  const [first, ...rest] = site.missing;
  if (first === undefined) return proven(site, site.steps, () => value, replacements(site, value));
  const root = site.values[place.document];
  const segments = typeof place.path === 'string' ? parsePath(root, place.path) : place.path;
  if (rest.length > 0 && valueAt(root, segments.slice(0, site.steps.length + 1)) !== undefined) {
    return { refused: `${nameOf(site)} comes from a YAML alias, so it must be edited by hand.` };
  }
  if (typeof first === 'string') return add(site, first, nested(rest, value));
  return add(site, undefined, (nested(site.missing, value) as unknown[])[0]);
}

/** Adds `value` at the end of the list at `place`, or under `key` to the map there. Either is made if it is missing. */
export function addEntry(text: string, place: Place, value: unknown, key?: string): Spliced {
  const site = open(text, place);
  if ('refused' in site) return site;
  if (site.missing.length > 0) return setValue(text, place, key === undefined ? [value] : { [key]: value });
  if (isMap(site.node) && site.node.has(key)) return { refused: `${nameOf(site)} already has ${key}.` };
  return add(site, key, value);
}

/** Removes a map's key or a list's item. The last one leaves `{}` or `[]`. */
export function removeKey(text: string, place: Place): Spliced {
  const site = open(text, place);
  if ('refused' in site) return site;
  if (site.missing.length > 0 || !site.parent || !site.entry) return lacks(site);
  const last = site.steps.at(-1);
  const change = (old: unknown): unknown =>
    Array.isArray(old)
      ? old.filter((_, at) => at !== last)
      : Object.fromEntries(Object.entries(old as Fields).filter(([key]) => key !== last));
  return proven(site, site.steps.slice(0, -1), change, [removeEntry(site.text, site.parent, site.entry)]);
}

export function renameKey(text: string, place: Place, name: string): Spliced {
  const site = open(text, place);
  if ('refused' in site) return site;
  const { entry, parent } = site;
  if (site.missing.length > 0 || !isMap(parent) || !entry || isNode(entry)) return lacks(site);
  if (parent.has(name)) return { refused: `There is already a key ${name} beside ${nameOf(site)}.` };
  const written = oneLine(name, isScalar(entry.key) ? entry.key.type : undefined, Boolean(parent.flow));
  const change = (old: unknown): unknown =>
    Object.fromEntries(Object.entries(old as Fields).map(([key, item]) => [key === keyOf(entry) ? name : key, item]));
  const candidate = replaceRange(site.text, entry.key.range[0], entry.key.range[1], written);
  return proven(site, site.steps.slice(0, -1), change, [candidate]);
}

/** An entry's text from column 0, with the comment on its last line. */
function entryText({ text, parent, entry }: Site): string | undefined {
  if (!parent || !entry) return undefined;
  const [start, end] = [startOf(text, parent, entry), endOf(text, entry)];
  return shift(text.slice(start, parent.flow ? end : lineEnd(text, end)), -columnOf(text, start));
}

/**
 * Makes a field what it was in an older version of the file, in the bytes that it had there: changed back, removed, or
 * put back after its old neighbour. `older.document` is the same object's position in that version.
 */
export function restoreValue(text: string, place: Place, older: { text: string; document: number }): Spliced {
  const site = open(text, place);
  if ('refused' in site) return site;
  const [root, oldRoot] = [site.values[place.document], documentsOf(older.text)[older.document]];
  if (oldRoot === undefined) return { refused: 'The older version of the file cannot be read.' };
  const { path } = place;
  const segments =
    typeof path === 'string' ? parsePath(valueAt(oldRoot, path) === undefined ? root : oldRoot, path) : path;
  const lackedFrom = (value: unknown): number =>
    segments.findIndex((_, at) => valueAt(value, segments.slice(0, at + 1)) === undefined);
  const value = valueAt(oldRoot, segments);
  if (value === undefined) return removeAdded(text, place.document, root, segments, lackedFrom(oldRoot));
  // A parent that went with the field comes back whole only if the field was all that it held.
  const gone = lackedFrom(root);
  const upper = segments.slice(0, gone + 1);
  const whole = gone >= 0 && isDeepStrictEqual(valueAt(oldRoot, upper), nested(segments.slice(gone + 1), value));
  const target = whole ? upper : segments;
  const [now, old] = [open(text, { ...place, path: target }), open(older.text, { ...older, path: target })];
  if ('refused' in now || 'refused' in old) return lacks(site);
  const copied = old.missing.length === 0 ? copyEntry(now, old, valueAt(oldRoot, target)) : undefined;
  return copied && 'text' in copied ? copied : setValue(text, { ...place, path: segments }, value);
}

/** Removes a field, and the parents from depth `added` on that hold nothing else. */
function removeAdded(text: string, document: number, root: unknown, path: readonly Segment[], added: number): Spliced {
  if (valueAt(root, path) === undefined) return { text };
  let length = path.length;
  while (length > added + 1 && Object.keys(valueAt(root, path.slice(0, length - 1)) as object).length === 1)
    length -= 1;
  return removeKey(text, { document, path: path.slice(0, length) });
}

function copyEntry(now: Site, old: Site, value: unknown): Spliced | undefined {
  const exact = entryText(old);
  if (exact === undefined || !old.parent || !old.entry) return undefined;
  if (now.missing.length === 1) return add(now, keyOf(old.entry), value, oldPosition(now, old), exact);
  if (now.missing.length > 0 || !now.parent || !now.entry) return undefined;
  const [start, end] = [startOf(now.text, now.parent, now.entry), endOf(now.text, now.entry)];
  const stop = now.parent.flow ? end : lineEnd(now.text, end);
  const candidates = [replaceRange(now.text, start, stop, shift(exact, columnOf(now.text, start)))];
  if (isOneLine(now.text, now.node) && isOneLine(old.text, old.node)) {
    candidates.unshift(
      replaceRange(now.text, now.node.range[0], end, old.text.slice(old.node.range[0], old.node.range[1])),
    );
  }
  return proven(now, now.steps, () => value, candidates);
}

/** After the nearest earlier sibling that is still there. */
function oldPosition(now: Site, old: Site): number {
  const identity = (entry: Entry): string => keyOf(entry) ?? String((isMap(entry) && entry.get('name')) || entry);
  const siblings: Entry[] = old.parent?.items ?? [];
  const present: Entry[] = isMap(now.node) || isSeq(now.node) ? now.node.items : [];
  const earlier = siblings.slice(0, siblings.indexOf(old.entry as Entry)).map(identity);
  return present.findLastIndex((entry) => earlier.includes(identity(entry))) + 1;
}
