import type { FastifyInstance, FastifyRequest } from 'fastify';
import type { z } from 'zod';
import type { Declined, Run, RunDesk } from '../incidents/runs/desk.ts';
import { asApi, fromStore } from './api.ts';
import { type Access, callerWith, needs } from './auth.ts';
import { parseJsonBody } from './json-body.ts';
import { largestPage } from './limits.ts';
import { Refusal } from './refusal.ts';
import { type decisionBody, type questionBody, runSchemas, type runsQuery } from './run-schemas.ts';
import type { Telemetry } from './telemetry.ts';

export interface RunParts {
  access: Access;
  runs: RunDesk;
  telemetry: Telemetry;
}

type ById = { Params: { id: string } };

export const statuses: Record<Declined['declined'], number> = {
  invalid: 400,
  forbidden: 403,
  unknown: 404,
  conflict: 409,
  busy: 429,
};

export async function readBody(_request: FastifyRequest, body: Buffer): Promise<unknown> {
  try {
    return parseJsonBody(body);
  } catch {
    throw new Refusal(400, 'The body is not a plain JSON object. GET /openapi.json describes it.');
  }
}

export async function runRoutes(app: FastifyInstance, { access, runs, telemetry }: RunParts): Promise<void> {
  asApi(app);
  // `curl -d` labels JSON as a form.
  app.removeAllContentTypeParsers();
  app.addContentTypeParser('*', { parseAs: 'buffer' }, readBody);

  async function granted(work: Promise<Run | Declined>): Promise<Run> {
    const result = await fromStore(work, telemetry);
    if ('declined' in result) throw new Refusal(statuses[result.declined], result.reason);
    return result;
  }

  app.post<{ Body: z.output<typeof questionBody> }>(
    '/api/v1/ask',
    { schema: runSchemas.ask, onRequest: needs('ask', access) },
    async (request, reply) => {
      const run = await granted(runs.ask(request.body, callerWith('ask', request, access)));
      return reply.code(202).header('location', `/api/v1/runs/${run.id}`).send(run);
    },
  );

  app.get<{ Querystring: z.output<typeof runsQuery> }>(
    '/api/v1/runs',
    { schema: runSchemas.list, onRequest: needs('read', access) },
    ({ query }) => fromStore(runs.list({ ...query, limit: Math.min(query.limit, largestPage) }), telemetry),
  );

  app.get<ById>('/api/v1/runs/:id', { schema: runSchemas.get, onRequest: needs('read', access) }, ({ params }) =>
    granted(runs.get(params.id)),
  );

  app.post<ById & { Body: z.output<typeof decisionBody> }>(
    '/api/v1/runs/:id/approval',
    { schema: runSchemas.decide, onRequest: needs('approve', access) },
    (request) => granted(runs.decide(request.params.id, request.body, callerWith('approve', request, access))),
  );
}
