import { z } from 'zod';
import { configSchema } from './schema.ts';

/** The shape of lookout.yaml as it is written, for editors. */
export function configJsonSchema(): object {
  return { title: 'lookout.yaml', ...z.toJSONSchema(configSchema('.'), { io: 'input', target: 'draft-7' }) };
}
