import { createHash } from 'node:crypto';
import type { Card, CardPart } from '../domain/chat.ts';
import type { HttpService } from '../domain/http.ts';
import { clip } from '../domain/text.ts';
import type { Notification } from '../domain/work.ts';
import { fitCard } from './cards/fit.ts';
import { deliveryFrom } from './delivery.ts';
import { plain } from './render/plain.ts';
import type { SendCard } from './threadless.ts';

/** A Matrix event holds 65,536 bytes, with the text as plain and as HTML, and the receiver's template around it. */
const largestBytes = 20_000;
const neverEnds = '0001-01-01T00:00:00Z';

/**
 * A receiver sends no `m.mentions`, so the server looks for `@room` in the text, and others for `<!channel>` and
 * `@name`. A zero-width space breaks each up. One within a word, as in an image's digest, is left for copying.
 */
function inert(text: string): string {
  return plain(text)
    .replace(/@(?=room)|(?<![a-z\d])@(?=\w)/gi, '@\u200b')
    .replace(/<(?=[!#])/g, '<\u200b');
}

function lineOf({ label, spans, block }: CardPart): string {
  const words = spans.map((span) => (typeof span === 'string' ? span : span.code)).join('');
  return [`${label ? `${label}: ` : ''}${words}`, block].filter(Boolean).join('\n');
}

/** The description stands alone, since a template may show nothing else. */
function annotationsOf({ headline, parts, links }: Card): { summary: string; description: string } {
  const text = inert([headline, ...parts.map(lineOf)].join('\n'));
  const addresses = links.map((link) => `${inert(link.text)}: ${link.url}`);
  return { summary: inert(headline), description: [text, ...addresses].join('\n') };
}

/** Once the receiver has escaped it as HTML. */
function escapedBytes(text: string): number {
  return Buffer.byteLength(JSON.stringify(text.replace(/[<>&'"+]/g, '\\u0026#34;')));
}

function bodyOf(card: Card, { event, incident, severity = 'warning' }: Notification): object {
  const over = event === 'resolved' || (event === 'proposal' && incident.state === 'resolved');
  const status = over ? 'resolved' : 'firing';
  const cluster = inert(clip(incident.cluster, 100));
  // `lookout: self` keeps a message that finds its way back from being investigated.
  const labels = { alertname: 'Lookout', lookout: 'self', incident: incident.id, cluster, severity };
  const annotations = fitCard(card, annotationsOf, (each) => escapedBytes(Object.values(each).join()) <= largestBytes);
  const alert = {
    status,
    labels,
    annotations,
    startsAt: incident.openedAt,
    endsAt: over ? (incident.resolvedAt ?? incident.updatedAt) : neverEnds,
    generatorURL: card.links[0]?.url ?? '',
    fingerprint: createHash('sha256').update(incident.id).digest('hex').slice(0, 16),
  };
  return {
    version: '4',
    groupKey: `{}:{incident="${incident.id}"}`,
    truncatedAlerts: 0,
    status,
    receiver: 'lookout',
    groupLabels: { incident: incident.id },
    commonLabels: labels,
    commonAnnotations: annotations,
    externalURL: '',
    alerts: [alert],
  };
}

/** Posts what Alertmanager would. A receiver makes a message of each alert, so there is exactly one. */
export function alertmanagerSender(http: HttpService): SendCard {
  return async (card, { id, notification }, signal) => {
    const json = bodyOf(card, notification);
    return deliveryFrom(await http.request({ method: 'POST', headers: { 'idempotency-key': id }, json, signal }));
  };
}
