import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { messageOf } from '../domain/errors.ts';
import { count } from '../domain/text.ts';
import type { Pipeline, Receipt } from '../incidents/pipeline.ts';
import { parseWebhook, sizeOfWebhook } from '../incidents/webhook-body.ts';
import { type Access, type BodyCheck, checkSender } from './auth.ts';
import { parseJsonBody } from './json-body.ts';
import { mostAlerts } from './limits.ts';
import { Refusal } from './refusal.ts';
import type { Telemetry } from './telemetry.ts';
import { webhookSchemas } from './webhook-schemas.ts';

export interface WebhookParts {
  access: Access;
  pipeline: Pick<Pipeline, 'receive'>;
  telemetry: Telemetry;
}

type Webhook = { Body: Buffer | undefined };

/** Every alert of a storm passes here, so the hooks take callbacks and make no promises. */
export async function webhookRoutes(
  app: FastifyInstance,
  { access, pipeline, telemetry }: WebhookParts,
): Promise<void> {
  const bodyChecks = new WeakMap<FastifyRequest, BodyCheck>();

  app.addHook('onRequest', (request, _reply, done) => {
    const check = checkSender(request.headers, access);
    if (check) bodyChecks.set(request, check);
    // Scripts send JSON under any Content-Type, or none.
    request.raw.headers['content-type'] = 'application/octet-stream';
    done();
  });
  app.addContentTypeParser('application/octet-stream', { parseAs: 'buffer' }, (_request, body, done) =>
    done(null, body),
  );
  app.addHook('onResponse', (_request, reply, done) => {
    telemetry.webhookAnswered(reply.statusCode);
    done();
  });
  // The schemas describe the bodies. parseWebhook checks them, here as for a file.
  app.setValidatorCompiler(() => () => true);

  async function take(request: FastifyRequest<Webhook>, reply: FastifyReply): Promise<Receipt> {
    const bytes = request.body ?? Buffer.alloc(0);
    bodyChecks.get(request)?.(bytes);
    const body = parseJsonBody(bytes);
    const { sent, truncated } = sizeOfWebhook(body);
    if (sent > mostAlerts) {
      throw new Refusal(413, `The body holds more than ${count(mostAlerts, 'alert')}. Send them in several requests.`);
    }
    const alerts = parseWebhook(body, Date.now());
    try {
      const receipt = await pipeline.receive(alerts);
      if (truncated > 0) telemetry.observe({ type: 'alerts-truncated', alerts: truncated });
      reply.code(202);
      return receipt;
    } catch (error) {
      telemetry.observe({ type: 'storage-failed', reason: messageOf(error) });
      // Alertmanager sends again only after a 5xx.
      throw new Refusal(503, 'The alerts could not be stored. Send them again.');
    }
  }

  app.post<Webhook>('/webhook/alertmanager', { schema: webhookSchemas.alertmanager }, take);
  app.post<Webhook>('/webhook/grafana', { schema: webhookSchemas.grafana }, take);
}
