import { z } from 'zod';
import { taskKinds, taskStates } from '../domain/tasks.ts';
import { maxQuestionLength } from '../incidents/question.ts';
import { apiRefusals, paging } from './api.ts';
import { questionBody } from './run-schemas.ts';
import { refusal, report } from './schemas.ts';

const time = z.string().meta({ format: 'date-time' });
const optionalText = z.string().nullable();
const result = z.looseObject({ summary: z.string(), proposals: z.array(z.string()).optional() });
const approval = z.looseObject({
  run: z.string(),
  call: z.string(),
  tool: z.string(),
  arguments: z.string(),
  expiresAt: time,
});

const head = z.looseObject({
  id: z.string(),
  parent: optionalText,
  kind: z.enum(taskKinds),
  request: z.string(),
  agent: z.string(),
  clusters: z.array(z.string()),
  namespace: optionalText,
  requestedBy: optionalText,
  state: z.enum(taskStates),
  steps: z.array(z.looseObject({ title: z.string(), done: z.boolean() })),
  attempts: z.number().describe('Tries that failed since a person last queued it.'),
  retry: z.looseObject({ reason: z.string(), at: time }).nullable(),
  needs: z.looseObject({ text: z.string(), approval: approval.optional() }).nullable(),
  replies: z.array(z.looseObject({ at: time, by: optionalText, text: z.string() })),
  result: result.nullable(),
  createdAt: time,
  updatedAt: time,
});

const task = head
  .extend({
    result: result.extend({ report: report.optional() }).nullable().describe('Until it is done, what is known so far.'),
    children: z.array(head),
  })
  .meta({ id: 'Task', description: 'A card, with a child for each cluster.' });

function words(field: string): z.ZodString {
  const bad = `${field} must be text of 1 to ${maxQuestionLength} characters.`;
  return z.string(bad).trim().min(1, bad).max(maxQuestionLength, bad);
}

function oneOf(field: string, values: readonly string[]): string {
  return `${field} must be one of: ${values.join(', ')}.`;
}

const badClusters = "clusters must be a list of one or more clusters' names.";
const badKey = 'key must be text of 1 to 200 characters.';

export const taskBody = z.strictObject(
  {
    request: words('request'),
    kind: z.enum(taskKinds, oneOf('kind', taskKinds)).optional().describe("Default: what the request's words say."),
    agent: z.string("agent must be an agent's name.").optional(),
    clusters: z
      .array(z.string(badClusters), badClusters)
      .min(1, badClusters)
      .max(5000, 'clusters may have at most 5,000 names.')
      .optional()
      .describe('Default: those that the request names, or all.'),
    namespace: questionBody.shape.namespace,
    key: z.string(badKey).min(1, badKey).max(200, badKey).optional().describe('The same key gives the same card.'),
  },
  'Send a JSON object with request, and no other keys but kind, agent, clusters, namespace and key.',
);

export const replyBody = z.strictObject({ text: words('text') }, 'Send a JSON object with text, and no other keys.');

export const taskDecisionBody = z.strictObject(
  {
    call: z.string('call must be the "needs.approval.call" of the task.'),
    approve: z.boolean('approve must be true or false.'),
  },
  'Send a JSON object with call and approve, and no other keys.',
);

export const tasksQuery = z.object({ ...paging, state: z.enum(taskStates, oneOf('state', taskStates)).optional() });

const security = [{ apiToken: [] }];
const params = z.object({ id: z.string() });
const invalid = { 400: refusal('The request is not valid.') };
const found = { 200: task, 404: refusal('There is no such task.') };

export const taskSchemas = {
  add: {
    operationId: 'addTask',
    summary: 'Put a request on the board',
    security,
    body: taskBody,
    response: {
      202: task,
      ...invalid,
      409: refusal('The key was used for another request.'),
      429: refusal('The board is full.'),
      ...apiRefusals('ask'),
    },
  },
  list: {
    operationId: 'listTasks',
    summary: 'List the cards that have no parent, newest first',
    security,
    querystring: tasksQuery,
    response: {
      200: z.object({ items: z.array(head), next: optionalText }).describe('"next" is null on the last page.'),
      ...invalid,
      ...apiRefusals('read'),
    },
  },
  get: {
    operationId: 'getTask',
    summary: 'Get one card, with its report and children',
    security,
    params,
    response: { ...found, ...apiRefusals('read') },
  },
  reply: {
    operationId: 'replyToTask',
    summary: 'Queue a blocked card, or its blocked children, again',
    security,
    params,
    body: replyBody,
    response: { ...found, ...invalid, 409: refusal('Nothing waits for a reply.'), ...apiRefusals('ask') },
  },
  cancel: {
    operationId: 'cancelTask',
    summary: 'Cancel a card and its children',
    security,
    params,
    response: { ...found, 409: refusal('The task is done.'), ...apiRefusals('ask') },
  },
  decide: {
    operationId: 'decideTask',
    summary: 'Approve or refuse the call that a card waits for',
    security,
    params,
    body: taskDecisionBody,
    response: {
      ...found,
      ...invalid,
      409: refusal('The task does not wait for this call, or no longer.'),
      ...apiRefusals('approve'),
    },
  },
};
