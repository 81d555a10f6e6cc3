import { expect, it } from 'vitest';
import { openHttpService } from '../sources/http.ts';
import { startReceiver } from '../sources/testing/receiver.ts';
import { webhookChannel } from './webhook.ts';

const notification = { event: 'report', incident: { id: 'i1' }, report: { summary: 'Broken.' } };

it.each([
  [204, { outcome: 'sent' }],
  [
    302,
    { outcome: 'rejected', reason: 'The receiver answered 302. Redirects are not followed: configure the final URL.' },
  ],
  [400, { outcome: 'rejected', reason: 'The receiver answered 400.' }],
  [429, { outcome: 'retry', reason: 'The receiver answered 429.', afterMs: 3000 }],
  [503, { outcome: 'retry', reason: 'The receiver answered 503.', afterMs: 3000 }],
])('posts the notification once, and judges a %i', async (status, delivery) => {
  const { url, requests } = await startReceiver((response) => response.writeHead(status, { 'retry-after': '3' }).end());
  const send = webhookChannel(openHttpService({ url, timeout: 10_000 }));
  expect(await send({ id: 'm1', notification }, new AbortController().signal)).toEqual(delivery);
  expect(requests).toMatchObject([
    { method: 'POST', json: notification, headers: { 'content-type': 'application/json', 'idempotency-key': 'm1' } },
  ]);
});
