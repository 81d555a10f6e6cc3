import type { FastifyInstance } from 'fastify';
import { messageOf } from '../domain/errors.ts';
import type { Pipeline } from '../incidents/pipeline.ts';
import { parseWebhook } from '../incidents/webhook-body.ts';
import { decode } from '../sources/files/text.ts';
import { type Access, senderOnly } from './auth.ts';
import { Refusal } from './refusal.ts';
import type { Telemetry } from './telemetry.ts';

export interface WebhookParts {
  access: Access;
  pipeline: Pick<Pipeline, 'receive'>;
  telemetry: Telemetry;
}

function parseJson(body: Buffer | undefined): unknown {
  // A file saved on Windows and sent with curl may start with a byte order mark, and may be UTF-16.
  try {
    return JSON.parse(decode(body ?? Buffer.alloc(0)));
  } catch {
    // The parser's own message quotes the body, which has not been redacted.
    throw new Refusal(400, 'The body is not JSON. Send an Alertmanager webhook body.');
  }
}

export async function webhookRoutes(
  app: FastifyInstance,
  { access, pipeline, telemetry }: WebhookParts,
): Promise<void> {
  app.addHook('onRequest', senderOnly(access));
  // Scripts send JSON under any Content-Type, or none.
  app.addHook('onRequest', async (request) => {
    request.raw.headers['content-type'] = 'application/octet-stream';
  });
  app.addContentTypeParser('application/octet-stream', { parseAs: 'buffer' }, (_request, body, done) =>
    done(null, body),
  );
  app.addHook('onResponse', async (_request, reply) => telemetry.webhookAnswered(reply.statusCode));

  app.post<{ Body: Buffer | undefined }>('/webhook/alertmanager', async (request, reply) => {
    const alerts = parseWebhook(parseJson(request.body), Date.now());
    const receipt = await pipeline.receive(alerts).catch((error: unknown) => {
      telemetry.observe({ type: 'storage-failed', reason: messageOf(error) });
      // Alertmanager sends again only after a 5xx.
      throw new Refusal(503, 'The alerts could not be stored. Send them again.');
    });
    return reply.code(202).send(receipt);
  });
}
