import { describeRef, type KubeObject, refKey, refOf } from '../../domain/objects.ts';
import { unknown } from '../../domain/reads.ts';
import type { Series } from '../../domain/signals.ts';
import { compareText, count, duration } from '../../domain/text.ts';
import { fieldsIn, textIn } from '../analyzers/custom/fields.ts';
import { servedKinds } from '../analyzers/custom/kinds.ts';
import { ownedBy, referentsOf } from '../analyzers/custom/relatives.ts';
import { citeExpiry, expiries, expiryFault, holderOf } from '../analyzers/metrics/certificates.ts';
import { citeObject } from '../cite.ts';
import { groupBy } from '../collections.ts';
import type { Fault } from '../fault.ts';
import { kubectlOn } from '../kubectl.ts';
import { latest, promSelector, samplesOf } from '../series.ts';
import { DAY, HOUR, SECOND, timeOf } from '../time.ts';
import { metrics, type Sight, topicOf } from './sight.ts';

/** How long a renewal may take before it is late. */
const GRACE = HOUR;
/** For a certificate whose time of renewal is not known. ACME clients have renewed well before. */
const HORIZON = 14 * DAY;
const MAX_CANDIDATES = 20;
const certificate = { group: 'cert-manager.io', kind: 'Certificate' };

export function certificatesRunningOut(sight: Sight): Fault[] {
  const { world, namespace, found } = sight;
  const served = servedKinds(world).some(({ group, kind }) => group === certificate.group && kind === certificate.kind);
  const objects = (served && world.read({ type: 'list', ...certificate, namespace }).value) || [];
  const told = new Set(found.filter((fault) => !fault.onlySymptom).map(({ object }) => refKey(object)));
  return [...objects.flatMap((object) => overdue(sight, object)), ...byMetrics(sight, objects)].filter(
    ({ object }) => !told.has(refKey(object)),
  );
}

function timeIn({ status }: KubeObject, field: string): number | undefined {
  return timeOf(textIn(fieldsIn(status)[field]));
}

function overdue({ world }: Sight, object: KubeObject): Fault[] {
  const [start, end] = [timeIn(object, 'notBefore'), timeIn(object, 'notAfter')];
  if (!end || object.metadata?.deletionTimestamp) return [];
  // By default cert-manager renews when a third of the lifetime is left.
  const due = timeIn(object, 'renewalTime') ?? end - (start ? (end - start) / 3 : HORIZON);
  if (world.now < Math.min(due + GRACE, (due + end) / 2, end)) return [];
  const { notAfter, renewalTime, failedIssuanceAttempts } = fieldsIn(object.status);
  const cited = citeObject(object, { notAfter, renewalTime, failedIssuanceAttempts });
  const fault = expiryFault(refOf(object), end, world.now, cited);
  const helpers = [...referentsOf(object, world).map(({ to }) => to), ...ownedBy(object, world)];
  return [
    {
      ...fault,
      explanation: `${fault.explanation} Its renewal was due ${duration(world.now - due)} ago.`,
      remedy: { ...fault.remedy, commands: [kubectlOn(fault.object, 'describe')] },
      since: due,
      leads: helpers.map((to) => ({
        to,
        link: `${fault.symptom}, and is renewed through ${describeRef(to)}`,
        accepts: ({ onlySymptom }) => !onlySymptom,
      })),
    },
  ];
}

const [managed, ...others] = expiries;
const screen = [
  `(${managed} > 0 and certmanager_certificate_renewal_timestamp_seconds < time() - ${GRACE / SECOND})`,
  ...others.map((metric) => `(${metric} > 0 < time() + ${HORIZON / SECOND})`),
].join(' or ');

/** One certificate shows in many places, each with the same second of expiry. A Certificate's own status knows best. */
function byMetrics(sight: Sight, objects: readonly KubeObject[]): Fault[] {
  const { world, namespace, open } = sight;
  const known = new Set(objects.flatMap((object) => [refKey(refOf(object)), timeIn(object, 'notAfter')]));
  const rank = (series: Series): string => `${holderOf(series).kind === 'Endpoint'} ${refKey(holderOf(series))}`;
  const candidates = metrics(sight, { expr: screen })
    .filter((series) => {
      const [object, end] = [holderOf(series), latest(series) * SECOND];
      const abandoned = end < world.now - HORIZON && !open.has(topicOf({ object, cause: 'certificate-expired' }));
      return (
        !abandoned && (!namespace || object.namespace === namespace) && !known.has(refKey(object)) && !known.has(end)
      );
    })
    .sort((a, b) => latest(a) - latest(b) || compareText(rank(a), rank(b)));
  const groups = [...groupBy(candidates, (series) => `${latest(series)}`).values()];
  if (groups.length > MAX_CANDIDATES) {
    const reason = `${count(groups.length - MAX_CANDIDATES, 'more certificate')} near expiry went unchecked.`;
    world.doubt(unknown('unavailable', reason), { type: 'promql', expr: screen });
  }
  return groups.slice(0, MAX_CANDIDATES).flatMap(([series, ...copies]) => {
    if (!series) return [];
    const { __name__: metric = '', ...labels } = series.labels;
    const [expr, end] = [`${metric}${promSelector(labels)}`, latest(series) * SECOND];
    if (metric !== managed && end > world.now && renewsLater(sight, expr, end)) return [];
    const fault = expiryFault(holderOf(series), end, world.now, citeExpiry(expr, series));
    const victims = copies.map((copy) => ({ object: holderOf(copy), symptom: fault.symptom }));
    return [{ ...fault, leads: undefined, victims }];
  });
}

/** A short-lived certificate is always near its end. It is late only with clearly less left than at its last renewal. */
function renewsLater(sight: Sight, expr: string, end: number): boolean {
  const [past] = metrics(sight, { expr, range: { seconds: HORIZON / SECOND, step: 1800 } });
  if (!past) return true;
  const before = samplesOf(past).findLast(({ value }) => value > 0 && value * SECOND < end);
  const margin = before ? before.value * SECOND - before.at : 0;
  return margin > 0 && end - sight.world.now > margin / 2;
}
