import type { LogEntry, LogLevel } from '../../domain/logs.ts';
import { fieldsOf } from './fields.ts';
import { levelOf } from './levels.ts';
import { scopesIn } from './scopes.ts';
import { patternOf, shapeOf, WILDCARD } from './shape.ts';
import { createTally, mergeInto, record, type Tally } from './tally.ts';
import { rootCause } from './traces.ts';
import { failureIn, reportsTrouble } from './trouble.ts';

/** A template while the log is still being read. */
export interface Cluster {
  /** The pattern in pieces: words at the odd places, what stands between them at the even ones. */
  parts: string[];
  /** Identifies the pattern that it began with. */
  origin: string;
  family: Family;
  tally: Tally;
  /** It was merged into another, or dropped. */
  gone?: boolean;
}

/** Clusters that differ in words alone. Only these may merge, so no failure disappears into a harmless template. */
interface Family {
  key: string;
  level?: LogLevel;
  trace: boolean;
  trouble: boolean;
  members: Cluster[];
  /** The members that have words masked. */
  merged: Set<Cluster>;
  /** How many clusters it has ever had. */
  born: number;
}

interface Clusters {
  add(entry: LogEntry, trace: boolean, before: () => LogEntry[]): void;
  /** The most worth keeping first. */
  ranked(): Cluster[];
  /** How many entries were in clusters that had to go. */
  dropped(): number;
}

const MAX_CLUSTERS = 1000;
const MAX_SHAPES = 4000;
const MAX_COMPARED = 64;
/** How many different words one place must show before it counts as a variable. */
const VARIETY = { plain: 5, trouble: 12, address: 40 };
const WORD = /(?<![\w>])([A-Za-z_][\w.-]*)(?![\w<])/;
const DAY = /\b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun|Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)\b/g;

export function createClusters(): Clusters {
  const live = new Set<Cluster>();
  const families = new Map<string, Family>();
  const byOrigin = new Map<string, Cluster>();
  const byShape = new Map<number, Cluster>();
  let dropped = 0;

  function remove(cluster: Cluster): void {
    const { members, merged, key } = cluster.family;
    cluster.gone = true;
    live.delete(cluster);
    merged.delete(cluster);
    byOrigin.delete(cluster.origin);
    members.splice(members.indexOf(cluster), 1);
    if (members.length === 0) families.delete(key);
  }

  function makeRoom(): void {
    for (const cluster of rank([...live]).slice(MAX_CLUSTERS / 2)) {
      dropped += cluster.tally.count;
      remove(cluster);
    }
  }

  function place(entry: LogEntry, trace: boolean, numbers: number, before: () => LogEntry[]): Cluster {
    if (live.size >= MAX_CLUSTERS) makeRoom();
    const pattern = patternOf(trace ? rootCause(entry.text) : entry.text).replace(DAY, WILDCARD);
    const parts = pattern.split(WORD);
    const fresh = familyOf(entry.text, trace, parts, numbers);
    const family = families.get(fresh.key) ?? fresh;
    families.set(family.key, family);
    const origin = `${family.level} ${trace} ${family.trouble} ${numbers} ${pattern}`;
    const known = byOrigin.get(origin) ?? [...family.merged].find((member) => differences(member.parts, parts, 0));
    if (known) return known;
    const cluster = {
      parts,
      origin,
      family,
      tally: createTally(entry, before(), family.trouble ? scopesIn(entry.text) : []),
    };
    const siblings = siblingsToMerge(cluster);
    family.members.push(cluster);
    family.born++;
    live.add(cluster);
    byOrigin.set(origin, cluster);
    if (siblings.length > 0) family.merged.add(cluster);
    for (const sibling of siblings) {
      cluster.parts = cluster.parts.map((part, at) => (part === sibling.parts[at] ? part : WILDCARD));
      mergeInto(cluster.tally, sibling.tally);
      remove(sibling);
    }
    return cluster;
  }

  return {
    add(entry, trace, before) {
      const shape = shapeOf(trace ? `\n${levelOf(entry.text)} ${rootCause(entry.text)}` : entry.text);
      const { key } = shape;
      const values = trace ? [] : shape.values;
      let cluster = byShape.get(key);
      if (!cluster || cluster.gone) {
        cluster = place(entry, trace, values.length, before);
        if (byShape.size >= MAX_SHAPES) byShape.clear();
        byShape.set(key, cluster);
      }
      record(cluster.tally, entry, values);
    },
    ranked: () => rank([...live]),
    dropped: () => dropped,
  };
}

