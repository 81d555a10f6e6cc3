import { z } from 'zod';
import { runOutcomes, runStates } from '../domain/run-queue.ts';
import { maxQuestionLength } from '../incidents/question.ts';
import { apiRefusals, paging, storedId } from './api.ts';
import { refusal, report } from './schemas.ts';

const time = z.string().meta({ format: 'date-time' });
const optionalText = z.string().nullable();

const summary = z.looseObject({
  id: z.string(),
  state: z.enum(runStates),
  outcome: z.enum(runOutcomes).nullable(),
  reason: optionalText.describe('Why it was not answered.'),
  cluster: z.string(),
  incident: optionalText,
  question: optionalText.describe("Null for a run that looks for its incident's root cause."),
  namespace: optionalText,
  askedBy: optionalText,
  agent: z.string().describe('Whose work it is. Only the investigator has a cluster.'),
  createdAt: time,
  updatedAt: time,
  waitingFor: z.looseObject({ call: z.string(), tool: z.string(), arguments: z.string(), expiresAt: time }).nullable(),
});

const run = summary
  .extend({
    report: report.nullable(),
    trajectory: z.looseObject({ format: z.literal('lookout-run'), steps: z.array(z.looseObject({})) }).nullable(),
  })
  .meta({ id: 'Run', description: 'A run.' });

const badQuestion = `question must be text of 1 to ${maxQuestionLength} characters.`;
const badNamespace = "namespace must be a namespace's name.";
const badIncident = "incident must be an incident's id.";
const incident = z.string(badIncident).regex(storedId, badIncident).optional();

export const questionBody = z.strictObject(
  {
    question: z.string(badQuestion).trim().min(1, badQuestion).max(maxQuestionLength, badQuestion),
    cluster: z.string("cluster must be a cluster's name.").optional().describe('Needed when there are several.'),
    namespace: z
      .string(badNamespace)
      .regex(/^[a-z\d]([a-z\d-]{0,61}[a-z\d])?$/, badNamespace)
      .optional(),
    incident: incident.describe('In place of cluster and namespace.'),
  },
  'Send a JSON object with question, and no other keys but cluster, namespace and incident.',
);

export const decisionBody = z.strictObject(
  {
    call: z.string('call must be the "waitingFor.call" of the run.'),
    approve: z.boolean('approve must be true or false.'),
  },
  'Send a JSON object with call and approve, and no other keys.',
);

export const runsQuery = z.object({
  ...paging,
  state: z.enum(runStates, 'state must be "queued", "running", "waiting" or "done".').optional(),
  incident,
});

const security = [{ apiToken: [] }];
const params = z.object({ id: z.string() });
const invalid = { 400: refusal('The request is not valid.') };
const unknown = { 404: refusal('There is no such run.') };

export const runSchemas = {
  ask: {
    operationId: 'ask',
    summary: 'Ask a question',
    security,
    body: questionBody,
    response: {
      202: run,
      ...invalid,
      404: refusal('There is no such incident.'),
      429: refusal('Too many questions are queued.'),
      ...apiRefusals('ask'),
    },
  },
  list: {
    operationId: 'listRuns',
    summary: 'List runs, newest first',
    security,
    querystring: runsQuery,
    response: {
      200: z.object({ items: z.array(summary), next: optionalText }).describe('"next" is null on the last page.'),
      ...invalid,
      ...apiRefusals('read'),
    },
  },
  get: {
    operationId: 'getRun',
    summary: 'Get one run, with its report and trajectory',
    security,
    params,
    response: { 200: run, ...unknown, ...apiRefusals('read') },
  },
  decide: {
    operationId: 'decideRun',
    summary: 'Approve or refuse the call that a run waits for',
    security,
    params,
    body: decisionBody,
    response: {
      200: run,
      ...invalid,
      ...unknown,
      409: refusal('The run does not wait for this call, or no longer.'),
      ...apiRefusals('approve'),
    },
  },
};
