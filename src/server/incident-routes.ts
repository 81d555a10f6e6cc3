import type { FastifyInstance } from 'fastify';
import { validatorCompiler } from 'fastify-type-provider-zod';
import { z } from 'zod';
import { messageOf } from '../domain/errors.ts';
import type { IncidentReader } from '../domain/incidents.ts';
import { withinStorageDeadline } from '../incidents/storage-deadline.ts';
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

const badLimit = 'limit must be a whole number, 1 or more.';
const badCursor = 'cursor must be the "next" of an earlier page.';
const idPattern = /^[\da-f]{24}$/;

const page = z.object({
  limit: z.coerce
    .number(badLimit)
    .int(badLimit)
    .min(1, badLimit)
    .default(50)
    .describe(`A page holds at most ${largestPage}.`),
  cursor: z
    .string(badCursor)
    .regex(/^([\da-f]{24})?$/, badCursor)
    .optional()
    .describe('The "next" of the page before.'),
  state: z.enum(incidentStates, 'state must be "open" or "resolved".').optional(),
});

const security = [{ apiToken: [] }];
const refusals = {
  401: refusal('No valid token.'),
  403: refusal('The user cannot read.'),
  503: refusal('The database fails or hangs.'),
};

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
  app.setValidatorCompiler(validatorCompiler);
  app.setSchemaErrorFormatter(([first]) => new Refusal(400, first?.message ?? 'The request is not valid.'));
  app.addHook('onRequest', readersOnly(access));
  app.addHook('onRequest', async (_request, reply) => {
    reply.header('cache-control', 'no-store');
  });

  function stored<T>(read: Promise<T>): Promise<T> {
    return withinStorageDeadline(read).catch((error: unknown) => {
      telemetry.observe({ type: 'storage-failed', reason: messageOf(error) });
      throw new Refusal(503, 'The database is not available.');
    });
  }

  app.get<{ Querystring: z.output<typeof page> }>('/api/v1/incidents', { schema: listing }, ({ query }) =>
    stored(incidents.list({ ...query, limit: Math.min(query.limit, largestPage) })),
  );

  app.get<{ Params: { id: string } }>('/api/v1/incidents/:id', { schema: single }, async ({ params: { id } }) => {
    const found = idPattern.test(id) && (await stored(incidents.get(id)));
    if (!found) throw new Refusal(404, 'There is no such incident. GET /api/v1/incidents lists them.');
    return found;
  });
}
