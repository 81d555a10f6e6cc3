import { isDeepStrictEqual } from 'node:util';
import { isAlias, isMap, isNode, isScalar, isSeq, type ParsedNode } from 'yaml';
import { formatPath, parsePath, type Segment, valueAt } from '../../domain/field-paths.ts';
import { type Fields, isFields, jsonOf } from '../../domain/json.ts';
import { insertEntry, replaceRange } from './entries.ts';
import type { Found, Parsed, Place } from './nodes.ts';
import { columnOf, endOf, findNode, lineEnd, parseText, startOf } from './nodes.ts';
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

/** Adds to the site's own map, or with no `key` to its list. */
function add(site: Site, key: string | undefined, value: unknown): Spliced {
  const { text, node, style } = site;
  const whole = key === undefined ? [value] : { [key]: value };
  if (isScalar(node) && node.value === null) return proven(site, site.steps, () => whole, replacements(site, whole));
  if (!(isMap(node) || isSeq(node)) || isSeq(node) !== (key === undefined)) return lacks(site);
  const line = oneLine(whole, style, true).slice(1, -1);
  const block = key === undefined ? blockItem(value, stepOf(text)) : blockPair(key, value, stepOf(text));
  const writings = [node.flow ? line : block, node.flow ? undefined : key === undefined ? `- ${line}` : line];
  const candidates = writings.flatMap((each) => (each === undefined ? [] : insertEntry(text, node, each)));
  if (node.items.length === 0 && !style) candidates.unshift(...replacements(site, whole));
  const change = (old: unknown): unknown => (Array.isArray(old) ? [...old, value] : { ...(old as Fields), ...whole });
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
