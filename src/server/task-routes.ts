import type { FastifyInstance, FastifyRequest } from 'fastify';
import type { z } from 'zod';
import type { TaskTree } from '../domain/tasks.ts';
import type { TaskDesk } from '../fleet/board/desk.ts';
import type { Declined } from '../incidents/runs/desk.ts';
import { asApi, fromStore, storedId } from './api.ts';
import { type Access, callerWith, needs } from './auth.ts';
import { largestPage } from './limits.ts';
import { Refusal } from './refusal.ts';
import { readBody, statuses } from './run-routes.ts';
import {
  type replyBody,
  type taskBody,
  type taskDecisionBody,
  taskSchemas,
  type tasksQuery,
} from './task-routes-schemas.ts';
import type { Telemetry } from './telemetry.ts';

export interface TaskParts {
  access: Access;
  tasks: TaskDesk;
  telemetry: Telemetry;
}

type ById = { Params: { id: string } };

function idOf({ params: { id } }: FastifyRequest<ById>): string {
  if (storedId.test(id)) return id;
  throw new Refusal(404, 'There is no such task.');
}

export async function taskRoutes(app: FastifyInstance, { access, tasks, telemetry }: TaskParts): Promise<void> {
  asApi(app);
  // `curl -d` labels JSON as a form, and some clients label a cancellation's empty body as JSON.
  app.removeAllContentTypeParsers();
  app.addContentTypeParser('*', { parseAs: 'buffer' }, async (request: FastifyRequest, body: Buffer) =>
    body.length > 0 ? readBody(request, body) : undefined,
  );

  async function granted(work: Promise<TaskTree | Declined>): Promise<TaskTree> {
    const result = await fromStore(work, telemetry);
    if ('declined' in result) throw new Refusal(statuses[result.declined], result.reason);
    return result;
  }

  app.post<{ Body: z.output<typeof taskBody> }>(
    '/api/v1/tasks',
    { schema: taskSchemas.add, onRequest: needs('ask', access) },
    async (request, reply) => {
      const task = await granted(tasks.add(request.body, callerWith('ask', request, access)));
      return reply.code(202).header('location', `/api/v1/tasks/${task.id}`).send(task);
    },
  );

  app.get<{ Querystring: z.output<typeof tasksQuery> }>(
    '/api/v1/tasks',
    { schema: taskSchemas.list, onRequest: needs('read', access) },
    ({ query }) => fromStore(tasks.list({ ...query, limit: Math.min(query.limit, largestPage) }), telemetry),
  );

  app.get<ById>('/api/v1/tasks/:id', { schema: taskSchemas.get, onRequest: needs('read', access) }, (request) =>
    granted(tasks.get(idOf(request))),
  );

  app.post<ById & { Body: z.output<typeof replyBody> }>(
    '/api/v1/tasks/:id/reply',
    { schema: taskSchemas.reply, onRequest: needs('ask', access) },
    (request) => granted(tasks.reply(idOf(request), request.body.text, callerWith('ask', request, access))),
  );

  app.post<ById>(
    '/api/v1/tasks/:id/cancel',
    { schema: taskSchemas.cancel, onRequest: needs('ask', access) },
    (request) => granted(tasks.cancel(idOf(request), callerWith('ask', request, access))),
  );

  app.post<ById & { Body: z.output<typeof taskDecisionBody> }>(
    '/api/v1/tasks/:id/approval',
    { schema: taskSchemas.decide, onRequest: needs('approve', access) },
    (request) => granted(tasks.decide(idOf(request), request.body, callerWith('approve', request, access))),
  );
}
