import { isMap, isScalar, isSeq } from 'yaml';
import { diff } from '../../domain/field-paths.ts';
import type { FileEdit } from '../../domain/gitops.ts';
import { lineStart } from '../patch/nodes.ts';
import { commentStart, documentEntries, type Entry, entriesOf, nextLine } from './entries.ts';
import { hunks, linesOf, type Splice, spliced } from './merge.ts';

/** The smallest piece of a commit that can be taken back alone. Its splices are on the file as the commit left it. */
export interface Undoing {
  file: FileEdit;
  /** None for a file that was added or deleted. */
  splices: Splice[];
  /** For an added list or loose map: its entries, some of which may stay. */
  parts?: Undoing[];
  /** A key got a new name. Its parts bring the old one back and take the new one away. */
  rename?: boolean;
}

type Piece = { splices: Splice[]; parts?: Piece[]; rename?: boolean };
type Sides = { before: string; after: string };
type Level = 'documents' | 'map' | 'list';

/** Keys of which a map may have only one, so that one comes back only if the other goes. */
const exclusive =
  /^(value|valueFrom|httpGet|tcpSocket|exec|grpc|\w+Ref|configMap|secret|emptyDir|hostPath|projected|persistentVolumeClaim|newTag|digest|minAvailable|maxUnavailable)$/;
/** Maps whose entries do not depend on each other. */
const loose = /^(resources|limits|requests|data|labels|annotations|nodeSelector|securityContext|hard|env)$/;

function prefixOf(text: string, { start }: Entry): string {
  return text.slice(lineStart(text, start), start);
}

/** Its whole lines, with the comment above unless the other version has that too. */
function blockOf(text: string, entry: Entry, other: string): [number, number] {
  const [comment, line] = [commentStart(text, entry.start), lineStart(text, entry.start)];
  return [other.includes(text.slice(comment, line)) ? line : comment, nextLine(text, entry.end)];
}

function byLine({ before, after }: Sides, offset = 0): Piece[] {
  return hunks(after, before).flatMap((hunk) => {
    const [now, old] = [linesOf(after.slice(hunk.at, hunk.at + hunk.remove)), linesOf(hunk.insert)];
    const keyOf = (line = ''): string => line.split(/[:=]/)[0] ?? '';
    const whole = [{ ...hunk, at: hunk.at + offset }];
    let at = hunk.at + offset;
    const changed: Piece[] = [];
    for (const line of now) {
      changed.push({
        splices: [{ at, remove: line.length, insert: old.find((each) => keyOf(each) === keyOf(line)) ?? '' }],
      });
      at += line.length;
    }
    const keys = now.map(keyOf);
    const paired = new Set(keys).size === keys.length && old.every((line) => keys.includes(keyOf(line)));
    return paired && now.length > 1 ? { splices: whole, parts: changed } : { splices: whole };
  });
}

function replacement({ before, after }: Sides, old: Entry, now: Entry): Piece {
  const sameLines = !old.flow && !now.flow && prefixOf(before, old) === prefixOf(after, now);
  const [from, to] = sameLines ? blockOf(before, old, after) : [old.start, old.end];
  const [at, end] = sameLines ? blockOf(after, now, before) : [now.start, now.end];
  return { splices: [{ at, remove: end - at, insert: before.slice(from, to) }] };
}

function removal(sides: Sides, siblings: Entry[], index: number, level: Level): Piece {
  const { before, after } = sides;
  const [previous, entry, next] = [siblings[index - 1], siblings[index] as Entry, siblings[index + 1]];
  let [at, end] = blockOf(after, entry, before);
  if (level === 'documents' && previous) at = nextLine(after, previous.end);
  else if (level === 'documents' && next) end = commentStart(after, next.start);
  else if (entry.flow && previous) [at, end] = [previous.end, entry.end];
  else if (entry.flow || prefixOf(after, entry).trim()) [at, end] = [entry.start, next?.start ?? entry.end];
  const children = isSeq(entry.value) || loose.test(entry.id) ? entriesOf(entry.value, after) : [];
  const parts = children.map((_, each) => removal(sides, children, each, 'list'));
  return { splices: [{ at, remove: end - at, insert: '' }], ...(parts.length > 1 && { parts }) };
}

/** After the nearest earlier entry that is still there, or else first. */
function insertion({ before, after }: Sides, olds: Entry[], index: number, nows: Entry[], level: Level): Piece {
  const [previous, entry, next] = [olds[index - 1], olds[index] as Entry, olds[index + 1]];
  const anchor = olds
    .slice(0, index)
    .flatMap(({ id }) => nows.find((each) => each.id === id) ?? [])
    .at(-1);
  const first = nows[0] as Entry;
  const put = (at: number, insert: string): Piece => ({ splices: [{ at, remove: 0, insert }] });
  const inline = entry.flow || prefixOf(before, entry).trim() !== '';
  if (inline && anchor && previous) return put(anchor.end, before.slice(previous.end, entry.end));
  if (inline)
    return put(first.start, next ? before.slice(entry.start, next.start) : `${before.slice(entry.start, entry.end)}, `);
  let [from, to] = blockOf(before, entry, after);
  if (level === 'documents' && anchor && previous) from = nextLine(before, previous.end);
  else if (level === 'documents' && next) to = commentStart(before, next.start);
  const at = anchor ? nextLine(after, anchor.end) : blockOf(after, first, before)[0];
  return put(at, `${at > 0 && after[at - 1] !== '\n' ? '\n' : ''}${before.slice(from, to)}`);
}

