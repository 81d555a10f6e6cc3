import { showField } from '../../channels/render/fields.ts';
import { compact, groupBy } from '../../diagnose/collections.ts';
import { describeRef } from '../../domain/objects.ts';
import type { Block, Postmortem } from '../../domain/postmortems.ts';
import type { Proposal, ProposalState } from '../../domain/proposals.ts';
import type { Change } from '../../domain/report.ts';
import { clip, count, duration, sentence } from '../../domain/text.ts';
import { timelineOf } from '../views/timeline.ts';
import { code, items, paragraph, section, stamp } from './blocks.ts';
import type { IncidentRecord } from './record.ts';

const mostEvidence = 8;
const outcomes: Record<ProposalState, string> = {
  reported: 'only reported',
  'awaiting-approval': 'awaiting approval',
  publishing: 'being published',
  open: 'open for review',
  verifying: 'merged, being verified',
  worked: 'worked',
  'did-not-help': 'did not help',
  unverified: 'merged, not verified',
  closed: 'closed without a merge',
};

/** An alert tells only of its latest firing, so the opening may be earlier. */
function startOf({ incident }: IncidentRecord): number {
  return Math.min(
    Date.parse(incident.openedAt),
    ...compact(incident.alerts.map(({ startsAt }) => Date.parse(startsAt) || undefined)),
  );
}

/** Word of an end comes some time after it. */
function endOf(record: IncidentRecord): number | undefined {
  const { resolvedAt, alerts, alertCount } = record.incident;
  if (!resolvedAt) return undefined;
  const last = Math.max(...alerts.map(({ endsAt }) => Date.parse(endsAt ?? '')));
  return alerts.length === alertCount && last > startOf(record)
    ? Math.min(last, Date.parse(resolvedAt))
    : Date.parse(resolvedAt);
}

function facts(record: IncidentRecord): Block[] {
  const { incident, cause } = record;
  const names = [...new Set(incident.alerts.flatMap(({ labels }) => labels.alertname ?? []))];
  return items(
    compact([
      `Status: ${incident.resolvedAt ? 'ended' : 'DRAFT, the incident is still open'}`,
      `Date: ${stamp(startOf(record))}`,
      incident.cluster ? `Cluster: ${incident.cluster}` : undefined,
      cause && `Object: ${describeRef(cause.finding.object)}`,
      `Alerts: ${names.join(', ')}`,
      `Record: incident ${incident.id}`,
    ]),
  );
}

function summary(record: IncidentRecord): Block[] {
  const { incident, cause } = record;
  const [start, end] = [startOf(record), endOf(record)];
  const lead = cause?.report.summary ?? incident.report?.summary ?? 'There is no report yet.';
  const again = incident.episodes > 1 ? `, over ${incident.episodes} firings` : '';
  return [
    paragraph(lead),
    ...items([
      `Time to diagnose: ${cause ? `${duration(cause.at - start)} from the first alert` : 'no cause was found'}`,
      `Time to recover: ${end ? `${duration(end - start)} from the first alert to the end of the last${again}` : 'not yet known'}`,
    ]),
  ];
}

function impact({ incident, cause }: IncidentRecord): Block[] {
  const rules = [...groupBy(incident.alerts, ({ labels }) => labels.alertname ?? 'An alert')].map(([name, alerts]) => {
    const said = alerts[0]?.annotations.summary;
    const about = compact([alerts[0]?.labels.severity, count(alerts.length, 'alert')]).join(', ');
    return `${name} fired (${about})${said ? `: ${clip(said, 300)}` : ''}`;
  });
  return items([...(cause?.finding.affected ?? []).map((each) => `${describeRef(each)} ${each.symptom}`), ...rules]);
}

function timeline({ incident, revisions, cause, proposals }: IncidentRecord): Block[] {
  const steps = proposals.flatMap(({ patch, events, merged }) => {
    const name = `Proposal "${clip(patch.title, 80)}"`;
    const entered = events.filter(
      ({ state }, at) => state !== events[at - 1]?.state && !['publishing', 'verifying'].includes(state),
    );
    const merge = merged ? [{ at: merged.at, text: `${name}: merged as ${merged.commit.slice(0, 7)}` }] : [];
    return [...entered.map(({ at, state }) => ({ at, text: `${name}: ${outcomes[state]}` })), ...merge];
  });
  const moments = [...timelineOf({ ...incident, report: cause?.report ?? incident.report }, revisions), ...steps];
  return items(
    moments.sort((a, b) => Date.parse(a.at) - Date.parse(b.at)).map(({ at, text }) => `${stamp(at)}: ${text}`),
  );
}

