import type { FastifyError, FastifyInstance, FastifyRequest } from 'fastify';
import type { z } from 'zod';
import type { Store } from '../domain/work.ts';
import { createMemoryDesk, type Declined, type MemoryDesk } from '../knowledge/memory/curate.ts';
import { parsePastIncidents } from '../sources/files/past-incidents/read.ts';
import { decode } from '../sources/files/text.ts';
import { asApi, fromStore } from './api.ts';
import { type Access, callerWith, readersOnly } from './auth.ts';
import { parseJsonBody } from './json-body.ts';
import { bodyLimitMiB, largestPage } from './limits.ts';
import { type correctionBody, type memoryQuery, memorySchemas, type noteBody } from './memory-routes-schemas.ts';
import { Refusal } from './refusal.ts';
import type { Telemetry } from './telemetry.ts';

export interface MemoryParts {
  access: Access;
  store: Store;
  redact: readonly RegExp[];
  telemetry: Telemetry;
}

type ById = { Params: { id: string } };

const statuses: Record<Declined['declined'], number> = {
  invalid: 400,
  unknown: 404,
  conflict: 409,
  busy: 429,
  unavailable: 503,
};

export async function granted<T extends object>(work: Promise<T | Declined>): Promise<T> {
  const result = await work;
  if ('declined' in result) throw new Refusal(statuses[result.declined], result.reason);
  return result;
}

async function readBody(_request: FastifyRequest, body: Buffer): Promise<unknown> {
  try {
    return body.length === 0 ? undefined : parseJsonBody(body);
  } catch {
    throw new Refusal(400, 'The body is not a plain JSON object. GET /openapi.json describes it.');
  }
}

/** The deadline holds for each call to the database, since an import makes many. */
export function deskOf({ store, redact, telemetry }: MemoryParts): MemoryDesk {
  return createMemoryDesk({
    store: {
      transact: (work) => fromStore(store.transact(work), telemetry),
      memory: {
        get: (id) => fromStore(store.memory.get(id), telemetry),
        withFingerprint: (fingerprint) => fromStore(store.memory.withFingerprint(fingerprint), telemetry),
        list: (page) => fromStore(store.memory.list(page), telemetry),
      },
    },
    redact,
    observe: telemetry.observe,
  });
}

export async function memoryRoutes(app: FastifyInstance, parts: MemoryParts): Promise<void> {
  const desk = deskOf(parts);
  const reading = { onRequest: readersOnly(parts.access) };
  const changing = { onRequest: async (request: FastifyRequest) => void curator(request) };

  function curator(request: FastifyRequest): string {
    return callerWith('curate', request, parts.access).name ?? '';
  }

  asApi(app);
  // `curl -d` labels anything as a form.
  app.removeAllContentTypeParsers();
  app.addContentTypeParser('*', { parseAs: 'buffer' }, readBody);
  app.setErrorHandler((error: FastifyError) => {
    if (error.statusCode !== 413) throw error;
    throw new Refusal(413, `The body is larger than ${bodyLimitMiB} MiB. Import a large file in parts.`);
  });

  app.get<{ Querystring: z.output<typeof memoryQuery> }>(
    '/api/v1/memory',
    { ...reading, schema: memorySchemas.list },
    ({ query }) => desk.list({ ...query, limit: Math.min(query.limit, largestPage) }),
  );

  app.get<ById>('/api/v1/memory/:id', { ...reading, schema: memorySchemas.get }, ({ params }) =>
    granted(desk.get(params.id)),
  );

  app.post<{ Body: z.output<typeof noteBody> }>(
    '/api/v1/memory/notes',
    { ...changing, schema: memorySchemas.note },
    async (request, reply) => {
      const entry = await granted(desk.note(request.body, curator(request)));
      return reply.code(201).header('location', `/api/v1/memory/${entry.id}`).send(entry);
    },
  );

  app.post<ById>('/api/v1/memory/:id/confirm', { ...changing, schema: memorySchemas.confirm }, (request) =>
    granted(desk.confirm(request.params.id, curator(request))),
  );

  app.post<ById & { Body: z.output<typeof correctionBody> }>(
    '/api/v1/memory/:id/correct',
    { ...changing, schema: memorySchemas.correct },
    (request) => {
      const [{ params, body }, by] = [request, curator(request)];
      return granted('text' in body ? desk.correct(params.id, body.text, by) : desk.markWrong(params.id, by));
    },
  );

  app.delete<ById>('/api/v1/memory/:id', { ...changing, schema: memorySchemas.forget }, (request) =>
    granted(desk.forget(request.params.id, curator(request))),
  );

  app.register(async (files) => {
    files.removeAllContentTypeParsers();
    files.addContentTypeParser('*', { parseAs: 'buffer' }, async (_: FastifyRequest, body: Buffer) => decode(body));
    files.post<{ Body: string | undefined }>(
      '/api/v1/memory/import',
      { ...changing, schema: memorySchemas.import },
      (request) => granted(desk.import(parsePastIncidents(request.body ?? '', 'the body'), curator(request))),
    );
  });
}
