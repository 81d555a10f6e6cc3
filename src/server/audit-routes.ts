import type { FastifyInstance } from 'fastify';
import { z } from 'zod';
import type { AuditReader } from '../domain/audits.ts';
import { apiRefusals, asApi, fromStore, paging } from './api.ts';
import { type Access, readersOnly } from './auth.ts';
import { largestPage } from './limits.ts';
import { Refusal } from './refusal.ts';
import { refusal, report } from './schemas.ts';
import type { Telemetry } from './telemetry.ts';

interface AuditParts {
  access: Access;
  audits: AuditReader;
  telemetry: Telemetry;
}

const page = z.object(paging);
const byId = z.object({ id: z.string() });

const audit = z
  .looseObject({
    id: z.string().describe('Also the id of its report, and of its card on the task board.'),
    at: report.shape.at,
    clusters: z.array(z.string()),
    namespace: z.string().nullable().describe('Null for whole clusters.'),
    status: report.shape.status,
    summary: z.string(),
    new: z.number(),
    open: z.number().describe('How many findings the previous audit had too.'),
    resolved: z.number(),
    excepted: z.number(),
  })
  .meta({ id: 'Audit' });

const listing = {
  operationId: 'listAudits',
  summary: 'List audits, newest first',
  security: [{ apiToken: [] }],
  querystring: page,
  response: {
    200: z.object({ items: z.array(audit), next: z.string().nullable() }).describe('"next" is null on the last page.'),
    400: refusal('A parameter is not valid.'),
    ...apiRefusals('read'),
  },
};

const reading = {
  operationId: 'getAudit',
  summary: "Read an audit's report",
  security: [{ apiToken: [] }],
  params: byId,
  response: { 200: report, 404: refusal('There is no such audit.'), ...apiRefusals('read') },
};

export async function auditRoutes(app: FastifyInstance, { access, audits, telemetry }: AuditParts): Promise<void> {
  asApi(app);
  app.addHook('onRequest', readersOnly(access));
  app.get<{ Querystring: z.output<typeof page> }>('/api/v1/audits', { schema: listing }, ({ query }) =>
    fromStore(audits.list({ ...query, limit: Math.min(query.limit, largestPage) }), telemetry),
  );
  app.get<{ Params: z.output<typeof byId> }>('/api/v1/audits/:id', { schema: reading }, async ({ params }) => {
    const found = await fromStore(audits.report(params.id), telemetry);
    if (!found) throw new Refusal(404, 'There is no such audit.');
    return found;
  });
}
