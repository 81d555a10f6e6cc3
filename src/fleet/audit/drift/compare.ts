import type { ManagedFields } from '../../../diagnose/changes/managers.ts';
import { diff, formatPath, type Segment } from '../../../domain/field-paths.ts';
import { type Fields, isFields } from '../../../domain/json.ts';
import type { KubeObject } from '../../../domain/objects.ts';
import { isEditor, isHand, type Owner, ownersOf, ownersOfField, ownersOfItem } from './owners.ts';
import { isFilledIn, isOmitted, isSameScalar, isZero } from './same.ts';

/** One field that differs. Null is a side that lacks it. */
export interface Drift {
  path: string;
  segments: Segment[];
  git: string | null;
  live: string | null;
  /** Who wrote the live value. Nobody owns a field that was removed. */
  by: ManagedFields | undefined;
}

/** Stands for a value of Git's that cannot be known, such as a chart's random one. */
export const ANY = '\0any';

interface Place {
  segments: Segment[];
  owners: Owner[];
  /** Admission adds to a pod's lists in its creator's name. */
  isPod: boolean;
}

const ITEM_KEYS = ['mountPath', 'containerPort', 'port', 'name'];
const ORDERED = /^(args|command|nameservers|searches)$/;
/** The server never fills these in, so they are a person's even when the manager owns the defaults too. */
const NEVER_DEFAULTED =
  /^data\b|\.(env|envFrom|args|command|volumes|volumeMounts|initContainers|tolerations|affinity|nodeSelector|securityContext|resources|lifecycle|\w+Probe|hostNetwork|hostPID|hostIPC|hostAliases|serviceAccountName|priorityClassName|externalIPs|paused|suspend)$|\.(resources|securityContext|nodeSelector)\.|^spec\.(ingress|egress|tls)$/;

function driftAt({ segments, owners }: Place, wanted: unknown, live: unknown): Drift[] {
  const by = live === undefined ? undefined : (owners.find(isEditor) ?? owners[0])?.entry;
  return diff(wanted, live, segments).map(({ from, to, ...at }) => ({ ...at, git: from, live: to, by }));
}

function added(live: unknown, place: Place): Drift[] {
  if (isZero(live) && place.segments.at(-1) !== 'runAsUser' && place.segments[0] !== 'data') return [];
  const owners = place.owners.filter(isHand);
  if (owners.length === 0) return [];
  if (isFields(live) && !/Probe$/.test(String(place.segments.at(-1)))) return compareFields({}, live, place);
  if (Array.isArray(live) && keyOf([], live) && owners.some(({ set }) => set)) return compareLists([], live, place);
  const path = formatPath(place.segments);
  // Whoever owns an atomic list owns the defaults in it too.
  const mayBeDefault = isFilledIn(String(place.segments.at(-1)), '', path);
  const wrote = (owner: Owner): boolean =>
    isEditor(owner) && (owner.set !== undefined || (owner.entry.operation !== 'Apply' && !mayBeDefault));
  const intended =
    owners.some(wrote) || (!place.isPod && NEVER_DEFAULTED.test(path) && !path.includes('ClaimTemplates'));
  return intended ? driftAt({ ...place, owners }, undefined, live) : [];
}

function compareFields(wanted: Fields, live: Fields, place: Place): Drift[] {
  return [...new Set([...Object.keys(wanted), ...Object.keys(live)])].flatMap((key) => {
    const [ours, theirs] = [wanted, live].map((side) => (Object.hasOwn(side, key) ? side[key] : undefined));
    const below = { ...place, segments: [...place.segments, key], owners: ownersOfField(place.owners, key, theirs) };
    if (ours === undefined) return added(theirs, below);
    if (theirs === undefined && isOmitted(key, ours) && place.segments[0] !== 'data') return [];
    return isFilledIn(key, ours, formatPath(below.segments)) ? [] : compare(ours, theirs, below);
  });
}

