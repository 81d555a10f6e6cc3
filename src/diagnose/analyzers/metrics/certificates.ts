import type { Alert } from '../../../domain/alerts.ts';
import { qualifiedName, type Ref, refKey } from '../../../domain/objects.ts';
import type { Series } from '../../../domain/signals.ts';
import { duration } from '../../../domain/text.ts';
import type { Citation } from '../../../evidence/book.ts';
import type { Fault } from '../../fault.ts';
import { citeSeries, latest, promSelector } from '../../series.ts';
import { HOUR, stamp } from '../../time.ts';
import type { World } from '../../world.ts';
import { instant } from './ask.ts';

const WARN_AHEAD = 30 * 24 * HOUR;
const MAX_CERTIFICATES = 5;

/** From cert-manager, the blackbox exporter, x509-certificate-exporter and ingress-nginx. */
export const expiries = [
  'certmanager_certificate_expiration_timestamp_seconds',
  'probe_ssl_earliest_cert_expiry',
  'x509_cert_not_after',
  'nginx_ingress_controller_ssl_expire_time_seconds',
];
const naming = [
  'name',
  'namespace',
  'exported_namespace',
  'instance',
  'host',
  'secret_name',
  'secret_namespace',
  'filepath',
];

export function holderOf({ labels }: Series): Ref {
  const namespace = labels.secret_namespace ?? labels.exported_namespace ?? labels.namespace ?? '';
  if (labels.__name__?.startsWith('certmanager') && labels.name) {
    return { group: 'cert-manager.io', kind: 'Certificate', namespace, name: labels.name };
  }
  if (labels.secret_name) return { group: '', kind: 'Secret', namespace, name: labels.secret_name };
  return { group: '', kind: 'Endpoint', namespace: '', name: labels.host ?? labels.filepath ?? labels.instance ?? '' };
}

export function citeExpiry(expr: string, series: Series): Citation {
  return citeSeries(expr, [series], (seconds) => stamp(seconds * 1000));
}

export function expiryFault(object: Ref, end: number, now: number, cited: Citation): Fault {
  const expired = end <= now;
  const when = expired ? `expired ${duration(now - end)} ago` : `expires in ${duration(end - now)}`;
  return {
    cause: expired ? 'certificate-expired' : 'certificate-expiring',
    object,
    severity: expired ? 'critical' : 'warning',
    confidence: 'high',
    title: `${qualifiedName(object)}: its certificate ${when}`,
    explanation: `It is valid until ${stamp(end)}. Clients refuse it after that.`,
    symptom: `has a certificate that ${when}`,
    evidence: [cited],
    remedy: { summary: 'Renew the certificate, and find out why that did not happen by itself.', commands: [] },
    leads: object.kind === 'Certificate' ? [{ link: 'is not renewed', to: object }] : undefined,
  };
}

export function certificateAlert({ labels }: Alert, world: World, found: readonly Fault[]): Fault[] {
  const given = naming.filter((label) => labels[label]);
  if (!/(cert|ssl|tls|x509).*(expir|renew)/i.test(labels.alertname ?? '') || given.length === 0) return [];
  const selector = promSelector(Object.fromEntries(given.map((label) => [label, labels[label]])));
  const expr = expiries.map((metric) => `${metric}${selector} > 0`).join(' or ');
  return instant(world, expr, true)
    .filter((series) => latest(series) * 1000 - world.now < WARN_AHEAD)
    .sort((a, b) => latest(a) - latest(b))
    .slice(0, MAX_CERTIFICATES)
    .map((series) => expiryFault(holderOf(series), latest(series) * 1000, world.now, citeExpiry(expr, series)))
    .filter(
      ({ object, cause }) => !found.some((known) => known.cause === cause && refKey(known.object) === refKey(object)),
    );
}
