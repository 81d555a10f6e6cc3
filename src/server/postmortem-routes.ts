import type { FastifyInstance } from 'fastify';
import { z } from 'zod';
import { postmortemMarkdown } from '../channels/render/postmortem.ts';
import { composePostmortem } from '../incidents/postmortems/compose.ts';
import { type RecordStore, recordOf } from '../incidents/postmortems/record.ts';
import { apiRefusals, asApi, fromStore, storedId } from './api.ts';
import { type Access, readersOnly } from './auth.ts';
import { Refusal } from './refusal.ts';
import { refusal } from './schemas.ts';
import type { Telemetry } from './telemetry.ts';

const schema = {
  operationId: 'getPostmortem',
  summary: "Get an incident's postmortem",
  security: [{ apiToken: [] }],
  params: z.object({ id: z.string() }),
  response: {
    200: { description: 'A draft while the incident is open.', content: { 'text/markdown': { schema: z.string() } } },
    404: refusal('There is no such incident.'),
    ...apiRefusals('read'),
  },
};

export async function postmortemRoutes(
  app: FastifyInstance,
  { access, store, telemetry }: { access: Access; store: RecordStore; telemetry: Telemetry },
): Promise<void> {
  asApi(app);
  app.addHook('onRequest', readersOnly(access));

  app.get<{ Params: { id: string } }>('/api/v1/incidents/:id/postmortem', { schema }, async ({ params }, reply) => {
    const record = storedId.test(params.id) && (await fromStore(recordOf(store, params.id), telemetry));
    if (!record) throw new Refusal(404, 'There is no such incident. GET /api/v1/incidents lists them.');
    const postmortem = composePostmortem(record);
    return reply
      .type('text/markdown; charset=utf-8')
      .header('x-content-type-options', 'nosniff')
      .header('content-disposition', `inline; filename="${postmortem.name}.md"`)
      .send(postmortemMarkdown(postmortem));
  });
}
