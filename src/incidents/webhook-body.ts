// Checked by hand rather than by a schema library: this runs at the CLI's start and for every alert of a storm.

import { type Alert, fingerprintOf } from '../domain/alerts.ts';
import { LookoutError } from '../domain/errors.ts';
import { type Fields, isFields } from '../domain/json.ts';
import { clip } from '../domain/text.ts';
import { withGrafanaFields } from './webhook-body-grafana.ts';

const timestamp = /^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|[+-]\d\d:?\d\d)?$/i;
const usableFingerprint = /^[\w.:-]{1,128}$/;

/** Never quotes a value: the body has not been redacted. */
function malformed(problem: string): LookoutError {
  return new LookoutError('input', {
    message: `Not an Alertmanager webhook body: ${problem}.`,
    hint: 'The least it needs is {"alerts":[{"labels":{"alertname":"..."}}]}.',
  });
}

function isBlank(value: unknown): value is undefined | null | '' {
  return value === undefined || value === null || value === '';
}

function readPairs(value: unknown, where: string): Record<string, string> {
  if (isBlank(value)) return {};
  if (!isFields(value)) throw malformed(`${where} is not an object`);
  if (Object.values(value).every((text) => typeof text === 'string')) return value as Record<string, string>;
  const pairs = Object.entries(value).filter(([, text]) => text !== null && text !== undefined);
  return Object.fromEntries(
    pairs.map(([name, text]) => {
      if (typeof text === 'object') throw malformed(`${where}.${clip(name, 40)} is not a string`);
      return [name, String(text)];
    }),
  );
}

/** Undefined when the time is not set. A time without an offset is UTC, wherever Lookout runs. */
function readTime(value: unknown, where: string): number | undefined {
  if (isBlank(value)) return undefined;
  const [, day, clock, offset = 'Z'] = (typeof value === 'string' && timestamp.exec(value)) || [];
  const time = day ? Date.parse(`${day}T${clock}${offset.toUpperCase()}`) : Number.NaN;
  if (Number.isNaN(time)) throw malformed(`${where} is not a time such as 2026-01-31T12:00:00Z`);
  // Go writes an unset time as year 1, and other senders as the epoch.
  return time > 0 ? time : undefined;
}

function readStatus(value: unknown, where: string): Alert['status'] | undefined {
  if (isBlank(value)) return undefined;
  // /api/v2/alerts describes silencing here. It lists firing alerts only, however old a saved copy's `endsAt` is.
  if (isFields(value)) return 'firing';
  const status = typeof value === 'string' && value.toLowerCase();
  if (status === 'firing' || status === 'resolved') return status;
  throw malformed(`${where} is neither "firing" nor "resolved"`);
}

function readAlert(item: unknown, where: string, groupResolved: boolean, now: number): Alert {
  if (!isFields(item)) throw malformed(`${where} is not an object`);
  const labels = readPairs(item.labels, `${where}.labels`);
  if (Object.keys(labels).length === 0) throw malformed(`${where} has no labels`);
  const end = readTime(item.endsAt, `${where}.endsAt`);
  const start = readTime(item.startsAt, `${where}.startsAt`) ?? Math.min(now, end ?? now);
  const ended = groupResolved || (end !== undefined && end <= now);
  const { fingerprint, generatorURL } = item;
  const alert: Alert = {
    fingerprint:
      typeof fingerprint === 'string' && usableFingerprint.test(fingerprint) ? fingerprint : fingerprintOf(labels),
    status: readStatus(item.status, `${where}.status`) ?? (ended ? 'resolved' : 'firing'),
    labels,
    annotations: readPairs(item.annotations, `${where}.annotations`),
    startsAt: new Date(start).toISOString(),
  };
  if (alert.status === 'resolved') alert.endsAt = new Date(end ?? now).toISOString();
  if (typeof generatorURL === 'string' && generatorURL) alert.generatorURL = generatorURL;
  return withGrafanaFields(alert, item);
}

/** How many alerts a body holds and how many its sender says it left out, without reading any. */
export function sizeOfWebhook(body: unknown): { sent: number; truncated: number } {
  const { alerts, truncatedAlerts }: Fields = isFields(body) ? body : { alerts: body };
  return {
    sent: Array.isArray(alerts) ? alerts.length : 0,
    truncated: Number.isSafeInteger(truncatedAlerts) ? Math.max(0, Number(truncatedAlerts)) : 0,
  };
}

/**
 * The alerts in Alertmanager's or Grafana's webhook body of any version, or in the bare array of Alertmanager's `/api/v2/alerts`.
 * Only labels are required, so a script can send one; `now` stands in for missing times.
 */
export function parseWebhook(body: unknown, now: number): Alert[] {
  const group = Array.isArray(body) ? { alerts: body } : body;
  if (!isFields(group)) throw malformed('it is not a JSON object');
  if (!Array.isArray(group.alerts)) throw malformed('it has no "alerts" list');
  const resolved = typeof group.status === 'string' && group.status.toLowerCase() === 'resolved';
  return group.alerts.map((item, index) => readAlert(item, `alerts[${index}]`, resolved, now));
}
