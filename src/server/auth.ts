import { createHash, timingSafeEqual } from 'node:crypto';
import type { FastifyRequest } from 'fastify';
import type { Secret } from '../domain/services.ts';
import { Refusal } from './refusal.ts';

export interface Access {
  webhookToken: Secret;
  apiToken?: Secret | undefined;
  users: readonly { token: Secret; can: readonly string[] }[];
}

/** An `onRequest` hook, which runs before the body is read. */
type Guard = (request: FastifyRequest) => Promise<void>;

function digest(token: string): Buffer {
  return createHash('sha256').update(token.trim()).digest();
}

/** Compares digests, so the time taken tells neither the token's length nor how much of it was right. */
function bears(request: FastifyRequest, token: Secret): boolean {
  const given = /^Bearer +(\S.*)$/i.exec(request.headers.authorization ?? '')?.[1];
  return given !== undefined && timingSafeEqual(digest(given), digest(token()));
}

export function senderOnly({ webhookToken }: Access): Guard {
  return async (request) => {
    if (!bears(request, webhookToken)) throw new Refusal(401, 'Send server.webhookToken as a bearer token.');
  };
}

export function readersOnly({ apiToken, users }: Access): Guard {
  const holders = apiToken ? [{ token: apiToken, can: ['read'] }, ...users] : users;
  return async (request) => {
    if (holders.length === 0) throw new Refusal(401, 'The API is closed. Set server.apiToken to open it.');
    const matched = holders.filter(({ token }) => bears(request, token));
    if (matched.length === 0) throw new Refusal(401, "Send server.apiToken, or a user's token, as a bearer token.");
    if (!matched.some(({ can }) => can.includes('read'))) throw new Refusal(403, 'This user does not have "read".');
  };
}
