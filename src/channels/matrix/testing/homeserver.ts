import type { HttpAnswer, HttpReply, HttpRequest, HttpService } from '../../../domain/http.ts';

export const room = '!room:example';
export const me = '@lookout:example';

interface Stored {
  event_id: string;
  type: string;
  sender: string;
  origin_server_ts: number;
  content: unknown;
}

export function answer(status: number, body: object, retryAfterMs?: number): HttpAnswer {
  return { answered: true, status, body: JSON.stringify(body), retryAfterMs, cut: false };
}

/** One room in memory. A token is a place in `events`, and a page holds two of them. */
export class FakeHomeserver implements HttpService {
  readonly events: Stored[] = [];
  readonly requests: HttpRequest[] = [];
  readonly transactions = new Map<string, string>();
  /** Answers in its stead, if it returns anything. */
  intercept: (request: HttpRequest) => HttpReply | undefined = () => undefined;

  add(content: unknown, fields: Partial<Stored> = {}): string {
    const event_id = `$${this.events.length}`;
    const defaults = { type: 'm.room.message', sender: '@ops:example', origin_server_ts: 0 };
    this.events.push({ event_id, content, ...defaults, ...fields });
    return event_id;
  }

  private send(transaction: string, content: unknown): HttpAnswer {
    if (Buffer.byteLength(JSON.stringify(content)) > 64_000) return answer(413, { errcode: 'M_TOO_LARGE' });
    const event_id = this.transactions.get(transaction) ?? this.add(content, { sender: me });
    this.transactions.set(transaction, event_id);
    return answer(200, { event_id });
  }

  private page(from: string | null | undefined, to: string | null | undefined): { events: Stored[]; start?: string } {
    const end = Number(from ?? this.events.length);
    const start = Math.max(Number(to), end - 2);
    return { events: this.events.slice(start, end), ...(start > Number(to) && { start: String(start) }) };
  }

  async request(request: HttpRequest): Promise<HttpReply> {
    this.requests.push(request);
    const intercepted = this.intercept(request);
    if (intercepted) return intercepted;
    const { path = '', query = new URLSearchParams(), json } = request;
    const last = decodeURIComponent(path.split('/').at(-1) ?? '');
    if (path.includes('/send/')) return this.send(last, json);
    if (last === 'whoami') return answer(200, { user_id: me });
    if (last === 'joined_rooms') return answer(200, { joined_rooms: [room] });
    if (last === 'messages') {
      const { events, start } = this.page(query.get('from'), query.get('to'));
      return answer(200, { chunk: events.toReversed(), end: start });
    }
    if (last === 'sync') {
      const { events, start } = this.page(null, query.get('since'));
      const timeline = { events, limited: start !== undefined, prev_batch: start };
      return answer(200, { next_batch: String(this.events.length), rooms: { join: { [room]: { timeline } } } });
    }
    const event = this.events.find(({ event_id }) => event_id === last);
    return event ? answer(200, event) : answer(404, { errcode: 'M_NOT_FOUND' });
  }

  close(): void {}
}