function keyOf(wanted: unknown[], live: unknown[]): string | undefined {
  const identifies = (key: string, list: unknown[]): boolean =>
    list.every((item) => isFields(item) && item[key] !== undefined && typeof item[key] !== 'object') &&
    new Set(list.map((item) => (item as Fields)[key])).size === list.length;
  return ITEM_KEYS.find((key) => identifies(key, wanted) && identifies(key, live));
}

function compareByKey(key: string, wanted: Fields[], live: Fields[], place: Place): Drift[] {
  const [ours, theirs] = [wanted, live].map((list) => new Map(list.map((item) => [String(item[key]), item])));
  return [...new Set([...(ours?.keys() ?? []), ...(theirs?.keys() ?? [])])].flatMap((value) => {
    const [a, b] = [ours?.get(value), theirs?.get(value)];
    const below = { ...place, segments: [...place.segments, { key, value }], owners: ownersOfItem(place.owners, b) };
    if (a && b) return compareFields(a, b, below);
    // What a webhook injects has no owner, and what an operator adds has its own.
    return a || below.owners.some(isHand) ? driftAt(below, a, b) : [];
  });
}

/** Items that nothing names are paired with their equals, wherever they stand, and the rest in order. */
function compareUnnamed(wanted: unknown[], live: unknown[], place: Place): Drift[] {
  const at = (value: number): Place => ({
    ...place,
    segments: [...place.segments, { key: '', value }],
    owners: ownersOfItem(place.owners, live[value]),
  });
  const spare = new Set(live.keys());
  const unpaired = [...wanted.keys()].filter((index) => {
    const fits = (other: number): boolean => compare(wanted[index], live[other], at(other)).length === 0;
    const twin = spare.has(index) && fits(index) ? index : [...spare].find(fits);
    return twin === undefined || !spare.delete(twin);
  });
  const rest = [...spare];
  const changed = unpaired.flatMap((index) => {
    const other = rest.shift();
    return other === undefined
      ? driftAt(at(index), wanted[index], undefined)
      : compare(wanted[index], live[other], at(other));
  });
  return [...changed, ...(place.isPod ? [] : rest.flatMap((index) => driftAt(at(index), undefined, live[index])))];
}

function compareLists(wanted: unknown[], live: unknown[], place: Place): Drift[] {
  if (![...wanted, ...live].some((item) => typeof item === 'object')) {
    const ordered = ORDERED.test(String(place.segments.at(-1)));
    const [a = [], b = []] = [wanted, live].map((list) => (ordered ? list : [...new Set(list)].sort()).map(String));
    const same = a.length === b.length && a.every((item, at) => item === b[at]);
    return same || wanted.includes(ANY) ? [] : driftAt(place, wanted, live);
  }
  const key = keyOf(wanted, live);
  return key ? compareByKey(key, wanted as Fields[], live as Fields[], place) : compareUnnamed(wanted, live, place);
}

function compare(wanted: unknown, live: unknown, place: Place): Drift[] {
  if (wanted === ANY) return [];
  if (isFields(wanted) && (live === undefined || isFields(live))) return compareFields(wanted, live ?? {}, place);
  if (Array.isArray(wanted) && Array.isArray(live)) return compareLists(wanted, live, place);
  return live !== undefined && isSameScalar(wanted, live, formatPath(place.segments))
    ? []
    : driftAt(place, wanted, live);
}

function bodyOf({ apiVersion: _version, kind: _kind, status: _status, metadata, ...rest }: KubeObject): Fields {
  return { ...rest, metadata: { labels: metadata?.labels ?? {}, annotations: metadata?.annotations ?? {} } };
}

/**
 * What Git sets and the cluster has otherwise, and what a person has added. A field that only the live object has is
 * otherwise the server's or a controller's. Both objects have passed the gate's redaction.
 */
export function driftOf(wanted: KubeObject, live: KubeObject): Drift[] {
  return compareFields(bodyOf(wanted), bodyOf(live), {
    segments: [],
    owners: ownersOf(live),
    isPod: live.kind === 'Pod',
  });
}