function rootCause({ cause, remembered }: IncidentRecord): Block[] {
  if (!cause) return [];
  const { title, explanation, confidence, origin, cause: id } = cause.finding;
  const found = [
    paragraph(`${sentence(title)} ${explanation}`),
    paragraph(`Found by ${origin === 'analyzer' ? 'an' : 'a'} ${origin} as ${id}, with ${confidence} confidence.`),
  ];
  if (remembered?.standing === 'wrong') return [paragraph('A person has marked this diagnosis wrong.'), ...found];
  if (remembered?.standing !== 'corrected') return found;
  return [
    paragraph(`As a person has corrected it: ${remembered.text}`),
    paragraph(`The report had said: ${sentence(title)}`),
  ];
}

function commitOf({ source, commit }: Change): string | undefined {
  if (!source) return commit && `Applied at commit ${commit}`;
  return `Commit ${source.commit} in ${source.repository}, by ${source.author}, at ${stamp(source.at)}: ${source.subject}`;
}

function changed(change: Change | null | undefined): Block[] {
  if (!change) return [];
  const fields = change.fields.map(showField).map(({ path, from, to }) => `${path}: ${from} -> ${to}`);
  return [
    paragraph(`${describeRef(change.object)} was changed at ${stamp(change.at)}. ${sentence(change.summary)}`),
    ...items(compact([commitOf(change), ...fields])),
  ];
}

function tried({ patch, state, reason, published }: Proposal): Block[] {
  const where = published ? (published.url ?? published.branch) : `the diff for ${patch.repository}:`;
  return [paragraph(`${patch.title}: ${outcomes[state]}. ${reason} See ${where}`), code(patch.diff, 'diff')];
}

function resolution({ incident, proposals }: IncidentRecord): Block[] {
  const verified = proposals
    .filter(({ state }) => state === 'worked')
    .map(({ patch }) => `${patch.title}, which was verified`);
  return compact([...verified, incident.recovery]).map((text) => paragraph(sentence(text)));
}

function evidence({ cause }: IncidentRecord): Block[] {
  const ids = [...(cause?.finding.evidence ?? []), ...(cause?.finding.change?.evidence ?? [])];
  const cited = cause?.report.evidence.filter(({ id }) => ids.includes(id)).slice(0, mostEvidence) ?? [];
  return cited.map(({ source, query, excerpt }) => code(`# ${source}: ${query}\n${excerpt}`, 'text'));
}

function gaps({ incident, cause, revisions }: IncidentRecord): Block[] {
  const unread = (cause?.report ?? incident.report)?.gaps.map(({ source, reason }) => `${source}: ${reason}`) ?? [];
  const skipped = (incident.report?.revision ?? 0) - revisions.length;
  return items(
    compact([
      ...unread,
      incident.alertCount > incident.alerts.length
        ? `Only ${incident.alerts.length} of ${count(incident.alertCount, 'alert')} are counted here.`
        : undefined,
      skipped > 0 ? `The timeline leaves out ${count(skipped, 'earlier revision')} of the report.` : undefined,
      'The record does not show what users saw, or what people did outside the cluster and Git.',
    ]),
  );
}

/** Says only what the record holds, and judges no person. */
export function composePostmortem(record: IncidentRecord): Postmortem {
  const { incident, cause, proposals } = record;
  const slug = incident.subject
    .toLowerCase()
    .match(/[a-z\d]+/g)
    ?.join('-')
    .slice(0, 60);
  const title = `${incident.resolvedAt ? 'Postmortem' : 'Draft postmortem'}: ${cause?.finding.title ?? incident.subject}`;
  return {
    incident: incident.id,
    title: clip(paragraph(title).text, 200),
    name: compact([incident.openedAt.slice(0, 10), slug, incident.id]).join('-'),
    blocks: [
      ...facts(record),
      ...section('Summary', summary(record)),
      ...section('Impact', impact(record), 'None was recorded.'),
      ...section('Timeline', timeline(record), 'Nothing was recorded.'),
      ...section('Root cause', rootCause(record), 'No cause was found.'),
      ...section('The change', changed(cause?.finding.change), 'No change was tied to it.'),
      ...section('Fixes tried', proposals.flatMap(tried), 'Lookout proposed none.'),
      ...section('Resolution', resolution(record), 'Not known.'),
      ...section('Evidence', evidence(record), 'None was cited.'),
      ...section('Gaps', gaps(record)),
    ],
  };
}
