// Rewrites lookout.schema.json: npx tsx scripts/config-schema.ts && npm run format
import { writeFileSync } from 'node:fs';
import { configJsonSchema } from '../src/cli/config/json-schema.ts';

writeFileSync(new URL('../lookout.schema.json', import.meta.url), `${JSON.stringify(configJsonSchema(), null, 2)}\n`);