function inEntry(sides: Sides, old: Entry, now: Entry): Piece[] {
  const [a, b] = [old.value, now.value];
  if (JSON.stringify(a) === JSON.stringify(b)) return [];
  const [olds, nows] = [entriesOf(a, sides.before), entriesOf(b, sides.after)];
  if (olds.length > 0 && nows.length > 0 && isMap(a) === isMap(b) && olds[0]?.flow === nows[0]?.flow) {
    const level = isMap(a) ? 'map' : 'list';
    const shared = nows.some(({ id }) => olds.some((each) => each.id === id));
    if (shared || (level === 'list' && olds.length === nows.length)) return inEntries(sides, olds, nows, level);
  }
  if (![a, b].every((node) => isScalar(node) && node.type?.startsWith('BLOCK'))) return [replacement(sides, old, now)];
  const [before, after] = [sides.before.slice(old.start, old.end), sides.after.slice(now.start, now.end)];
  return byLine({ before, after }, now.start);
}

/** An item whose name was changed is the one that stands where it stood. */
function aligned(olds: Entry[], nows: Entry[]): Entry[] {
  const lacks = (list: Entry[], entry: Entry): boolean => !list.some(({ id }) => id === entry.id);
  if (olds.length !== nows.length) return nows;
  return nows.map((now, index) => {
    const old = olds[index] as Entry;
    return lacks(olds, now) && lacks(nows, old) ? { ...now, id: old.id } : now;
  });
}

function isRenamed(old: Entry, heir: Entry, olds: Entry[]): boolean {
  const isNew = !olds.some(({ id }) => id === heir.id);
  return isNew && !exclusive.test(old.id) && JSON.stringify(old.value) === JSON.stringify(heir.value);
}

function inEntries(sides: Sides, olds: Entry[], found: Entry[], level: Level): Piece[] {
  const nows = level === 'map' ? found : aligned(olds, found);
  const pieces: Piece[] = [];
  const swap: Splice[] = [];
  const add = ({ id }: Entry, piece: Piece): unknown =>
    level === 'map' && exclusive.test(id) ? swap.push(...piece.splices) : pieces.push(piece);
  const renamed = new Set<Entry>();
  for (const [index, old] of olds.entries()) {
    const now = nows.find(({ id }) => id === old.id);
    const heir = nows[index];
    if (now) pieces.push(...inEntry(sides, old, now));
    else if (level === 'map' && heir && isRenamed(old, heir, olds)) {
      renamed.add(heir);
      const parts = [insertion(sides, olds, index, nows, level), removal(sides, nows, index, level)];
      pieces.push({ ...replacement(sides, old, heir), parts, rename: true });
    } else add(old, insertion(sides, olds, index, nows, level));
  }
  for (const [index, now] of nows.entries()) {
    if (!renamed.has(now) && !olds.some(({ id }) => id === now.id)) add(now, removal(sides, nows, index, level));
  }
  return swap.length > 0 ? [...pieces, { splices: swap }] : pieces;
}

/** By entry where the file is YAML or JSON and that takes it back in full, else by line. */
export function undoingsOf(file: FileEdit): Undoing[] {
  const { before, after } = file;
  if (before === null || after === null) return [{ file, splices: [] }];
  const [olds, nows] = [documentEntries(before), documentEntries(after)];
  const pieces = olds?.length && nows?.length ? inEntries({ before, after }, olds, nows, 'documents') : undefined;
  const sound =
    pieces &&
    sameData(
      documentEntries(
        spliced(
          after,
          pieces.flatMap(({ splices }) => splices),
        ),
      ),
      olds,
    );
  const own = ({ parts, ...piece }: Piece): Undoing => ({ ...piece, file, parts: parts?.map(own) });
  return (sound ? pieces : byLine({ before, after })).map(own);
}

/** Keys, named items and documents that a commit only moved stay where they are. */
function sameData(a: Entry[] | undefined, b: Entry[] | undefined): boolean {
  const data = (entries: Entry[] = []): unknown =>
    Object.fromEntries(entries.map(({ id, value }) => [id, value?.toJSON()]));
  return a !== undefined && diff(data(a), data(b)).length === 0;
}

/** The edits, on the commit itself, that take these pieces of it back. */
export function undone(undoings: readonly Undoing[]): FileEdit[] {
  return [...new Set(undoings.map(({ file }) => file))].map((file) => {
    const { path, before, after } = file;
    if (before === null || after === null) return { path, before: after, after: before };
    const text = spliced(
      after,
      undoings.flatMap((each) => (each.file === file ? each.splices : [])),
    );
    const bare = (each: string): string => each.replace(/^\s*\n/gm, '').trimEnd();
    return { path, before: after, after: bare(text) === bare(before) ? before : text };
  });
}
