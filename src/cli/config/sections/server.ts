import { z } from 'zod';
import { defaultListen } from '../defaults.ts';
import { secret } from '../secret.ts';
import { headerName } from '../service.ts';
import { httpUrl, lowerCase, mapping, reject, text, uniqueNames } from '../values.ts';

const listenForm = 'must be HOST:PORT, such as "127.0.0.1:8080", or ":8080" for every address.';

/** A bare port stays on this machine; `:PORT` means every address, as it does for Prometheus. */
const listen = z.union([z.string(), z.int()], { error: listenForm }).transform((value, context) => {
  const [, ipv6, name, port] = /^(?:(?:\[([\da-f:.]+)\]|([\w.-]*)):)?(\d{1,5})$/i.exec(String(value)) ?? [];
  if (port === undefined || Number(port) > 65_535) return reject(context, listenForm);
  return { host: ipv6 ?? (name === '' ? '0.0.0.0' : (name ?? '127.0.0.1')), port: Number(port) };
});

export function serverSection(dir: string) {
  const user = mapping({
    name: text,
    token: secret(dir),
    can: z.array(z.preprocess(lowerCase, z.enum(['read', 'ask', 'curate', 'approve']))).default(['read']),
  });
  return mapping({
    listen: listen.prefault(defaultListen).describe('The address and port to listen on.'),
    publicUrl: httpUrl.optional().describe('Where people reach this server.'),
    webhookToken: secret(dir).optional().describe('The bearer token that Alertmanager sends. Opens the webhook only.'),
    webhookHmacSecret: secret(dir).optional().describe('The key that senders sign webhook bodies with (HMAC-SHA256).'),
    webhookTimestampHeader: text
      .regex(headerName, 'is not a valid header name.')
      .optional()
      .describe('The header with the time of signing, which the signature then covers.'),
    apiToken: secret(dir).optional().describe('The bearer token that reads the API.'),
    users: z.array(user).superRefine(uniqueNames).default([]).describe('Named API tokens, and what each may do.'),
    requireReadOnlyIdentity: z
      .boolean({ error: 'must be true or false, without quotes.' })
      .default(false)
      .describe('Use a cluster only once it confirms that the identity can neither write nor read Secrets.'),
  }).refine((server) => server.webhookHmacSecret || !server.webhookTimestampHeader, {
    path: ['webhookTimestampHeader'],
    message: 'has no effect without server.webhookHmacSecret. Set that too.',
  });
}
