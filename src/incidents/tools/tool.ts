import { z } from 'zod';
import type { JsonSchema } from '../../domain/model.ts';
import { didYouMean } from '../../domain/near.ts';
import type { Read } from '../../domain/reads.ts';
import type { Sighting, Tool } from '../../domain/tools.ts';
import type { Gate } from '../../evidence/gate.ts';

export interface ToolContext {
  gate: Gate;
  /** The namespace that the investigation is about, or empty. */
  namespace: string;
}

/** An excerpt holds only what a source said, never the model's own arguments: claims are checked against it. */
export type Seen = Read<Sighting[]>;

/** Undefined when its source is not configured. */
export type ToolMaker = (context: ToolContext) => Tool | undefined;

interface Definition<Shape extends z.ZodRawShape> {
  name: string;
  description: string;
  shape: Shape;
  /** Why a call that fits the shape is still refused. */
  refuse?(input: z.output<z.ZodObject<Shape>>): string | undefined;
  run(input: z.output<z.ZodObject<Shape>>): Promise<Seen>;
}

export const objectName = z
  .string()
  .max(253)
  .regex(/^\w[\w.:@-]*$/, 'must be one name, with no slash, space or wildcard');
export const namespaceName = z
  .string()
  .regex(/^(\*|[a-z\d][a-z\d-]{0,62})$/, 'must be one namespace')
  .optional();
export const kindName = objectName.refine(
  (kind) => !/^secrets?(\.|$)/i.test(kind),
  'Lookout never reads Secrets; look at the workload that uses it, and at its events',
);
export const plainText = z
  .string()
  .max(200)
  .regex(/^\P{Cc}*$/u, 'must be one line');
export const minutes = z.coerce.number().positive().max(10_080).optional();

export function namespaceFor(given: string | undefined, context: ToolContext): string {
  return given === '*' ? '' : (given ?? context.namespace);
}

/** Only types and choices: every request carries the specs, and a refusal explains the rest. */
function parametersOf(schema: z.ZodType): JsonSchema {
  const { properties = {}, required = [] } = z.toJSONSchema(schema);
  const brief = Object.entries(properties).map(([key, property]) => {
    const { type, enum: choices } = property as JsonSchema;
    return [key, choices ? { type, enum: choices } : { type }];
  });
  return { type: 'object', properties: Object.fromEntries(brief), ...(required.length > 0 && { required }) };
}

/** Models write null or "" for an argument that they mean to leave out. */
function withoutBlanks(input: unknown): unknown {
  if (typeof input !== 'object' || Array.isArray(input)) return input ?? {};
  return Object.fromEntries(Object.entries(input ?? {}).filter(([, value]) => value !== null && value !== ''));
}

function explain(issue: z.core.$ZodIssue, known: string[]): string {
  const all = known.length ? `The arguments are: ${known.join(', ')}.` : 'It takes no arguments.';
  if (issue.code === 'unrecognized_keys')
    return `An argument is unknown. ${didYouMean(issue.keys[0]?.slice(0, 40) ?? '', known) ?? all}`;
  if (issue.path.length === 0) return `The arguments must be one JSON object. ${all}`;
  return `${issue.path.join('.')}: ${issue.message.endsWith('received undefined') ? 'is required' : issue.message}.`;
}

export function defineTool<Shape extends z.ZodRawShape>({
  name,
  description,
  shape,
  refuse,
  run,
}: Definition<Shape>): Tool {
  const schema = z.strictObject(shape);
  return {
    spec: { name, description, parameters: parametersOf(schema) },
    admit(input) {
      const parsed = schema.safeParse(withoutBlanks(input));
      if (!parsed.success) {
        const reasons = parsed.error.issues.slice(0, 3).map((issue) => explain(issue, Object.keys(shape)));
        return { admitted: false, reason: reasons.join(' ') };
      }
      const data = parsed.data as z.output<z.ZodObject<Shape>>;
      const reason = refuse?.(data);
      return reason ? { admitted: false, reason } : { admitted: true, needsApproval: false, run: () => run(data) };
    },
  };
}
