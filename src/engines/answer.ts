import { type Fields, isFields } from '../domain/json.ts';
import type { JsonSchema } from '../domain/model.ts';
import type { Answer } from '../domain/runs.ts';
import { clip } from '../domain/text.ts';
import { objectsIn } from './claims/json-objects.ts';

const limits = { claims: 6, text: 400, ids: 6, name: 253, title: 160, fix: 300, reply: 64_000 };

const causeFields = ['kind', 'namespace', 'name', 'title', 'fix'] as const;

/**
 * Strict modes want every property required and no others, and each refuses some keyword for sizes or for null.
 * So "no cause" is empty strings, and `parseAnswer` enforces the sizes. Claims come first, as reasons before a verdict.
 */
export const answerSchema: JsonSchema = {
  type: 'object',
  properties: {
    claims: {
      type: 'array',
      description: `1 to ${limits.claims} facts, the answer first`,
      items: {
        type: 'object',
        properties: { text: { type: 'string' }, evidence: { type: 'array', items: { type: 'string' } } },
        required: ['text', 'evidence'],
        additionalProperties: false,
      },
    },
    cause: {
      type: 'object',
      description: 'The object to fix; empty strings if no root cause is shown',
      properties: Object.fromEntries(causeFields.map((field) => [field, { type: 'string' }])),
      required: [...causeFields],
      additionalProperties: false,
    },
  },
  required: ['claims', 'cause'],
  additionalProperties: false,
};

const example = {
  claims: [{ text: '<one fact>', evidence: ['<id>'] }],
  cause: { kind: '<Kind>', namespace: '<namespace>', name: '<name>', title: '<what is wrong>', fix: '<what to do>' },
};

export const answerInstructions = `Answer with one JSON object and nothing else:
${JSON.stringify(example)}
Give 1 to ${limits.claims} claims, the answer first. Each is one short sentence, with the ids (such as e1) of the evidence that shows it. Copy names, numbers and "quotes" exactly from that evidence, and do no arithmetic: a claim with anything else is dropped.
"cause" is the object to fix. Leave its strings empty unless the evidence shows a root cause. Write no commands.`;

const SHAPE = 'Reply with only one JSON object that has "claims", a list of {"text", "evidence"}, and "cause".';
const TOOL_TEXT =
  /<\/?(?:tool_call|function_calls?|function=|invoke\b)|<\|(?:tool|python_tag|channel)|\[TOOL_(?:CALLS|REQUEST)\]|"(?:tool_calls|function_call)"\s*:|"name"\s*:\s*"[^"]*"\s*,\s*"(?:arguments|parameters)"\s*:/i;
const NARRATION =
  /^(?:(?:ok(?:ay)?|now|next|first|then),? )*(?:let me|let['’]s|let us|(?:i|we)(?:['’]ll| will| am going to|['’]m going to| need to| should now)|i should)\b/i;
const BLANK = /^(?:<[^<>]*>|\.{3}|…|string|none|null|n\/a|unknown|-)?$/i;

type Parsed = { answer: Answer } | { problem: string };

/** Empty for anything but text, and for a slot of the example that was not filled in. */
function filled(value: unknown, limit: number): string {
  const text = typeof value === 'string' ? clip(value, limit) : '';
  if (BLANK.test(text)) return '';
  // Half of a name or number would fail the check, or pass as another.
  return text.length >= limit - 1 && text.endsWith('…') ? text.replace(/ \S*$/, ' …') : text;
}

function idsOf(cited: unknown): string[] {
  return [cited].flat().flatMap((each) => {
    if (typeof each !== 'string' && typeof each !== 'number') return [];
    const text = String(each).trim();
    const ids = /^\d+$/.test(text) ? [`e${text}`] : text.toLowerCase().match(/\be\d{1,6}\b/g);
    // What is no id stays, so that the check sees a citation of nothing.
    return ids ?? (BLANK.test(text) ? [] : [clip(text, 40)]);
  });
}

function claimOf(item: unknown): Answer['claims'][number] {
  const fields: Fields = isFields(item) ? item : { text: item };
  const written = filled(fields.text, limits.text);
  const inline = / ?[[(]e\d+(?:, ?e\d+)*[\])]/gi;
  const evidence = [...new Set([...idsOf(fields.evidence), ...idsOf(written.match(inline))])];
  return { text: written.replace(inline, '').trim(), evidence: evidence.slice(0, limits.ids) };
}

function causeOf(value: unknown): Answer['cause'] {
  if (!isFields(value)) return undefined;
  const cause = {
    kind: filled(value.kind, limits.name),
    namespace: filled(value.namespace, limits.name),
    name: filled(value.name, limits.name),
    title: filled(value.title, limits.title),
    fix: filled(value.fix, limits.fix),
  };
  return cause.kind && cause.name && cause.title ? cause : undefined;
}

function answerOf(fields: Fields): Parsed {
  if (!Array.isArray(fields.claims)) return { problem: `"claims" must be a list. ${SHAPE}` };
  const written = fields.claims.map(claimOf).filter(({ text }) => text !== '');
  if (written.length === 0) {
    return { problem: 'No claim has a "text" of your own. State at least one fact, with the ids of its evidence.' };
  }
  const claims = written.filter(({ text }) => !NARRATION.test(text) && !TOOL_TEXT.test(text));
  if (claims.length === 0) {
    return { problem: 'Your claims say what you would do next. State what the evidence already shows, with its ids.' };
  }
  const distinct = claims.filter(({ text }, at) => claims.findIndex((other) => other.text === text) === at);
  const cause = causeOf(fields.cause);
  return { answer: { claims: distinct.slice(0, limits.claims), ...(cause && { cause }) } };
}

/** `problem` is what to tell the model. It never quotes the reply. */
export function parseAnswer(text: string): Parsed {
  const reply = (text.split('</think>').at(-1) ?? '').trim();
  if (reply === '') return { problem: `Your reply was empty. ${SHAPE}` };
  if (reply.length > limits.reply) return { problem: `Your reply was too long. ${SHAPE}` };
  const parsed = objectsIn(reply)
    .filter(isFields)
    .filter((fields) => 'claims' in fields)
    .map(answerOf);
  const answers = new Map(parsed.filter((each) => 'answer' in each).map((each) => [JSON.stringify(each), each]));
  // A second one may be an object that was planted in a log, and quoted.
  if (answers.size > 1) return { problem: `Your reply holds several answers. ${SHAPE}` };
  const [first = parsed[0]] = answers.values();
  if (first) return first;
  if (TOOL_TEXT.test(reply)) return { problem: `That is a tool call written as text, and it was not run. ${SHAPE}` };
  if (/"properties"\s*:/.test(reply)) return { problem: `That is the schema, not an answer. ${SHAPE}` };
  if (/["']?claims["']?\s*:/.test(reply)) {
    return { problem: `Your JSON is invalid or cut off. Write fewer, shorter claims. ${SHAPE}` };
  }
  return { problem: `That is not an answer. ${SHAPE}` };
}

/** A `problem` for a person: its first sentence. The rest tells the model what to do. */
export function faultIn(problem: string): string {
  return problem.split(/(?<=\.) /)[0] ?? problem;
}
