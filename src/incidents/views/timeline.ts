import { showField } from '../../channels/render/fields.ts';
import { groupBy, uniqueBy } from '../../diagnose/collections.ts';
import type { Incident } from '../../domain/incidents.ts';
import type { Change, Report } from '../../domain/report.ts';
import { count } from '../../domain/text.ts';
import type { Moment } from '../../domain/views.ts';
import { isOneOff } from '../special-alerts.ts';

interface Revision {
  at: number;
  report: Report;
}

/** The change's own summary is worded from the failure's side, and leaves out what changed. */
function changeText({ object, via, revision, author, fields }: Change): string {
  const [field] = fields;
  const how = `${via}${revision ? ` ${revision}` : ''}${author ? ` by ${author}` : ''}`;
  const rest = fields.length > 1 ? ` and ${count(fields.length - 1, 'other field')}` : '';
  return `${object.kind} ${object.name}: ${how}${field ? ` changed ${showField(field).path}${rest}` : ''}`;
}

function changes({ report }: Incident): Moment[] {
  const moments = (report?.findings ?? []).flatMap(({ change }, rank): Moment[] =>
    change ? [{ at: change.at, type: 'change', text: changeText(change), blamed: rank === 0 }] : [],
  );
  return uniqueBy(moments, ({ at, text }) => at + text);
}

/** A rule's alerts are told together: the first that fired, and the last that ended. */
function firings({ alerts }: Incident): Moment[] {
  return [...groupBy(alerts, ({ labels }) => labels.alertname ?? 'An alert')].flatMap(([name, group]) => {
    const many = group.length > 1 ? ` (${count(group.length, 'alert')})` : '';
    const start = Math.min(...group.map(({ startsAt }) => Date.parse(startsAt)));
    const end = Math.max(...group.map(({ endsAt }) => Date.parse(endsAt ?? '')));
    return [
      ...moment(start, 'alert-fired', `${name} fired${many}`),
      ...moment(end, 'alert-resolved', `${name} resolved`),
    ];
  });
}

function moment(time: number, type: Moment['type'], text: string): Moment[] {
  return Number.isFinite(time) ? [{ at: new Date(time).toISOString(), type, text }] : [];
}

function reported({ at, report: { revision, findings, summary } }: Revision): Moment[] {
  return moment(
    at,
    'report',
    `${revision > 1 ? `Revision ${revision}` : 'Reported'}: ${findings[0]?.title ?? summary}`,
  );
}

/** An alert tells only of its latest firing. */
function opening({ openedAt, episodes }: Incident): Moment[] {
  if (episodes === 1) return [];
  return moment(Date.parse(openedAt), 'alert-fired', `The incident opened, and has fired ${episodes} times`);
}

function ending({ resolvedAt, recovery = 'The incident ended' }: Incident): Moment[] {
  return moment(Date.parse(resolvedAt ?? ''), 'recovered', recovery);
}

/** Oldest first. A sweep or a test ends with its report, which says nothing of a recovery. */
export function timelineOf(incident: Incident, revisions: readonly Revision[]): Moment[] {
  const course = incident.alerts.some(isOneOff) ? [] : [opening, firings, ending].flatMap((part) => part(incident));
  return [...changes(incident), ...revisions.flatMap(reported), ...course].sort(
    (a, b) => Date.parse(a.at) - Date.parse(b.at),
  );
}
