import { inert } from '../../domain/forge-text.ts';
import { clip, count, listOf } from '../../domain/text.ts';
import type { Redactor } from '../../evidence/redact/redactor.ts';
import { advisoriesIn } from './advisories.ts';
import { affectedBy } from './affected.ts';
import type { Inventory } from './inventory.ts';
import { hasSubstance, type Remark, remarksIn } from './notes.ts';
import type { Release, Update, Updates } from './renovate.ts';
import { breakingStep, compareToTag, compareVersions, isBetween } from './versions.ts';

export const MAX_PACKAGES = 50;
const MAX_ITEMS = 12;
/** Below what a forge takes, with room for the closing lines. */
const MAX_COMMENT = 50_000;

const withoutReleases = {
  digest: 'Only the digest changes. No release notes say what is in the new build, so none were read.',
  pin: 'This pins the package. No release notes were read: compare the pin with what runs.',
  replacement: 'Another package replaces this one. No release notes were read.',
};

function list(title: string, items: readonly string[], otherwise: string): string {
  if (items.length === 0) return `**${title}:** ${otherwise}`;
  const shown = items.slice(0, MAX_ITEMS).map((item) => `- ${inert(clip(item, 400))}`);
  const more = items.length > MAX_ITEMS ? [`- and ${items.length - MAX_ITEMS} more`] : [];
  return [`**${title}**`, '', ...shown, ...more].join('\n');
}

/** The packages of a group can share their releases, which are then read and quoted once. */
const known = new WeakMap<Release, Remark[] | undefined>();
const quoted = new WeakMap<Remark, string>();

/** Undefined if the notes say nothing themselves. */
function remarksOf(release: Release, redactor: Redactor): Remark[] | undefined {
  if (!known.has(release)) {
    const remarks = remarksIn(release.lines.map(redactor.lines()));
    known.set(release, remarks.length > 0 || hasSubstance(release.lines) ? remarks : undefined);
  }
  return known.get(release);
}

/** Markup can hide a secret from the first redaction, so the plain text has its own. */
function quote(remark: Remark, redactor: Redactor): string {
  const earlier = quoted.get(remark);
  if (earlier !== undefined) return earlier;
  const brief = clip(redactor.text(remark.text));
  const unseen = remark.ids.filter((id) => !brief.includes(id));
  const text = `${brief}${unseen.length > 0 ? ` (${listOf(unseen, 6)})` : ''}`;
  quoted.set(remark, text);
  return text;
}

/** Renovate leaves out a release for which it found no notes, but the next one still links to it. */
function skippedBy({ from, to }: Update, releases: readonly Release[]): string[] {
  return releases.flatMap(({ previous }, at) => {
    if (!previous || !isBetween(previous, from, to)) return [];
    return compareVersions(previous, releases[at + 1]?.version ?? from) === 0 ? [] : [previous];
  });
}

/** `releases` is newest first. */
function unreadOf(update: Update, releases: readonly Release[], empty: readonly string[]): string[] {
  const { to, cut } = update;
  if (releases.length === 0) {
    return [`The pull request ${cut ? 'is cut short, and ' : ''}has no release notes for these versions.`];
  }
  const hasNewest = releases.some(({ version }) => compareToTag(version, to) === 0);
  const absent = [...(hasNewest ? [] : [to]), ...skippedBy(update, releases)];
  return [
    ...(cut
      ? [`The pull request is cut short: the rest of ${releases.at(-1)?.version}, and any earlier release.`]
      : []),
    ...(absent.length > 0 ? [`The pull request has no notes for ${listOf(absent)}.`] : []),
    ...(empty.length > 0 ? [`The pull request lists ${listOf(empty)} without notes, or with only a link.`] : []),
  ];
}

function stepOf({ from, to }: Update): string[] {
  const step = breakingStep(from, to);
  if (step === 'major') return [`${to}: a new major version.`];
  return step ? [`${to}: a new minor version before 1.0, which may break things.`] : [];
}

