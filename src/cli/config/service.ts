import { existsSync } from 'node:fs';
import { z } from 'zod';
import type { ServiceConfig } from '../../domain/services.ts';
import { secret } from './secret.ts';
import { filePath, httpUrl, mapping, text, timeLimit } from './values.ts';

export const headerName = /^[\w!#$%&'*+.^`|~-]+$/;

/** The keys that every outside service takes. Spread them into a mapping, and refine it with `oneCredential`. */
export function serviceKeys(dir: string) {
  return {
    url: httpUrl.describe('Where the service listens.'),
    token: secret(dir).optional().describe('Sent as a bearer token.'),
    basicAuth: mapping({ username: text, password: secret(dir) })
      .optional()
      .describe('HTTP basic authentication, instead of a token.'),
    headers: z
      .record(z.string(), secret(dir))
      .refine((headers) => Object.keys(headers).every((name) => headerName.test(name)), 'has an invalid header name.')
      .optional()
      .describe('Sent with each request.'),
    caFile: filePath(dir)
      .refine(existsSync, 'names a file that does not exist.')
      .optional()
      .describe('A PEM bundle of the certificate authorities to trust.'),
    timeout: timeLimit.prefault('10s').describe('How long one request may take.'),
  };
}

export function oneCredential(service: ServiceConfig, context: z.RefinementCtx): void {
  if (service.token && service.basicAuth) {
    context.addIssue({ code: 'custom', message: 'has both token and basicAuth. Keep one.' });
  }
}
