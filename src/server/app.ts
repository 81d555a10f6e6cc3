import Fastify, { type FastifyError, type FastifyInstance } from 'fastify';
import { LookoutError } from '../domain/errors.ts';
import type { Store } from '../domain/work.ts';
import { incidentRoutes } from './incident-routes.ts';
import { Refusal } from './refusal.ts';
import { type WebhookParts, webhookRoutes } from './webhook-routes.ts';

const bodyLimitMiB = 4;

function refusalFor(error: FastifyError): Refusal | undefined {
  if (error instanceof Refusal) return error;
  if (error instanceof LookoutError) return new Refusal(400, error.message);
  const { statusCode = 500 } = error;
  if (statusCode === 413) {
    return new Refusal(413, `The body is larger than ${bodyLimitMiB} MiB. Set max_alerts, or group by more labels.`);
  }
  return statusCode < 500 ? new Refusal(statusCode, 'The request could not be read.') : undefined;
}

export function createApp(parts: WebhookParts & { store: Store }): FastifyInstance {
  const { access, store, telemetry } = parts;
  // Fastify's logger stays off: it would write each request's URL, where a careless client may put a token.
  const app = Fastify({ bodyLimit: bodyLimitMiB * 2 ** 20, requestTimeout: 30_000 });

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
    reply.code(404).send({ error: 'There is no such route. Alerts go to POST /webhook/alertmanager.' }),
  );

  app.register(webhookRoutes, parts);
  app.register(incidentRoutes, { access, incidents: store.incidents });

  app.get('/healthz', async () => ({ status: 'ok' }));
  app.get('/readyz', async () => {
    await store
      .transact(({ incidents }) => incidents.latest(''))
      .catch(() => {
        throw new Refusal(503, 'The database is not available.');
      });
    return { status: 'ok' };
  });
  app.get('/metrics', async (_request, reply) => {
    const { contentType, text } = await telemetry.scrape();
    return reply.type(contentType).send(text);
  });
  return app;
}
