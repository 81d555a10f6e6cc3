import type { FastifyInstance, FastifyRequest } from 'fastify';
import { z } from 'zod';
import manifest from '../../package.json' with { type: 'json' };
import type { ClusterSource } from '../domain/ports.ts';
import type { Session } from '../domain/views.ts';
import { type Access, type Credentials, callerWith, holds, rights } from './auth.ts';
import { Refusal } from './refusal.ts';
import { closeSession, isBehindHttps, openSession } from './session.ts';

export interface SessionParts {
  access: Access;
  clusters: readonly ClusterSource[];
  hasModel: boolean;
}

const path = '/ui/api/session';
const noToken = 'Send {"token": "..."}.';
const signIn = z.object({ token: z.string(noToken).trim().min(1, noToken) }, noToken);

export function sessionRoutes(app: FastifyInstance, { access, clusters, hasModel }: SessionParts): void {
  const secure = ({ headers }: FastifyRequest): boolean => isBehindHttps(headers, access.publicUrl);

  function describe(credentials: Credentials): Session {
    const { name } = callerWith('read', credentials, access);
    const can = rights.filter((right) => holds(right, credentials, access));
    return { name, can, clusters: clusters.map((each) => each.name), hasModel, version: manifest.version };
  }

  function describeToken(token: string): Session {
    try {
      return describe({ method: 'POST', url: path, headers: { authorization: `Bearer ${token}` } });
    } catch (error) {
      const open = access.apiToken !== undefined || access.users.length > 0;
      if (!open || !(error instanceof Refusal) || error.statusCode !== 401) throw error;
      throw new Refusal(401, "That is not a valid token. Use server.apiToken, or a user's token.");
    }
  }

  app.post<{ Body: z.output<typeof signIn> }>(
    path,
    { schema: { hide: true, body: signIn } },
    async (request, reply) => {
      const session = describeToken(request.body.token);
      reply.header('set-cookie', openSession(request.body.token, secure(request)));
      return session;
    },
  );

  app.get(path, { schema: { hide: true } }, async (request) => describe(request));

  app.delete(path, { schema: { hide: true } }, async (request, reply) => {
    reply.header('set-cookie', closeSession(secure(request)));
    return {};
  });
}