function notesOf(update: Update, advised: boolean, redactor: Redactor): string[] {
  const { from, to, kind } = update;
  if (kind !== 'version') return [withoutReleases[kind]];
  if ((compareVersions(to, from) ?? 0) < 0) return ['This goes back to an older version. No release notes were read.'];
  const releases = update.releases
    .filter(({ version }) => isBetween(version, from, to))
    .sort((a, b) => compareVersions(b.version, a.version) ?? 0);
  const read = releases.filter((each) => remarksOf(each, redactor));
  const empty = releases.filter((each) => !remarksOf(each, redactor)).map(({ version }) => version);
  function quotes(topic: Remark['topic']): string[] {
    const remarks = read.flatMap((each) =>
      (remarksOf(each, redactor) ?? []).filter((remark) => remark.topic === topic).map((remark) => ({ each, remark })),
    );
    // Those with an advisory's id come first, so that a long list does not hide them.
    remarks.sort((a, b) => Math.sign(b.remark.ids.length) - Math.sign(a.remark.ids.length));
    // What a list will only count need not be made fit to show.
    return remarks.map(({ each, remark }, at) =>
      at < MAX_ITEMS ? `${redactor.text(each.version)}: ${quote(remark, redactor)}` : '',
    );
  }
  const unread = unreadOf(update, releases, empty);
  const none = unread.length > 0 ? 'unknown, since notes are missing.' : 'none found in these notes.';
  const versions = [...new Set(read.map(({ version }) => version))];
  return [
    ...(read.length > 0 ? [`**Releases read:** ${inert(redactor.text(listOf(versions, 30)))}`] : []),
    ...(unread.length > 0 ? [list('Not read', unread.map(redactor.text), '')] : []),
    list('Security fixes', quotes('security'), advised ? 'see the advisories above.' : none),
    list('Breaking changes', [...stepOf(update), ...quotes('breaking')], none),
  ];
}

function sectionOf(raw: Update, advised: boolean, { uses, gaps }: Inventory, redactor: Redactor): string {
  const update = { ...raw, from: redactor.text(raw.from), to: redactor.text(raw.to) };
  const title = [clip(redactor.text(raw.name)), update.from, '→', update.to].filter(Boolean).join(' ');
  const none = gaps.length > 0 ? 'none in what could be read.' : 'none uses an image or chart of this name.';
  const workloads = list('Workloads', affectedBy(raw, uses), none);
  return [`### ${inert(clip(title, 400))}`, ...notesOf(update, advised, redactor), workloads].join('\n\n');
}

/** Renovate does not say which package of a group an advisory is for. */
function advisoriesOf({ preface, security }: Updates, redactor: Redactor): string[] {
  const found = advisoriesIn(preface.map(redactor.lines()));
  if (found.length === 0 && security) return ['Renovate marks this as a security update. No advisory id was found.'];
  return found.map((remark, at) => (at < MAX_ITEMS ? quote(remark, redactor) : ''));
}

/** The same input gives the same text: it holds no time and no pod's name. */
export function reviewComment(found: Updates, inventory: Inventory, redactor: Redactor): string {
  const parts = ['## Update review', ...(inventory.gaps.length > 0 ? [list('Gaps', inventory.gaps, '')] : [])];
  const { updates, total } = found;
  const advisories = advisoriesOf(found, redactor);
  if (advisories.length > 0) parts.push(list('Security advisories', advisories, ''));
  let [size, shown] = [parts.join('').length, 0];
  for (const update of updates) {
    const section = sectionOf(update, advisories.length > 0, inventory, redactor);
    size += section.length;
    if (size > MAX_COMMENT) break;
    parts.push(section);
    shown += 1;
  }
  if (total > shown) parts.push(`**Not reviewed:** ${count(total - shown, 'more package')}, for lack of room.`);
  parts.push(
    'Lookout picks these lines from the release notes above by their wording, and keeps this comment current.',
  );
  return parts.join('\n\n');
}
