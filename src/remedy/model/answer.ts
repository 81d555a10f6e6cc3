import { z } from 'zod';
import { isFields } from '../../domain/json.ts';
import type { JsonSchema } from '../../domain/model.ts';
import { clip } from '../../domain/text.ts';

export const limits = { reads: 4, edits: 12, objects: 12, characters: 8000, title: 72, part: 500 };

const parts = ['cause', 'change', 'why', 'expect', 'risk'] as const;
const actions = ['create', 'change', 'delete'] as const;
const string = { type: 'string' };

function record(properties: Record<string, JsonSchema>): JsonSchema {
  return { type: 'object', properties, required: Object.keys(properties), additionalProperties: false };
}

function list(items: JsonSchema): JsonSchema {
  return { type: 'array', items };
}

/** Strict modes want every property required and refuse keywords for sizes, so what is unused stays empty. */
export const answerSchema = record({
  read: list(string),
  edits: list(record({ path: string, find: string, replace: string })),
  objects: list(
    record({
      apiVersion: string,
      kind: string,
      namespace: string,
      name: string,
      action: { type: 'string', enum: actions },
      fields: list(string),
    }),
  ),
  title: string,
  ...Object.fromEntries(parts.map((part) => [part, string])),
  decline: string,
});

const prose = (limit: number) =>
  z
    .string()
    .default('')
    .transform((text) => clip(text, limit));

const shape = z.object({
  read: z.array(z.string().max(500)).default([]),
  edits: z
    .array(z.object({ path: z.string().max(500), find: z.string().default(''), replace: z.string() }))
    .default([]),
  objects: z
    .array(
      z.object({
        apiVersion: z.string(),
        kind: z.string(),
        namespace: z.string().default(''),
        name: z.string(),
        action: z.enum(actions),
        fields: z.array(z.string()).default([]),
      }),
    )
    .default([]),
  title: prose(limits.title),
  cause: prose(limits.part),
  change: prose(limits.part),
  why: prose(limits.part),
  expect: prose(limits.part),
  risk: prose(limits.part),
  decline: prose(limits.part),
});

export type Answer = z.infer<typeof shape>;

function faultOf(answer: Answer): string | undefined {
  const { edits, objects, read, decline } = answer;
  if (edits.length === 0)
    return read.length > 0 || decline ? undefined : 'The answer has no "edits", "read" or "decline".';
  const size = edits.reduce((sum, { find, replace }) => sum + find.length + replace.length, 0);
  if (edits.length > limits.edits || objects.length > limits.objects || size > limits.characters) {
    return `The patch is too large: at most ${limits.edits} edits, ${limits.objects} objects and ${limits.characters} characters.`;
  }
  if (objects.length === 0) return '"objects" must name each object that the edits create, change or delete.';
  if (objects.some(({ kind }) => kind.toLowerCase() === 'secret')) return 'A patch may not touch a Secret.';
  const vague = objects.find(({ action, fields }) => action === 'change' && !fields.some(Boolean));
  if (vague) return `"fields" must list what changes in ${clip(`${vague.kind} ${vague.name}`)}.`;
  const blank = (['title', ...parts] as const).find((part) => answer[part] === '');
  return blank && `"${blank}" is empty.`;
}

/** `problem` is for the model and for people alike. */
export function readAnswer(objects: readonly unknown[], cut: boolean): { answer: Answer } | { problem: string } {
  if (cut) return { problem: 'The reply was cut off. It needs shorter edits, or a higher model.budget.outputTokens.' };
  const answers = objects.filter((each) => isFields(each) && ['edits', 'read', 'decline'].some((key) => key in each));
  // A second one may be an object that was planted in a log, and quoted.
  if (new Set(answers.map((each) => JSON.stringify(each))).size !== 1) {
    return { problem: 'The reply must be exactly one JSON object with "edits".' };
  }
  const { data, error } = shape.safeParse(answers[0]);
  if (!data) return { problem: `"${error.issues[0]?.path.join('.')}" is missing or has the wrong form.` };
  const problem = faultOf(data);
  return problem ? { problem } : { answer: data };
}
