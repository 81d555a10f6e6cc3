import { oneCredential, serviceKeys } from '../service.ts';
import { mapping, positiveDuration, text, timeLimit } from '../values.ts';

export function memorySection(dir: string) {
  const embeddings = mapping({
    ...serviceKeys(dir),
    name: text.describe("The embedding model's name at the service."),
  }).superRefine(oneCredential);
  const qdrant = mapping({
    ...serviceKeys(dir),
    collection: text
      .regex(/^\w[\w.-]{0,199}$/, 'must be a name of letters, digits, dots, dashes and underscores.')
      .default('sre-incident-memory')
      .describe("A collection of Lookout's own. No other is touched."),
  }).superRefine(oneCredential);
  return mapping({
    expireAfter: positiveDuration.prefault('180d').describe('How long an entry is kept after it was last seen.'),
    timeout: timeLimit.prefault('8s').describe('How long a report waits for recall.'),
    embeddings: embeddings.optional().describe('An OpenAI-compatible service, to recall by meaning too.'),
    qdrant: qdrant.optional().describe('Keeps the vectors, instead of the database. Needs embeddings.'),
  }).superRefine((memory, context) => {
    if (!memory.qdrant || memory.embeddings) return;
    context.addIssue({
      code: 'custom',
      path: ['qdrant'],
      message: 'needs memory.embeddings, which makes its vectors.',
    });
  });
}
