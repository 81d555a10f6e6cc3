// What the routes under /api/v1 have in common.
import type { FastifyInstance } from 'fastify';
import { validatorCompiler } from 'fastify-type-provider-zod';
import { z } from 'zod';
import { messageOf } from '../domain/errors.ts';
import { withinStorageDeadline } from '../incidents/storage-deadline.ts';
import { largestPage } from './limits.ts';
import { Refusal } from './refusal.ts';
import { refusal } from './schemas.ts';
import type { Telemetry } from './telemetry.ts';

export const storedId = /^[\da-f]{24}$/;

const badLimit = 'limit must be a whole number, 1 or more.';
const badCursor = 'cursor must be the "next" of an earlier page.';

export function cursorLike(pattern: RegExp): z.ZodOptional<z.ZodString> {
  return z.string(badCursor).regex(pattern, badCursor).optional().describe('The "next" of the page before.');
}

export const paging = {
  limit: z.coerce
    .number(badLimit)
    .int(badLimit)
    .min(1, badLimit)
    .default(50)
    .describe(`A page holds at most ${largestPage}.`),
  cursor: cursorLike(/^([\da-f]{24})?$/),
};

export function apiRefusals(right: string) {
  return {
    401: refusal('No valid token.'),
    403: refusal(`The user cannot ${right}.`),
    503: refusal('The database fails or hangs.'),
  };
}

/** Validates the scope's requests, and keeps its answers out of caches. */
export function asApi(app: FastifyInstance): void {
  app.setValidatorCompiler(validatorCompiler);
  app.setSchemaErrorFormatter(([first]) => new Refusal(400, first?.message ?? 'The request is not valid.'));
  app.addHook('onRequest', async (_request, reply) => {
    reply.header('cache-control', 'no-store');
  });
}

export function fromStore<T>(work: Promise<T>, telemetry: Telemetry): Promise<T> {
  return withinStorageDeadline(work).catch((error: unknown) => {
    telemetry.observe({ type: 'storage-failed', reason: messageOf(error) });
    throw new Refusal(503, 'The database is not available.');
  });
}
