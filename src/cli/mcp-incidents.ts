import { LookoutError } from '../domain/errors.ts';
import type { Incident, IncidentPage } from '../domain/incidents.ts';
import type { McpParts } from '../server/mcp-tools.ts';
import { openHttpService } from '../sources/http.ts';
import type { Config } from './config/schema.ts';

const hint = "Connect to the server's own /mcp with its apiToken, or give lookout mcp that server's --config.";
const loopback: Record<string, string> = { '0.0.0.0': '127.0.0.1', '::': '::1' };

/** Incidents come from the API of the configured `lookout serve`. Its database is never opened. */
export function incidentsOfServer({ server: { listen, apiToken }, deadlines }: Config): McpParts['incidents'] {
  const host = loopback[listen.host] ?? listen.host;
  const url = `http://${host.includes(':') ? `[${host}]` : host}:${listen.port}`;

  function refuse(why: string): never {
    throw new LookoutError('input', { message: `Incidents are kept by lookout serve, and ${why}.`, hint });
  }

  async function get<T>(path: string, query?: URLSearchParams): Promise<T | undefined> {
    if (!apiToken) return refuse('server.apiToken is not set here');
    const service = openHttpService({ url, token: apiToken, timeout: deadlines.source }, 64 * 2 ** 20);
    const reply = await service
      .request({ method: 'GET', path: `/api/v1/incidents${path}`, query })
      .finally(service.close);
    if (!reply.answered) return refuse(`${url} ${reply.reason}`);
    if (reply.status === 404) return undefined;
    if (reply.status !== 200) return refuse(`${url} answered ${reply.status}`);
    try {
      return JSON.parse(reply.body) as T;
    } catch {
      return refuse(`the answer of ${url} cannot be read`);
    }
  }

  return {
    get: (id) => get<Incident>(`/${id}`),
    async list({ limit, cursor, state }) {
      const query = new URLSearchParams({ limit: String(limit), ...(cursor && { cursor }), ...(state && { state }) });
      const page = await get<IncidentPage>('', query);
      return page?.items ? page : refuse(`${url} is not one`);
    },
  };
}
