import swagger from '@fastify/swagger';
import type { FastifyInstance } from 'fastify';
import { jsonSchemaTransform, jsonSchemaTransformObject } from 'fastify-type-provider-zod';
import { z } from 'zod';
import { signatureHeader } from './auth.ts';

const securitySchemes = {
  webhookToken: { type: 'http', scheme: 'bearer', description: 'server.webhookToken' },
  webhookSignature: {
    type: 'apiKey',
    in: 'header',
    name: signatureHeader,
    description:
      'HMAC-SHA256 of the raw body under server.webhookHmacSecret, in hex. ' +
      'With server.webhookTimestampHeader, of "<Unix seconds>:<body>".',
  },
  apiToken: {
    type: 'http',
    scheme: 'bearer',
    description: 'server.apiToken, or the token of a user who has the right',
  },
} as const;

/** The library adds a twin of each named schema for requests, and only answers use them. */
const withAnswerSchemas: typeof jsonSchemaTransformObject = (input) => {
  const document = jsonSchemaTransformObject(input);
  const { schemas = {} } = (document as { components?: { schemas?: Record<string, unknown> } }).components ?? {};
  for (const name of Object.keys(schemas)) if (name.endsWith('Input')) delete schemas[name];
  return document;
};

/** Serves a document of the routes that are registered after this call. */
export function describeRoutes(app: FastifyInstance): void {
  app.register(swagger, {
    openapi: { openapi: '3.1.0', info: { title: 'Lookout', version: '1' }, components: { securitySchemes } },
    transform: jsonSchemaTransform,
    transformObject: withAnswerSchemas,
  });
  const response = { 200: z.looseObject({}).describe('OpenAPI 3.1.') };
  const schema = { operationId: 'getOpenApi', summary: 'This document', response };
  app.register(async (scope) => scope.get('/openapi.json', { schema }, async () => app.swagger()));
}
