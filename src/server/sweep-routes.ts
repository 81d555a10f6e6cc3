import type { FastifyInstance } from 'fastify';
import { z } from 'zod';
import type { SweepReader } from '../domain/sweeps.ts';
import { apiRefusals, asApi, fromStore, paging } from './api.ts';
import { type Access, readersOnly } from './auth.ts';
import { largestPage } from './limits.ts';
import { refusal, report } from './schemas.ts';
import type { Telemetry } from './telemetry.ts';

interface SweepParts {
  access: Access;
  sweeps: SweepReader;
  telemetry: Telemetry;
}

const page = z.object(paging);

const sweep = z
  .looseObject({
    id: z.string().describe('Also the id of the incident that holds its report.'),
    cluster: z.string(),
    namespace: z.string().nullable().describe('Null for the whole cluster.'),
    at: report.shape.at,
    status: report.shape.status,
    summary: z.string(),
    new: z.number(),
    open: z.number().describe('How many findings the previous sweep had too.'),
    resolved: z.number(),
    changed: z.boolean(),
    silent: z.boolean().describe('Whether sweep.quiet kept it from the channels.'),
  })
  .meta({ id: 'Sweep' });

const listing = {
  operationId: 'listSweeps',
  summary: 'List sweeps, newest first',
  security: [{ apiToken: [] }],
  querystring: page,
  response: {
    200: z.object({ items: z.array(sweep), next: z.string().nullable() }).describe('"next" is null on the last page.'),
    400: refusal('A parameter is not valid.'),
    ...apiRefusals('read'),
  },
};

export async function sweepRoutes(app: FastifyInstance, { access, sweeps, telemetry }: SweepParts): Promise<void> {
  asApi(app);
  app.addHook('onRequest', readersOnly(access));
  app.get<{ Querystring: z.output<typeof page> }>('/api/v1/sweeps', { schema: listing }, ({ query }) =>
    fromStore(sweeps.list({ ...query, limit: Math.min(query.limit, largestPage) }), telemetry),
  );
}
