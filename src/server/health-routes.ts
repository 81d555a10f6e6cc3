import type { FastifyInstance } from 'fastify';
import { z } from 'zod';
import type { Store } from '../domain/work.ts';
import { withinStorageDeadline } from '../incidents/storage-deadline.ts';
import { Refusal } from './refusal.ts';
import { refusal } from './schemas.ts';
import type { Telemetry } from './telemetry.ts';

export type Phase = 'starting' | 'running' | 'stopping';

export interface HealthParts {
  store: Store;
  telemetry: Telemetry;
  phase(): Phase;
}

const probeDeadlineMs = 2000;
const ok = z.object({ status: z.literal('ok') });

const schemas = {
  health: { operationId: 'getHealth', summary: 'Liveness', response: { 200: ok.describe('The process answers.') } },
  readiness: {
    operationId: 'getReadiness',
    summary: 'Readiness',
    response: {
      200: ok.describe('The database has just committed a write.'),
      503: refusal('The database fails or hangs, or the server is starting or stopping.'),
    },
  },
  metrics: {
    operationId: 'getMetrics',
    summary: 'Prometheus metrics',
    produces: ['text/plain'],
    response: { 200: z.string().describe("Prometheus's text format.") },
  },
};

export async function healthRoutes(app: FastifyInstance, { store, telemetry, phase }: HealthParts): Promise<void> {
  let probe: Promise<void> | undefined;

  /** A real write, since a full disk still serves reads. Callers share it, so none pile up behind a hang. */
  function write(): Promise<void> {
    probe ??= store
      .transact(({ inbox }) => inbox.probe(Date.now()))
      .finally(() => {
        probe = undefined;
      });
    return probe;
  }

  app.get('/healthz', { schema: schemas.health }, async () => ({ status: 'ok' }));

  app.get('/readyz', { schema: schemas.readiness }, async () => {
    if (phase() !== 'running') throw new Refusal(503, `The server is ${phase()}.`);
    await withinStorageDeadline(write(), probeDeadlineMs).catch(() => {
      throw new Refusal(503, 'The database is not available.');
    });
    return { status: 'ok' };
  });

  app.get('/metrics', { schema: schemas.metrics }, async (_request, reply) => {
    const { contentType, text } = await telemetry.scrape();
    return reply.type(contentType).send(text);
  });
}
