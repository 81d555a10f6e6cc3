import type { PullRequest } from '../../domain/gitops.ts';
import { plain } from './markup.ts';

export interface Release {
  version: string;
  /** Markdown, as its authors wrote it. */
  lines: string[];
  /** The tag of the release before it, which shows whether Renovate left one out. */
  previous?: string | undefined;
}

export interface Update {
  name: string;
  /** Empty when a digest is first pinned. */
  from: string;
  to: string;
  kind: 'version' | 'digest' | 'pin' | 'replacement';
  releases: Release[];
  /** Its notes are, or may be, cut short. */
  cut: boolean;
}

export interface Updates {
  updates: Update[];
  /** With those past the limit. */
  total: number;
  /** The Markdown above the release notes, which holds Renovate's advisories. */
  preface: string[];
  /** By its title. */
  security: boolean;
}

interface Row extends Omit<Update, 'releases' | 'cut'> {
  /** The `owner/name` in each of its links. Only ever compared. */
  sources: string[];
}

interface Section {
  summary: string;
  releases: Release[];
}

const MAX_BODY = 300_000;
const MAX_ROW = 4000;
const MAX_RELEASES = 500;
const opening = /^This (?:PR|MR|pull request|merge request) contains the following updates?:/im;
/** Notes have headings of this level too, even with a version in them. */
const releaseHeading = /^### \[?`([\w@/.-]{0,100}?\d[\w.+-]{0,100})`(?:\]\(|: |$)/;
const cutNotice = /^(?:>.{0,40}\n){0,2}>.{0,8}(?:PR|MR) body was truncated to here.*/gm;

function cellsOf(line: string): string[] {
  return line
    .slice(0, MAX_ROW)
    .trim()
    .split(/(?<!\\)\|/)
    .slice(1)
    .map((cell) => cell.trim());
}

function kindOf(update: string, name: string, from: string, to: string): Update['kind'] {
  if (update === 'replacement' || /→|->/.test(name)) return 'replacement';
  if (update.startsWith('pin') || !from) return 'pin';
  const hashes = [from, to].every((each) => /^(sha256:)?[\da-f]{7,64}$/.test(each)) && /[a-f]/.test(from + to);
  return update === 'digest' || (!update && hashes) ? 'digest' : 'version';
}

