import type { HttpService } from '../domain/http.ts';
import type { Channel } from '../domain/work.ts';
import { deliveryFrom } from './delivery.ts';

/** Posts `{event, incident, report}` as JSON. */
export function webhookChannel(http: HttpService): Channel {
  return async ({ id, notification: { event, incident, report } }, signal) =>
    deliveryFrom(
      await http.request({
        method: 'POST',
        headers: { 'idempotency-key': id },
        json: { event, incident, report },
        signal,
      }),
    );
}
