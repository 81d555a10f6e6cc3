import { z } from 'zod';
import type { Alert } from '../domain/alerts.ts';
import { LookoutError } from '../domain/errors.ts';
import { finishReasons } from '../domain/model.ts';
import type { Trajectory } from '../domain/runs.ts';
import { readText } from '../sources/files/text.ts';

const maxBytes = 16 << 20;
const text = z.string();
const amount = z.number().nonnegative();
const ids = z.array(text);

const Call = z.object({ id: text, name: text, arguments: text, echo: z.unknown().optional() });
const Evidence = z.array(z.object({ id: text, source: text, query: text, at: text, excerpt: text }));
const stated = amount.nullish().transform((value) => value ?? undefined);

const Reply = z.discriminatedUnion('outcome', [
  z.object({
    outcome: z.literal('answered'),
    text,
    calls: z.array(Call),
    finish: z.enum(finishReasons),
    inputTokens: stated,
    outputTokens: stated,
  }),
  z.object({ outcome: z.literal('overflow'), reason: text, contextTokens: amount.optional() }),
  z.object({ outcome: z.literal('retry'), reason: text, afterMs: amount.optional() }),
  z.object({ outcome: z.literal('failed'), reason: text }),
]);

// Loose, so that the engine gets back whatever it noted for itself.
const Step = z.discriminatedUnion('type', [
  z.looseObject({ type: z.literal('model'), reply: Reply, promptTokens: amount, ms: amount }),
  z.looseObject({
    type: z.literal('tool'),
    call: Call,
    outcome: z.enum(['ok', 'absent', 'unknown', 'refused']),
    told: text,
    evidence: ids,
    ms: amount,
  }),
  z.looseObject({ type: z.literal('note'), text }),
  z.looseObject({ type: z.literal('approval'), call: Call, approved: z.boolean(), by: text, at: text }),
]);

const Answer = z.object({
  claims: z.array(z.object({ text, evidence: ids })),
  cause: z.object({ kind: text, namespace: text, name: text, title: text, fix: text }).optional(),
});

const Run = z.looseObject({
  format: z.literal('lookout-run'),
  version: z.literal(1),
  id: text.regex(/^[\w-]{1,100}$/, 'expected letters, digits and dashes'),
  at: text.refine((at) => !Number.isNaN(Date.parse(at)), 'expected a time'),
  engine: z.enum(['built-in', 'holmes']),
  model: text,
  brief: z.looseObject({ question: text.optional(), text, evidence: Evidence }),
  steps: z.array(Step).max(10_000),
  evidence: Evidence,
  usage: z.object({ modelCalls: amount, toolCalls: amount, inputTokens: amount, outputTokens: amount, ms: amount }),
  ending: z.discriminatedUnion('state', [
    z.object({ state: z.literal('running') }),
    z.object({ state: z.literal('waiting'), call: Call }),
    z.object({ state: z.literal('answered'), answer: Answer }),
    z.object({ state: z.literal('failed'), reason: text }),
  ]),
}) satisfies z.ZodType<Trajectory>;

const Target = z.discriminatedUnion('type', [
  z.object({ type: z.literal('cluster') }),
  z.object({ type: z.literal('namespace'), namespace: text }),
  z.object({ type: z.literal('object'), kind: text, name: text, namespace: text.optional() }),
]);
const StoredAlert = z.custom<Alert>((value) => z.object({ labels: z.record(text, text) }).safeParse(value).success);

/** Only the trajectory is needed for a replay, so what stands beside it cannot spoil one. */
const RunFile = z.object({
  cluster: text.optional().catch(undefined),
  request: z
    .object({ targets: z.array(Target), alerts: z.array(StoredAlert) })
    .optional()
    .catch(undefined),
  trajectory: Run,
});

function refusal(file: string, why: string, hint?: string): LookoutError {
  return new LookoutError('input', {
    message: `${file === '-' ? 'Standard input' : JSON.stringify(file)} ${why}.`,
    hint: hint ?? 'Give a stored run, or the JSON of GET /api/v1/runs/{id}.',
  });
}

function parseJson(source: string, file: string): { trajectory?: { format?: unknown; version?: unknown } } | null {
  try {
    return JSON.parse(source);
  } catch {
    throw refusal(file, source.trim() ? 'is not valid JSON, or is cut short' : 'is empty');
  }
}

/** Reads a stored run, the server's answer about one, or a trajectory by itself. */
export async function readRun(file: string): Promise<z.infer<typeof RunFile>> {
  const document = parseJson(await readText(file, { what: 'run', maxBytes }), file);
  const wrapped = document?.trajectory
    ? document
    : { trajectory: document as { format?: unknown; version?: unknown } | null };
  const { format, version } = wrapped.trajectory ?? {};
  if (format !== 'lookout-run') throw refusal(file, 'holds no run of a model');
  if (typeof version === 'number' && version > 1) {
    throw refusal(file, `is a version ${version} run, and this Lookout reads up to version 1`, 'Upgrade Lookout.');
  }
  const result = RunFile.safeParse(wrapped);
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  throw refusal(file, `is a damaged run: ${issue?.path.slice(1).join('.')}: ${issue?.message}`, 'Copy the file again.');
}
