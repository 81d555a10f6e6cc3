import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '@notionhq/client';
import type { HttpAnswer, HttpRequest, HttpService } from '../../domain/http.ts';
import { clip } from '../../domain/text.ts';
import type { Delivery } from '../../domain/work.ts';

type Failure = Exclude<Delivery, { outcome: 'sent' }>;

export class NotionFailure extends Error {
  readonly delivery: Failure;
  readonly status: number;

  constructor(delivery: Failure, status = 0) {
    super(delivery.reason);
    this.delivery = delivery;
    this.status = status;
  }
}

const fixes: Record<number, string> = {
  401: 'Renew postmortems.notion.token.',
  403: "Let the integration read, insert and update content, and check the workspace's block limit.",
  404: 'Check postmortems.notion.database, and share the database with the integration.',
};

/** A message is quoted only where it says what to mend, and cannot echo the token. */
function failureOf({ status, body, retryAfterMs }: HttpAnswer): Failure {
  if (status === 409 || status === 429 || status >= 500) {
    return { outcome: 'retry', reason: `Notion answered ${status}.`, afterMs: retryAfterMs };
  }
  const message = [400, 403].includes(status) ? /"message"\s*:\s*"((?:[^"\\]|\\.)*)"/.exec(body)?.[1] : undefined;
  const said = `Notion answered ${status}${message ? ` (${clip(message)})` : ''}.`;
  return { outcome: 'rejected', reason: `${said} ${fixes[status] ?? 'Check postmortems.notion.'}` };
}

export function failureFrom(error: unknown): Failure {
  if (error instanceof NotionFailure) return error.delivery;
  return { outcome: 'retry', reason: "Notion's answer was not understood, or not waited for." };
}

/** The SDK over Lookout's own HTTP, with `pauseMs` before each request. It never retries: a repeat can make a second page. */
export async function notionClient(service: HttpService, pauseMs: number, signal?: AbortSignal): Promise<Client> {
  const notion = await import('@notionhq/client');
  return new notion.Client({
    notionVersion: '2025-09-03',
    retry: false,
    logger: () => undefined,
    async fetch(address, { method = 'GET', headers, body } = {}) {
      if (pauseMs > 0) await sleep(pauseMs, undefined, { signal });
      const { pathname: path, searchParams: query } = new URL(address);
      const json: unknown = typeof body === 'string' ? JSON.parse(body) : undefined;
      const request = { method: method.toUpperCase() as HttpRequest['method'], path, query, headers, json, signal };
      const reply = await service.request(request);
      if (!reply.answered) throw new NotionFailure({ outcome: 'retry', reason: `Notion ${reply.reason}.` });
      if (reply.status >= 300) throw new NotionFailure(failureOf(reply), reply.status);
      return { ok: true, status: reply.status, headers: {}, text: async () => reply.body };
    },
  });
}

/** The database's data source, and the name of its title property. */
export async function dataSourceOf(client: Client, database: string): Promise<{ id: string; title: string }> {
  const found = await client.databases.retrieve({ database_id: database });
  const id = 'data_sources' in found ? found.data_sources[0]?.id : undefined;
  const source = id ? await client.dataSources.retrieve({ data_source_id: id }) : undefined;
  const title = Object.entries(source?.properties ?? {}).find(([, { type }]) => type === 'title')?.[0];
  if (id && title !== undefined) return { id, title };
  const reason = 'The Notion database has no data source. Name the original database, not a linked view.';
  throw new NotionFailure({ outcome: 'rejected', reason });
}
