import { createHash } from 'node:crypto';
import { groupBy } from '../diagnose/collections.ts';
import { refKey } from '../domain/objects.ts';
import { type Finding, severities } from '../domain/report.ts';
import { clip, compareText, count, listOf, sentence } from '../domain/text.ts';

/** A finding as one cluster has it. `rank` is its place in that cluster's report. */
export interface Sighting {
  cluster: string;
  rank: number;
  /** Its fingerprint is the same in every cluster, as an audit's are, and is kept. */
  portable?: boolean;
  finding: Finding;
}

type Group = [Sighting, ...Sighting[]];

/** A finding keeps the evidence, victims and commands of this many clusters. */
const maxShown = 3;
const maxDiffering = 4;
const confidences = ['high', 'medium', 'low'];

function bySeverity(a: Finding, b: Finding): number {
  return severities.indexOf(a.severity) - severities.indexOf(b.severity);
}

function byWeight({ finding: a }: Sighting, { finding: b }: Sighting): number {
  return bySeverity(a, b) || confidences.indexOf(a.confidence) - confidences.indexOf(b.confidence);
}

function namesOf(sightings: readonly Sighting[]): string {
  return listOf(sightings.map(({ cluster }) => cluster));
}

/** One object can have a cause twice, as in two containers. Only then does the title tell them apart. */
function groupsOf(sightings: readonly Sighting[]): [string, Sighting[]][] {
  const byCause = groupBy(sightings, ({ finding, portable }) =>
    portable ? finding.fingerprint : `${finding.origin} ${finding.cause} ${refKey(finding.object)}`,
  );
  return [...byCause].flatMap(([key, group]): [string, Sighting[]][] => {
    if (new Set(group.map(({ cluster }) => cluster)).size === group.length) return [[key, group]];
    const seen = new Map<string, number>();
    return [
      ...groupBy(group, ({ cluster, finding }) => {
        const title = finding.title.replace(/(?<![\w-])\d+|(?<=redacted-)\d+/g, '0');
        const repeat = seen.get(`${cluster}\n${title}`) ?? 0;
        seen.set(`${cluster}\n${title}`, repeat + 1);
        return `${key} ${title} ${repeat}`;
      }),
    ];
  });
}

function changeOf({ change }: Finding): string {
  if (!change) return 'no change is known';
  const fields = change.fields.map(({ path, from, to }) => `${path}: ${from ?? '(unset)'} -> ${to ?? '(unset)'}`);
  return `changed by ${change.via}${
    fields.length
      ? `, ${listOf(
          fields.map((field) => clip(field)),
          3,
        )}`
      : ''
  }`;
}

/** Times, revisions and pod names always differ between clusters, and make no variant. */
function variantOf({ finding: { title, severity, change } }: Sighting): string {
  return JSON.stringify([title, severity, change && [refKey(change.object), change.fields]]);
}

function differences(lead: Finding, others: readonly Group[]): string[] {
  const told = others.slice(0, maxDiffering).map((group) => {
    const { finding } = group[0];
    const severity = finding.severity === lead.severity ? '' : ` (${finding.severity})`;
    const change = finding.change || lead.change ? `; ${changeOf(finding)}` : '';
    return sentence(`It differs in ${namesOf(group)}${severity}: ${finding.title}${change}`);
  });
  const untold = others.slice(maxDiffering).flat().length;
  return untold > 0 ? [...told, `It differs in ${count(untold, 'more cluster')} too.`] : told;
}

/** It is new if it is new anywhere, and then the sentence says where. */
function sweepOf(group: readonly Sighting[]): { sweep?: Finding['sweep']; told: string[] } {
  const inState = (state: string): Sighting[] => group.filter(({ finding }) => finding.sweep?.state === state);
  const [fresh, open] = [inState('new'), inState('open')];
  const [sweep] = (fresh.length ? fresh : open)
    .flatMap(({ finding }) => finding.sweep ?? [])
    .sort((a, b) => compareText(a.firstSeen, b.firstSeen));
  const told = fresh.length && open.length ? [`New in ${namesOf(fresh)}; still open in ${namesOf(open)}.`] : [];
  return { sweep, told };
}

function merged(key: string, sightings: readonly Sighting[]): Finding {
  const group = sightings.toSorted(byWeight) as Group;
  const [{ finding: lead, cluster }] = group;
  const variants = [...groupBy(group, variantOf).values()] as Group[];
  const shown = [...new Set([...variants.map(([first]) => first), ...group])]
    .slice(0, maxShown)
    .map(({ finding }) => finding);
  const { sweep, told } = sweepOf(group);
  const notes = [`These details are from ${cluster}.`, ...differences(lead, variants.slice(1)), ...told];
  // The fix's summary is the first cluster's, so only the clusters that are like it add their commands.
  const alike = (variants[0] ?? []).slice(0, maxShown).map(({ finding }) => finding.remedy);
  const commands = alike.flatMap((remedy) => (remedy.summary === lead.remedy.summary ? remedy.commands : []));
  return {
    ...lead,
    fingerprint: group[0].portable
      ? lead.fingerprint
      : createHash('sha256').update(`fleet ${key}`).digest('hex').slice(0, 16),
    clusters: group.map((each) => each.cluster),
    explanation: group.length > 1 ? [sentence(lead.explanation), ...notes].join(' ') : lead.explanation,
    affected: shown.flatMap(({ affected }) => affected),
    evidence: shown.flatMap(({ evidence }) => evidence),
    remedy: { ...lead.remedy, commands: [...new Set(commands)] },
    ...(sweep && { sweep }),
  };
}

/** The most severe first, then the most widespread, then as the clusters ranked them. */
export function mergeFindings(sightings: readonly Sighting[]): Finding[] {
  return groupsOf(sightings)
    .map(([key, group]) => ({
      finding: merged(key, group),
      spread: group.length,
      rank: Math.min(...group.map(({ rank }) => rank)),
    }))
    .sort((a, b) => bySeverity(a.finding, b.finding) || b.spread - a.spread || a.rank - b.rank)
    .map(({ finding }) => finding);
}
