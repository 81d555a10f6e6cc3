import { createHash } from 'node:crypto';
import { type Tool as Listed, ToolSchema } from '@modelcontextprotocol/sdk/types.js';
import { AjvJsonSchemaValidator } from '@modelcontextprotocol/sdk/validation/ajv';
import type { JsonSchema, ToolSpec } from '../../domain/model.ts';
import { didYouMean } from '../../domain/near.ts';
import { clip, listOf } from '../../domain/text.ts';
import type { ArgumentRule, McpServerConfig, ToolPolicy } from './config.ts';
import { allowlistOf } from './profiles.ts';
import { breachOf, demandOf, isMapping } from './rules.ts';

/** In characters. */
const longest = { name: 64, description: 500, note: 200, schema: 6000, listing: 100_000, input: 8000 };

/** A tool of a server that the allowlist lets through. */
export interface Offer {
  /** The server's own name for it. */
  name: string;
  spec: ToolSpec;
  writes: boolean;
  needsApproval: boolean;
  rules: Record<string, ArgumentRule>;
  problemWith(input: Record<string, unknown>): string | undefined;
}

export interface Withheld {
  name: string;
  /** Follows the tool's name. */
  why: string;
  fix: string;
}

/** Letters, digits, `_` and `-` suit every provider. A hash keeps apart the names that had to be changed. */
function nameFor(server: string, tool: string): string {
  const name = `${server}__${tool}`;
  if (/^[\w-]+$/.test(name) && name.length <= longest.name) return name;
  const hash = createHash('sha256').update(name).digest('hex').slice(0, 8);
  return `${name.replace(/[^\w-]/g, '_').slice(0, longest.name - 9)}_${hash}`;
}

function plain(text: string, limit: number): string {
  return clip(text.replace(/\p{Cf}/gu, '').replace(/\p{Cc}/gu, ' '), limit);
}

/** With short notes, and without the keys that would change how the validator itself works. */
function tidied({ $schema: _, $id: __, $async: ___, ...schema }: JsonSchema): JsonSchema {
  return JSON.parse(JSON.stringify(schema), (key, value: unknown) =>
    /^(description|title|\$comment)$/.test(key) && typeof value === 'string' ? plain(value, longest.note) : value,
  );
}

export const undeclared = 'does not say that it only reads';

/** Why a tool counts as one that writes. Any word that it does outweighs all others, and silence counts as one. */
export function whyWrites({ writes }: ToolPolicy, annotations: unknown): string | undefined {
  const { readOnlyHint, destructiveHint } = isMapping(annotations) ? annotations : ({} as Record<string, unknown>);
  if (writes) return 'writes';
  if (readOnlyHint === false || destructiveHint) return 'is marked by the server as one that writes';
  return readOnlyHint === true || writes === false ? undefined : undeclared;
}

function offerOf(server: string, tool: Listed, policy: ToolPolicy, ajv: AjvJsonSchemaValidator): Offer | Withheld {
  const { name, annotations, inputSchema } = tool;
  const writes = whyWrites(policy, annotations) !== undefined;
  const needsApproval = writes || policy.approval === true;
  const rules = policy.arguments ?? {};
  const schema = tidied(inputSchema);
  const declared = Object.entries(isMapping(schema.properties) ? schema.properties : {});
  const names = declared.map(([key]) => key);
  // A misspelt rule would leave the real argument free.
  for (const [path, { forbidden }] of Object.entries(rules)) {
    const [head = ''] = path.split('.');
    const meant = didYouMean(head, names);
    if (names.includes(head) || (forbidden && !meant)) continue;
    return { name, why: `has no argument ${head}, which a rule names`, fix: meant ?? 'Correct the rule.' };
  }
  const properties = Object.fromEntries(declared.filter(([key]) => !rules[key]?.forbidden));
  const demands = Object.entries(rules).filter(([path, { forbidden }]) => !forbidden || path.includes('.'));
  const heads = demands.flatMap(([path, { forbidden }]) => (forbidden ? [] : path.split('.', 1)));
  const parameters = { ...schema, properties, required: [...new Set([...(inputSchema.required ?? []), ...heads])] };
  if (JSON.stringify(parameters).length > longest.schema) {
    return { name, why: `has a schema of more than ${longest.schema} characters`, fix: 'Remove it.' };
  }
  const validate = ajv.getValidator(schema);
  const description = [
    plain(tool.description ?? '', longest.description),
    ...demands.map(([path, rule]) => `${path} must be ${demandOf(rule)}.`),
    needsApproval ? 'A person must approve each call.' : '',
  ];

  function problemWith(input: Record<string, unknown>): string | undefined {
    if (JSON.stringify(input).length > longest.input) return `The arguments are over ${longest.input} characters.`;
    if (writes && /\[redacted(-\d+)?]/i.test(JSON.stringify(input))) {
      return 'The arguments hold a secret, or the placeholder of one, and neither is ever written. Leave it out.';
    }
    const breach = breachOf(input, rules);
    if (breach) return breach;
    const stray = Object.keys(input).find((key) => !names.includes(key));
    if (stray !== undefined) {
      return `There is no argument "${clip(stray, 40)}". It takes ${listOf(Object.keys(properties), 20) || 'none'}.`;
    }
    const { valid, errorMessage = '' } = validate(input);
    return valid ? undefined : `The arguments do not fit the tool's schema: ${plain(errorMessage, 300)}.`;
  }

  const spec = { name: nameFor(server, name), description: description.filter(Boolean).join(' '), parameters };
  return { name, spec, writes, needsApproval, rules, problemWith };
}

/** Passes a server's tool list through its allowlist. Entries that are not allowed are never even parsed. */
export function offersOf(
  config: McpServerConfig,
  listed: unknown[],
  mayWrite: boolean,
): { offers: Offer[]; withheld: Withheld[] } {
  const byName = new Map(listed.filter(isMapping).map((entry) => [String(entry.name), entry]));
  const ajv = new AjvJsonSchemaValidator();
  const outcomes = [...allowlistOf(config)].map(([name, policy]): Offer | Withheld => {
    const entry = byName.get(name);
    if (!entry) {
      const fix = didYouMean(name, byName.keys()) ?? 'Enable it on the server, or remove it.';
      return { name, why: 'is not among its tools', fix: plain(fix, longest.note) };
    }
    const why = mayWrite ? undefined : whyWrites(policy, entry.annotations);
    if (why) return { name, why, fix: 'Remove it, or give its server to another agent than the investigator.' };
    try {
      if (JSON.stringify(entry.inputSchema).length > longest.listing) throw new RangeError('too large');
      return offerOf(config.name, ToolSchema.parse(entry), policy, ajv);
    } catch {
      return { name, why: 'has a schema that cannot be used', fix: 'Update the server, or remove it.' };
    }
  });
  return { offers: outcomes.filter((each) => 'spec' in each), withheld: outcomes.filter((each) => 'why' in each) };
}
