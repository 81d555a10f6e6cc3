import { z } from 'zod';
import { anchored, type McpServerConfig } from '../../../sources/mcp/config.ts';
import { n8nTools } from '../../../sources/mcp/n8n.ts';
import { secret } from '../secret.ts';
import { serviceKeys } from '../service.ts';
import { lowerCase, mapping, reject, text, timeLimit, uniqueNames } from '../values.ts';

function compiles(pattern: string): boolean {
  try {
    return Boolean(anchored(pattern));
  } catch {
    return false;
  }
}

const rule = mapping({
  oneOf: z
    .array(z.union([z.string(), z.number(), z.boolean()]))
    .min(1)
    .optional()
    .describe('The allowed values.'),
  pattern: text.refine(compiles, 'must be a regular expression.').optional().describe('The whole text must match it.'),
  max: z.number().min(1).optional().describe('A number from 1 to this.'),
  forbidden: z.literal(true).optional().describe('The argument must be left out.'),
}).refine(
  ({ forbidden, ...others }) => Object.values(others).some((value) => value !== undefined) !== Boolean(forbidden),
  'needs oneOf, pattern or max, or else forbidden: true alone.',
);

const policy = mapping({
  arguments: z
    .record(z.string(), rule)
    .refine((rules) => Object.keys(rules).every((path) => /^[^.]+(\.[^.]+)*$/.test(path)), 'has an invalid path.')
    .optional()
    .describe(
      'Rules by argument; a.b names a nested one, a[].b one in each item. An argument with a rule must be given.',
    ),
  approval: z.boolean().optional().describe('A person must approve each call.'),
  writes: z.boolean().optional().describe('true: it writes. false: it only reads, though its server does not say so.'),
});

export function mcpSection(dir: string) {
  const service = serviceKeys(dir);
  const server = mapping({
    name: text
      .regex(/^[a-z][a-z\d-]{0,19}$/, 'must be at most 20 lower-case letters, digits or dashes, a letter first.')
      .describe("It prefixes the names of the server's tools."),
    ...service,
    url: service.url.optional().describe('Its streamable HTTP endpoint, instead of a command.'),
    timeout: timeLimit.prefault('30s').describe('How long one request may take.'),
    command: z.array(text).min(1).optional().describe('A program and its arguments, run without a shell.'),
    env: z.record(z.string(), secret(dir)).optional().describe('All that the command sees, besides PATH and HOME.'),
    profile: z
      .preprocess(lowerCase, z.enum(['grafana', 'n8n']))
      .optional()
      .describe('A ready allowlist.'),
    tools: z
      .record(
        z.string(),
        z.preprocess((given) => given ?? {}, policy),
      )
      .optional()
      .describe('The tools that the model may use. All others are denied.'),
  }).transform(({ url, command, env, ...rest }, context): McpServerConfig => {
    const { token, basicAuth, headers, caFile, profile, tools = {} } = rest;
    if (!profile && Object.keys(tools).length === 0)
      return reject(context, 'allows no tool. Give it tools or profile.');
    const offered = Object.keys(n8nTools);
    if (profile === 'n8n' && Object.keys(tools).some((name) => !offered.includes(name))) {
      return reject(context, `lists a tool that the n8n profile never offers. Its tools are: ${offered.join(', ')}.`);
    }
    if (token && basicAuth) return reject(context, 'has both token and basicAuth. Keep one.');
    if (url && !command) return env ? reject(context, 'has env, which only a command takes.') : { ...rest, url };
    if (url || !command) return reject(context, 'needs either url or command.');
    if (token || basicAuth || headers || caFile) return reject(context, 'has a command, so give credentials in env.');
    return { ...rest, command, env, cwd: dir };
  });
  return z.array(server).superRefine(uniqueNames);
}
