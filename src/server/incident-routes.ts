import type { FastifyInstance } from 'fastify';
import { validatorCompiler, type ZodTypeProvider } from 'fastify-type-provider-zod';
import { z } from 'zod';
import type { IncidentReader } from '../domain/incidents.ts';
import { type Access, readersOnly } from './auth.ts';
import { Refusal } from './refusal.ts';

export interface IncidentParts {
  access: Access;
  incidents: IncidentReader;
}

const largestPage = 200;
const badLimit = 'limit must be a whole number, 1 or more.';
const badCursor = 'cursor must be the "next" of an earlier page.';

const page = z.object({
  limit: z.coerce.number(badLimit).int(badLimit).min(1, badLimit).default(50),
  cursor: z
    .string(badCursor)
    .regex(/^([\da-f]{24})?$/, badCursor)
    .optional(),
});

export async function incidentRoutes(scope: FastifyInstance, { access, incidents }: IncidentParts): Promise<void> {
  const app = scope.withTypeProvider<ZodTypeProvider>();
  app.setValidatorCompiler(validatorCompiler);
  app.setSchemaErrorFormatter(([first]) => new Refusal(400, first?.message ?? 'The request is not valid.'));
  app.addHook('onRequest', readersOnly(access));
  app.addHook('onRequest', async (_request, reply) => {
    reply.header('cache-control', 'no-store');
  });

  app.get('/api/v1/incidents', { schema: { querystring: page } }, ({ query }) =>
    incidents.list({ limit: Math.min(query.limit, largestPage), cursor: query.cursor }),
  );

  app.get('/api/v1/incidents/:id', { schema: { params: z.object({ id: z.string() }) } }, async ({ params }) => {
    const incident = await incidents.get(params.id);
    if (!incident) throw new Refusal(404, 'There is no such incident. GET /api/v1/incidents lists them.');
    return incident;
  });
}
