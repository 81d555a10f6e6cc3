import { z } from 'zod';
import { oneCredential, serviceKeys } from '../service.ts';
import { mapping } from '../values.ts';

export function notifySection(dir: string) {
  const channels = [mapping({ type: z.literal('webhook'), ...serviceKeys(dir) }).superRefine(oneCredential)] as const;
  const types = channels.map((channel) => channel.shape.type.value).join(', ');
  return z.array(
    z.discriminatedUnion('type', channels, {
      error: ({ code }) => (code === 'invalid_union' ? `must be one of: ${types}.` : undefined),
    }),
  );
}
