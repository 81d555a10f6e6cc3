import type { HttpService } from '../domain/http.ts';
import { type Channel, isStandIn } from '../domain/work.ts';
import { deliveryFrom } from './delivery.ts';

/** Posts `{event, incident, report}` as JSON, and `proposal` with that event. */
export function webhookChannel(http: HttpService): Channel {
  return async ({ id, notification }, signal) => {
    const { event, report, proposal } = notification;
    const incident = isStandIn(notification) ? null : notification.incident;
    return deliveryFrom(
      await http.request({
        method: 'POST',
        headers: { 'idempotency-key': id },
        json: { event, incident, report, ...(proposal && { proposal }) },
        signal,
      }),
    );
  };
}
