import { createHash } from 'node:crypto';
import type { Location, Log, Notification, ReportingDescriptor, Result } from 'sarif';
import { describeRef } from '../../domain/objects.ts';
import { type Finding, type Report, type ReportObject, severities } from '../../domain/report.ts';
import { clip, count, sentence } from '../../domain/text.ts';
import { ruleNamed } from './catalog.ts';
import { clustersOf } from './history.ts';

type Entry = Pick<Finding, 'fingerprint' | 'severity' | 'cause' | 'object' | 'title' | 'file'>;

/** GitHub refuses a run with more. */
const mostResults = 25_000;
const maxDescription = 1024;
const levels = { critical: 'error', warning: 'warning', info: 'note' } as const;
const baselineStates = { new: 'new', open: 'unchanged' } as const;

/** In a SARIF message, brackets make a link and braces a placeholder. */
function literal(text: string): string {
  return text.replace(/[\\[\]]/g, '\\$&').replace(/[{}]/g, '$&$&');
}

function uriOf(segments: readonly string[]): string {
  return segments.map((segment) => encodeURIComponent(segment).replace(/^\.\.$/, '%2E%2E')).join('/');
}

function placeOf({ cluster, namespace, kind, name }: ReportObject): string[] {
  return ['clusters', cluster, namespace, kind, name].filter(Boolean);
}

/** GitHub shows no result without a file, so an object that has none gets a path that names it. */
function locationOf({ object, file }: Entry): Location {
  return {
    physicalLocation: {
      artifactLocation: { uri: uriOf(file ? file.path.split('/') : placeOf(object)) },
      region: { startLine: file?.line ?? 1 },
    },
    logicalLocations: [{ name: object.name, fullyQualifiedName: placeOf(object).slice(1).join('/'), kind: 'resource' }],
  };
}

function resultOf(entry: Entry, details: readonly string[]): Result {
  const { cause, severity, fingerprint, object, title } = entry;
  const identity = createHash('sha256').update(`${object.cluster} ${fingerprint}`).digest('hex').slice(0, 16);
  const where = `${describeRef(object)} in ${object.cluster}.`;
  return {
    ruleId: cause,
    level: levels[severity],
    message: { text: literal([sentence(title), ...details, where].join(' ')) },
    locations: [locationOf(entry)],
    // GitHub reads only this key. Left to itself it would hash the line, which the findings of an object share.
    partialFingerprints: { primaryLocationLineHash: `${identity}:1` },
    properties: { fingerprint, cluster: object.cluster },
  };
}

/** One for each cluster, so that each is opened and closed on its own. */
function resultsOf(finding: Finding): Result[] {
  const { explanation, remedy, sweep } = finding;
  return clustersOf(finding).map((cluster) => ({
    ...resultOf({ ...finding, object: { ...finding.object, cluster } }, [explanation, `Fix: ${remedy.summary}`]),
    ...(sweep && { baselineState: baselineStates[sweep.state] }),
  }));
}

function ruleOf(id: string, entries: readonly Entry[]): ReportingDescriptor {
  const { summary = id, check = 'audit' } = ruleNamed(id) ?? {};
  const gravest = severities.find((each) => entries.some(({ cause, severity }) => cause === id && severity === each));
  const text = literal(clip(summary, maxDescription / 2));
  return {
    id,
    shortDescription: { text },
    fullDescription: { text },
    help: { text: `${text} To accept it, add an entry with the rule ${id} and a reason under audit.exceptions.` },
    defaultConfiguration: { level: levels[gravest ?? 'warning'] },
    properties: { tags: ['kubernetes', check] },
  };
}

function notice(level: Notification['level'], text: string): Notification {
  return { level, message: { text: literal(text) } };
}

/** Resolved findings are left out, since GitHub closes an alert only when its result is missing. */
export function toSarif(report: Report, version: string, maxResults = mostResults): Log {
  const { excepted = [], notes = [] } = report.audit ?? {};
  const gravestFirst = report.findings.toSorted(
    (a, b) => severities.indexOf(a.severity) - severities.indexOf(b.severity),
  );
  const all = [
    ...gravestFirst.flatMap(resultsOf),
    ...excepted.map((entry): Result => {
      const justification = entry.until ? `${entry.reason} (until ${entry.until})` : entry.reason;
      const suppressions = [{ kind: 'external', status: 'accepted', justification } as const];
      return { ...resultOf(entry, [`Excepted: ${sentence(justification)}`]), suppressions };
    }),
  ];
  const entries = [...gravestFirst, ...excepted];
  const ids = [...new Set(entries.map(({ cause }) => cause))].sort();
  // Results of one run either all say whether they are suppressed, or none does.
  const results = all
    .slice(0, maxResults)
    .map((result) => ({ suppressions: [], ...result, ruleIndex: ids.indexOf(result.ruleId ?? '') }));
  const cut = `${count(all.length - maxResults, 'result')} past the limit of a run were left out. The JSON report has all.`;
  const toolExecutionNotifications = [
    ...report.gaps.map(({ reason }) => notice('warning', reason)),
    ...(all.length > maxResults ? [notice('warning', cut)] : []),
  ];
  const invocation = {
    executionSuccessful: report.status !== 'degraded',
    toolExecutionNotifications,
    toolConfigurationNotifications: notes.map((note) => notice('note', note)),
  };
  const driver = { name: 'Lookout', semanticVersion: version, rules: ids.map((id) => ruleOf(id, entries)) };
  return {
    $schema: 'https://json.schemastore.org/sarif-2.1.0.json',
    version: '2.1.0',
    runs: [{ tool: { driver }, invocations: [invocation], results }],
  };
}
