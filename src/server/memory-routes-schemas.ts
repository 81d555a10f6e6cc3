import { z } from 'zod';
import { longestNote, standings } from '../domain/memory.ts';
import { apiRefusals, cursorLike, paging } from './api.ts';
import { refusal } from './schemas.ts';

const time = z.string().meta({ format: 'date-time' });
const optionalText = z.string().nullable();

const entry = z
  .looseObject({
    id: z.string(),
    fingerprint: z.string(),
    origin: z.enum(['incident', 'import', 'note']),
    standing: z.enum(standings),
    cause: optionalText,
    object: z
      .looseObject({ cluster: z.string(), namespace: z.string(), kind: z.string(), name: z.string() })
      .nullable(),
    alerts: z.array(z.string()),
    title: z.string(),
    text: z.string(),
    evidence: optionalText,
    recovery: optionalText,
    fixes: z.array(z.looseObject({ summary: z.string(), worked: z.number(), failed: z.number() })),
    count: z.number(),
    firstSeen: time,
    lastSeen: time,
    expiresAt: time.nullable(),
    incident: optionalText,
    by: optionalText,
  })
  .meta({ id: 'MemoryEntry', description: 'An entry of memory.' });

const badSearch = 'search must be text of at most 200 characters.';
const badObject = 'object must have a kind and a name, and may have a namespace and a cluster.';
const text = z.string(`text must be text of 1 to ${longestNote} characters.`);
const name = z.string(badObject).regex(/^\S{1,253}$/, badObject);

export const memoryQuery = z.object({
  limit: paging.limit,
  cursor: cursorLike(/^(-?\d{1,15}_[\da-f]{24})?$/),
  standing: z.enum(standings, `standing must be one of ${standings.join(', ')}.`).optional(),
  search: z.string(badSearch).max(200, badSearch).optional().describe('Words that an entry must all hold.'),
});

export const noteBody = z.strictObject(
  {
    text,
    object: z
      .strictObject({ kind: name, name, namespace: name.optional(), cluster: name.optional() }, badObject)
      .optional(),
  },
  'Send a JSON object with text, and no other key but object.',
);

const badCorrection = 'Send {"text": "the real cause"}, or {"wrong": true}.';
export const correctionBody = z.union(
  [z.strictObject({ text: z.string() }, badCorrection), z.strictObject({ wrong: z.literal(true) }, badCorrection)],
  badCorrection,
);

const summary = z
  .looseObject({
    imported: z.number(),
    updated: z.number(),
    known: z.number(),
    skipped: z.array(z.looseObject({ file: z.string(), line: z.number(), reason: z.string() })),
  })
  .describe('What became of the records.');

const security = [{ apiToken: [] }];
const params = z.object({ id: z.string() });
const invalid = { 400: refusal('The request is not valid.') };
const missing = { 404: refusal('There is no such entry.') };
const changed = { 200: entry, ...invalid, ...missing, ...apiRefusals('curate') };
const page = z.object({ items: z.array(entry), next: optionalText }).describe('"next" is null on the last page.');

export const memorySchemas = {
  list: {
    operationId: 'listMemory',
    summary: 'List or search memory, last seen first',
    security,
    querystring: memoryQuery,
    response: { 200: page, ...invalid, ...apiRefusals('read') },
  },
  get: {
    operationId: 'getMemoryEntry',
    summary: 'Get one entry',
    security,
    params,
    response: { 200: entry, ...missing, ...apiRefusals('read') },
  },
  note: {
    operationId: 'addNote',
    summary: 'Leave a note',
    security,
    body: noteBody,
    response: { 201: entry, ...invalid, ...apiRefusals('curate') },
  },
  confirm: {
    operationId: 'confirmMemoryEntry',
    summary: "Vouch for an entry, or accept a model's note",
    security,
    params,
    response: changed,
  },
  correct: {
    operationId: 'correctMemoryEntry',
    summary: 'Give the real cause, or mark an entry wrong',
    security,
    params,
    body: correctionBody,
    response: changed,
  },
  forget: {
    operationId: 'forgetMemoryEntry',
    summary: 'Delete an entry, and answer with what it was',
    security,
    params,
    response: changed,
  },
  import: {
    operationId: 'importPastIncidents',
    summary: 'Import past incidents',
    description: 'The body is one file: JSON lines, CSV or a Markdown postmortem.',
    security,
    response: { 200: summary, ...invalid, 413: refusal('The file is too large.'), ...apiRefusals('curate') },
  },
};
