import Fastify, { type FastifyError, type FastifyInstance } from 'fastify';
import { LookoutError } from '../domain/errors.ts';
import { auditRoutes } from './audit-routes.ts';
import { type HealthParts, healthRoutes } from './health-routes.ts';
import { incidentRoutes } from './incident-routes.ts';
import { bodyLimitMiB } from './limits.ts';
import { mcpRoutes } from './mcp-routes.ts';
import type { McpParts } from './mcp-tools.ts';
import { type MemoryParts, memoryRoutes } from './memory-routes.ts';
import { describeRoutes } from './openapi.ts';
import { postmortemRoutes } from './postmortem-routes.ts';
import { type ProposalParts, proposalRoutes } from './proposal-routes.ts';
import { Refusal } from './refusal.ts';
import { type RunParts, runRoutes } from './run-routes.ts';
import { sweepRoutes } from './sweep-routes.ts';
import { type TaskParts, taskRoutes } from './task-routes.ts';
import { pageRoutes } from './ui-page.ts';
import { type UiParts, uiRoutes } from './ui-routes.ts';
import { type WebhookParts, webhookRoutes } from './webhook-routes.ts';

function refusalFor(error: FastifyError): Refusal | undefined {
  if (error instanceof Refusal) return error;
  if (error instanceof LookoutError) return new Refusal(400, error.message);
  const { statusCode = 500 } = error;
  if (statusCode === 413) {
    return new Refusal(413, `The body is larger than ${bodyLimitMiB} MiB. Set max_alerts, or group by more labels.`);
  }
  return statusCode < 500 ? new Refusal(statusCode, 'The request could not be read.') : undefined;
}

export function createApp(
  parts: WebhookParts & HealthParts & RunParts & TaskParts & ProposalParts & MemoryParts & UiParts & { mcp: McpParts },
): FastifyInstance {
  const { store, telemetry } = parts;
  // Fastify's logger stays off: it would write each request's URL, where a careless client may put a token.
  const app = Fastify({ bodyLimit: bodyLimitMiB * 2 ** 20, requestTimeout: 30_000, return503OnClosing: false });

  app.setErrorHandler((error: FastifyError, request, reply) => {
    const refusal = refusalFor(error);
    const { statusCode: status, message } = refusal ?? new Refusal(500, "The request failed. See the server's log.");
    const fields = { route: request.routeOptions.url, from: request.ip, status };
    if (refusal) telemetry.log.warn(fields, 'Request refused');
    else telemetry.log.error({ ...fields, reason: error.message }, 'Request failed');
    if (status === 401) reply.header('www-authenticate', 'Bearer');
    // A client that is still sending would see a reset in place of the answer. The rest of its body is discarded.
    if (status === 413) reply.removeHeader('connection');
    return reply.code(status).send({ error: message });
  });
  app.setNotFoundHandler((_request, reply) =>
    reply
      .code(404)
      .send({ error: 'There is no such route. Alerts go to POST /webhook/alertmanager or /webhook/grafana.' }),
  );

  // Answers are written as they are. The schemas describe them, and the tests hold the two together.
  app.setSerializerCompiler(() => (answer) => JSON.stringify(answer));

  describeRoutes(app);
  app.register(webhookRoutes, parts);
  app.register(incidentRoutes, { ...parts, incidents: store.incidents });
  app.register(postmortemRoutes, parts);
  app.register(runRoutes, parts);
  app.register(taskRoutes, parts);
  app.register(proposalRoutes, parts);
  app.register(sweepRoutes, { ...parts, sweeps: store.sweeps });
  app.register(auditRoutes, { ...parts, audits: store.audits });
  app.register(memoryRoutes, parts);
  app.register(mcpRoutes, parts);
  app.register(uiRoutes, parts);
  app.register(pageRoutes, parts);
  app.register(healthRoutes, parts);
  return app;
}
