interface Version {
  core: number[];
  /** The stage of a pre-release, such as `rc`. */
  stage: string | undefined;
  /** The numbers after the core: of a pre-release, a rebuild (`-r4`, `+k3s2`) or a variant (`-alpine3.20`). */
  rest: number[];
}

function numbersIn(text: string): number[] {
  return (text.match(/\d+/g) ?? []).map(Number);
}

/** Tags are seldom strict semver: `v1.2`, `chart-1.2.3`, `1.27-alpine`, `1.2.3.4`, `RELEASE.2025-01-20T14-49-07Z`. */
function parse(tag: string): Version | undefined {
  const text = tag.slice(0, 200).toLowerCase();
  const found = /^[\^~=v]*\d+(\.\d+)*(?![a-z\d]|\.\d)/.exec(text) ?? /\d+(\.\d+)+/.exec(text) ?? /\b\d+\b/.exec(text);
  if (!found) return undefined;
  const suffix = text.slice(found.index + found[0].length);
  const stage = /^[-._]?(alpha|beta|rc|pre|preview|dev|next|canary|snapshot|(?<![-._])[ab](?=\d))(?![a-z])/.exec(
    suffix,
  )?.[1];
  return { core: numbersIn(found[0]), stage, rest: numbersIn(suffix) };
}

function compareNumbers(a: readonly number[], b: readonly number[]): number {
  const places = a.length > b.length ? a : b;
  return places.map((_, at) => (a[at] ?? 0) - (b[at] ?? 0)).find(Boolean) ?? 0;
}

function compare(a: Version, b: Version): number {
  const core = compareNumbers(a.core, b.core);
  if (core) return core;
  if (a.stage !== b.stage) return !a.stage || (b.stage && a.stage > b.stage) ? 1 : -1;
  return a.rest.length > 0 && b.rest.length > 0 ? compareNumbers(a.rest, b.rest) : 0;
}

/** Undefined if either is no version. A tag such as `1.27` floats, so `1.27.3` is not after it. */
export function compareToTag(release: string, tag: string): number | undefined {
  const [a, b] = [parse(release), parse(tag)];
  return a && b && compare({ ...a, core: a.core.slice(0, b.core.length < 3 ? b.core.length : undefined) }, b);
}

/** Undefined if either is no version. */
export function compareVersions(first: string, second: string): number | undefined {
  const [a, b] = [parse(first), parse(second)];
  return a && b && compare(a, b);
}

/** After `from`, up to and including `to`. */
export function isBetween(release: string, from: string, to: string): boolean {
  return (compareVersions(release, from) ?? 0) > 0 && (compareToTag(release, to) ?? 1) <= 0;
}

/** A step that semver allows to break things. A year is no major version. */
export function breakingStep(from: string, to: string): 'major' | 'early-minor' | undefined {
  const [[oldMajor, oldMinor = 0] = [], [major, minor = 0] = []] = [parse(from)?.core, parse(to)?.core];
  if (oldMajor === undefined || major === undefined || oldMajor > 1900) return undefined;
  if (major > oldMajor) return 'major';
  return major === 0 && oldMajor === 0 && minor > oldMinor ? 'early-minor' : undefined;
}
