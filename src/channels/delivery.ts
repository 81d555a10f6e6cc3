import type { HttpReply } from '../domain/http.ts';
import type { Delivery } from '../domain/work.ts';

/** Answers that a later attempt may not get: overload, and a token that is being rotated. */
const passing = new Set([401, 403, 408, 425, 429]);

/** Whether another attempt could help. The reason never quotes the answer, which may echo the request's address. */
export function deliveryFrom(reply: HttpReply): Delivery {
  if (!reply.answered) return { outcome: 'retry', reason: `The receiver ${reply.reason}.` };
  const { status, retryAfterMs } = reply;
  if (status >= 200 && status < 300) return { outcome: 'sent' };
  const reason = `The receiver answered ${status}.`;
  if (status >= 500 || passing.has(status)) return { outcome: 'retry', reason, afterMs: retryAfterMs };
  if (status >= 400) return { outcome: 'rejected', reason };
  return { outcome: 'rejected', reason: `${reason} Redirects are not followed: configure the final URL.` };
}
