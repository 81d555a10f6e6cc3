import { z } from 'zod';
import { oneCredential, serviceKeys } from '../service.ts';
import { lowerCase, mapping } from '../values.ts';

function withLowerCaseType(entry: unknown): unknown {
  return entry && typeof entry === 'object' && 'type' in entry ? { ...entry, type: lowerCase(entry.type) } : entry;
}

export function notifySection(dir: string) {
  const channels = [mapping({ type: z.literal('webhook'), ...serviceKeys(dir) }).superRefine(oneCredential)] as const;
  const types = channels.map(({ shape }) => shape.type.value).join(', ');
  const channel = z.discriminatedUnion('type', channels, {
    error: ({ code }) => (code === 'invalid_union' ? `must be one of: ${types}.` : undefined),
  });
  return z.array(z.preprocess(withLowerCaseType, channel));
}