function rowOf(cell: (header: string) => string): Row[] {
  const [before = '', after] = cell('change').split(/→|->|-&gt;/);
  const [from = '', to = ''] = [before, after].map((side) => /`([^`]{1,200})`/.exec(side ?? '')?.[1]);
  const named = plain(cell('package'));
  const [name] = named.split(/\s/);
  if (!name || !to) return [];
  const sources = [...cell('package').matchAll(/\(https?:\/\/[^/()\s]+\/([\w.-]+\/[\w.-]+)/g)].map(([, at = '']) => at);
  return [{ name, from, to, sources, kind: kindOf(cell('update').toLowerCase(), named, from, to) }];
}

function rowsOf(lines: readonly string[]): Row[] {
  const start = lines.findIndex((line) => line.startsWith('|'));
  const end = lines.findIndex((line, at) => at > start && !line.startsWith('|'));
  const [head = [], , ...rows] = lines.slice(start, end < 0 ? undefined : end).map(cellsOf);
  const headers = head.map((header) => plain(header).toLowerCase());
  const all = rows.flatMap((cells) => rowOf((header) => cells[headers.indexOf(header)] ?? ''));
  return [...new Map(all.map((row) => [`${row.name} ${row.from} ${row.to}`, row])).values()];
}

/** Notes have `<details>` of their own, balanced or not, so a package's is known by the release that follows it. */
function sectionsOf(notes: string): Section[] {
  const lines = notes.split('\n').filter((line) => line.trim());
  const sections: Section[] = [];
  for (const [at, line] of lines.entries()) {
    const summary = /<summary>([^<]{1,500})<\/summary>/.exec(line)?.[1];
    const heading = releaseHeading.exec(line);
    const releases = sections.at(-1)?.releases;
    const release = releases?.at(-1);
    if (summary && releaseHeading.test(lines[at + 1] ?? '')) sections.push({ summary: plain(summary), releases: [] });
    else if (heading) releases?.push({ version: heading[1] ?? '', lines: titleOf(line) });
    else if (release && line.startsWith('[Compare Source]')) release.previous = previousIn(line);
    else if (!/^(<\/?details>|---)$/.test(line)) release?.lines.push(line);
  }
  return sections;
}

function previousIn(link: string): string | undefined {
  return /\/compare\/([\w@/.+%-]{1,200}?)\.\.\./
    .exec(link.slice(0, MAX_ROW))?.[1]
    ?.replace(/%2B/gi, '+')
    .split(/@|%40/)
    .at(-1);
}

function titleOf(heading: string): string[] {
  const at = heading.indexOf(': ');
  return at < 0 ? [] : [heading.slice(at + 2)];
}

/** Renovate prints the notes of packages with one source only once, under the name of the first. */
function sectionsFor(row: Row, rows: readonly Row[], sections: readonly Section[]): Section[] {
  const own = sections.filter(({ summary }) => summary === row.name || summary.endsWith(`(${row.name})`));
  if (own.length > 0) return own;
  if (rows.length === 1) return sections.slice(0, 1);
  return sections.filter(({ summary }) => {
    const [source = '', named] = summary.split(' ');
    const sibling = rows.find(({ name }) => `(${name})` === named);
    return row.sources.includes(source) && (!named || sibling?.to === row.to);
  });
}

/** Older versions of Renovate cut without a word, at a length that depends on the forge. */
function isCut(raw: string, notes: string, ended: boolean): boolean {
  const atLimit = [25_000, 58_000, 60_000].some((limit) => Math.abs(raw.length - limit) < 500);
  const unclosed = notes !== '' && !(ended && notes.slice(-400).includes('</details>'));
  return atLimit || unclosed || raw.length > MAX_BODY || /\b(?:PR|MR) body was truncated/i.test(raw);
}

/** Renovate works on branches of the repository itself. From a fork, anyone could ask what the clusters run. */
function isRenovates({ body, branch, author, fork }: PullRequest): boolean {
  if (fork || branch.startsWith('refs/')) return false;
  return /renovate/i.test(`${author} ${branch}`) || body.includes('<!--renovate-debug:');
}

/** The first `limit` updates of Renovate's pull request, and how many it has. Any other pull request has none. */
export function updatesIn(pull: PullRequest, limit: number): Updates {
  const body = pull.body
    .slice(0, MAX_BODY)
    .replace(/\r\n?/g, '\n')
    .replace(/&#8203;|[\u200b\ufeff]/g, '');
  const start = isRenovates(pull) ? body.search(opening) : -1;
  if (start < 0) return { updates: [], total: 0, preface: [], security: false };
  const [notesAt, end] = [body.indexOf('\n### Release Notes', start), body.lastIndexOf('\n### Configuration')];
  const head = body.slice(start, notesAt < 0 ? undefined : notesAt).split('\n');
  const all = rowsOf(head);
  const rows = all.slice(0, limit);
  const notes = notesAt < 0 ? '' : body.slice(notesAt, end > notesAt ? end : undefined);
  const sections = sectionsOf(notes.replace(cutNotice, ''));
  const cut = isCut(pull.body, notes, end > notesAt);
  const updates = rows.map((row): Update => {
    const { name, from, to, kind } = row;
    const own = sectionsFor(row, rows, sections);
    const last = own.at(-1) === sections.at(-1) || own.length === 0;
    const releases = own.flatMap((section) => section.releases);
    const isShort = (cut && last) || releases.length > MAX_RELEASES;
    return { name, from, to, kind, releases: releases.slice(0, MAX_RELEASES), cut: isShort };
  });
  const preface = head.filter((line) => line.trim() && !line.startsWith('|'));
  return { updates, total: all.length, preface, security: /\[security\]/i.test(pull.title) };
}
