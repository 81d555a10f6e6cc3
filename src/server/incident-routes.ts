import type { FastifyInstance } from 'fastify';
import { z } from 'zod';
import type { IncidentReader } from '../domain/incidents.ts';
import { apiRefusals, asApi, fromStore, paging, storedId } from './api.ts';
import { type Access, readersOnly } from './auth.ts';
import { largestPage } from './limits.ts';
import { Refusal } from './refusal.ts';
import { incident, incidentStates, refusal } from './schemas.ts';
import type { Telemetry } from './telemetry.ts';

interface IncidentParts {
  access: Access;
  incidents: IncidentReader;
  telemetry: Telemetry;
}

const page = z.object({
  ...paging,
  state: z.enum(incidentStates, 'state must be "open" or "resolved".').optional(),
});

const security = [{ apiToken: [] }];
const refusals = apiRefusals('read');

const listing = {
  operationId: 'listIncidents',
  summary: 'List incidents, newest first',
  security,
  querystring: page,
  response: {
    200: z
      .object({ items: z.array(incident), next: z.string().nullable() })
      .describe('"next" is null on the last page.'),
    400: refusal('A parameter is not valid.'),
    ...refusals,
  },
};

const single = {
  operationId: 'getIncident',
  summary: 'Get one incident',
  security,
  params: z.object({ id: z.string() }),
  response: { 200: incident, 404: refusal('There is no such incident.'), ...refusals },
};

export async function incidentRoutes(app: FastifyInstance, parts: IncidentParts): Promise<void> {
  const { access, incidents, telemetry } = parts;
  asApi(app);
  app.addHook('onRequest', readersOnly(access));

  app.get<{ Querystring: z.output<typeof page> }>('/api/v1/incidents', { schema: listing }, ({ query }) =>
    fromStore(incidents.list({ ...query, limit: Math.min(query.limit, largestPage) }), telemetry),
  );

  app.get<{ Params: { id: string } }>('/api/v1/incidents/:id', { schema: single }, async ({ params: { id } }) => {
    const found = storedId.test(id) && (await fromStore(incidents.get(id), telemetry));
    if (!found) throw new Refusal(404, 'There is no such incident. GET /api/v1/incidents lists them.');
    return found;
  });
}