function familyOf(text: string, trace: boolean, parts: readonly string[], numbers: number): Family {
  const fields = fieldsOf(text);
  const level = levelOf(text, fields);
  const failure = failureIn(trace ? rootCause(text) : text, fields);
  const trouble = trace || reportsTrouble(text, level, failure);
  let key = `${level} ${trace} ${trouble} ${failure?.words} ${numbers}`;
  for (let at = 0; at < parts.length; at += 2) key += `\n${parts[at]}`;
  return { key, level, trace, trouble, members: [], merged: new Set(), born: 0 };
}

/** The places where a pattern's words differ from a line's, or nothing if there are more than `limit`. */
function differences(pattern: readonly string[], parts: readonly string[], limit: number): number[] | undefined {
  const places: number[] = [];
  for (let at = 1; at < parts.length; at += 2) {
    if (pattern[at] !== parts[at] && pattern[at] !== WILDCARD && places.push(at) > limit) return undefined;
  }
  return places;
}

/** The clusters that differ from this one in the same few places, once there are enough to call those variable. */
function siblingsToMerge({ parts, family }: Cluster): Cluster[] {
  if (family.members.length < VARIETY.plain - 1 || parts.length < 5) return [];
  // A family this large is mostly noise that will never merge, so it is looked at less often.
  if (family.members.length > MAX_COMPARED && family.born % 16 !== 0) return [];
  const limit = Math.max(1, Math.floor(parts.length / 5));
  const groups = new Map<string, Cluster[]>();
  for (const member of family.members.slice(-MAX_COMPARED)) {
    const places = differences(member.parts, parts, limit);
    if (!places) continue;
    const key = places.join();
    const group = groups.get(key) ?? [];
    groups.set(key, group);
    if (group.push(member) + 1 >= varietyNeeded(parts, places, family)) {
      return family.members.filter((other) => differences(other.parts, parts, limit)?.join() === key);
    }
  }
  return [];
}

function varietyNeeded(parts: readonly string[], places: readonly number[], family: Family): number {
  const isAddress = (at: number): boolean =>
    parts[at - 1]?.endsWith('/') ||
    /^:\d/.test(parts[at + 1] ?? '') ||
    /\w\.\w/.test(parts[at] ?? '') ||
    /^(?:host|upstream|service|backend)$/.test(parts[at - 2] ?? '');
  if (places.some(isAddress)) return VARIETY.address;
  return family.trouble ? VARIETY.trouble : VARIETY.plain;
}

/** The first and the last failure; then the other failures, the most unusual first; then the rest. */
function rank(clusters: Cluster[]): Cluster[] {
  const inOrder = clusters.sort((a, b) => a.tally.first.line - b.tally.first.line);
  const failures = inOrder.filter(({ family }) => family.trouble);
  const firstError = failures.find(({ family }) => family.level === 'error' || family.level === 'fatal');
  const last = failures.toSorted((a, b) => b.tally.last.line - a.tally.last.line).slice(0, 3);
  const grave = ({ family }: Cluster): number => Number(family.trace || family.level === 'fatal');
  const rest = inOrder.filter(({ family }) => !family.trouble);
  const loudest = (list: Cluster[]): Cluster[] => list.toSorted((a, b) => b.tally.count - a.tally.count).slice(0, 5);
  const unusual = (a: Cluster, b: Cluster): number => a.family.born - b.family.born || grave(b) - grave(a);
  const warning = ({ family }: Cluster): number => Number(family.level === 'warn');
  return [
    ...new Set([
      ...failures.slice(0, 1),
      ...(firstError ? [firstError] : []),
      ...last,
      ...failures.toSorted(unusual).slice(0, 10),
      ...loudest(failures),
      ...loudest(rest),
      ...failures.toSorted(unusual),
      ...rest.toSorted((a, b) => warning(b) - warning(a) || unusual(a, b) || b.tally.count - a.tally.count),
    ]),
  ];
}
