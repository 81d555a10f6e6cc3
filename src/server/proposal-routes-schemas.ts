import { z } from 'zod';
import { fixKinds, proposalStates } from '../domain/proposals.ts';
import { maxQuestionLength } from '../incidents/question.ts';
import { apiRefusals, paging } from './api.ts';
import { questionBody } from './run-schemas.ts';
import { refusal } from './schemas.ts';

const text = z.string();
const time = z.string().meta({ format: 'date-time' });
const optionalText = text.nullable();
const state = z.enum(proposalStates);

const patch = z.looseObject({
  kind: z.enum(fixKinds),
  repository: text,
  base: z.looseObject({ branch: text, commit: text }),
  title: text,
  body: z.looseObject({ cause: text, change: text, why: text, expect: text, risk: text }),
  diff: text,
  digest: text.describe('Names this exact change. An approval is for one digest.'),
  effects: z.array(z.looseObject({ action: z.enum(['create', 'change', 'delete']) })),
  reverts: text.optional(),
  unrendered: text.optional(),
});

const proposal = z
  .looseObject({
    id: text,
    state,
    reason: text.describe('Why it is in this state.'),
    cluster: text,
    incident: optionalText,
    fingerprint: text,
    cause: optionalText,
    requestedBy: optionalText,
    patch,
    tier: z.int().min(1).max(3),
    action: z.enum(['open', 'ask', 'report']),
    shadow: z.looseObject({ comparison: z.enum(['same', 'different', 'nothing']).nullable() }).optional(),
    approval: z.looseObject({ by: text, at: time, approved: z.boolean() }).nullable(),
    expiresAt: time.nullable(),
    published: z.looseObject({ branch: text, number: z.int().nullable(), url: optionalText }).nullable(),
    merged: z.looseObject({ commit: text, at: time }).nullable(),
    events: z.array(z.looseObject({ at: time, state, reason: text, by: text.optional() })),
    createdAt: time,
    updatedAt: time,
  })
  .meta({ id: 'Proposal', description: 'A proposal.' });

const page = z.object({
  items: z.array(proposal),
  next: optionalText,
  note: text.optional().describe('With "incident": why its latest report led to no proposal.'),
  shadow: z
    .object({ same: z.int(), different: z.int(), nothing: z.int(), pending: z.int() })
    .optional()
    .describe('Without "incident": how all proposals of shadow mode compare with what people did.'),
});

const { cluster, namespace, incident } = questionBody.shape;
const badRequest = `request must be text of 1 to ${maxQuestionLength} characters.`;
const badOrder =
  'Send a JSON object with request (and cluster, repository or namespace), with incident alone, or with audit and fingerprint.';
const badDigest = 'digest must be the "patch.digest" of the proposal.';

export const orderBody = z
  .strictObject(
    {
      request: z.string(badRequest).trim().min(1, badRequest).max(maxQuestionLength, badRequest).optional(),
      cluster,
      repository: z.string("repository must be a repository's name.").max(200).optional(),
      namespace,
      incident: incident.describe('In place of the others: fix its root cause.'),
      audit: z
        .string(badOrder)
        .regex(/^\w{1,40}$/, badOrder)
        .optional()
        .describe('With fingerprint, in place of the others: fix that finding of this audit.'),
      fingerprint: z.string(badOrder).min(1, badOrder).max(100, badOrder).optional(),
    },
    badOrder,
  )
  .refine((body) => {
    const keys = Object.keys(body).sort().join(' ');
    if (body.audit || body.fingerprint) return keys === 'audit fingerprint';
    return body.incident ? keys === 'incident' : body.request !== undefined;
  }, badOrder);

export const approvalBody = z.strictObject(
  {
    approve: z.boolean('approve must be true or false.'),
    digest: z.string(badDigest).min(1, badDigest).max(100, badDigest),
  },
  'Send a JSON object with digest and approve, and no other keys.',
);

export const proposalsQuery = z.object({
  ...paging,
  state: z.enum(proposalStates, `state must be one of: ${proposalStates.join(', ')}.`).optional(),
  incident: incident.describe('Also finds those that it shares with other incidents.'),
});

const security = [{ apiToken: [] }];
const params = z.object({ id: text });
const invalid = { 400: refusal('The request is not valid.') };
const unknown = { 404: refusal('There is no such proposal.') };

export const proposalSchemas = {
  request: {
    operationId: 'requestProposal',
    summary: 'Draft a change, and let the policy act on it',
    security,
    body: orderBody,
    response: {
      200: proposal,
      ...invalid,
      404: refusal('There is no such incident.'),
      422: refusal('No change can be proposed.'),
      ...apiRefusals('ask'),
      503: refusal('It cannot be drafted or stored now. Try again.'),
    },
  },
  list: {
    operationId: 'listProposals',
    summary: 'List proposals, newest first',
    security,
    querystring: proposalsQuery,
    response: { 200: page.describe('"next" is null on the last page.'), ...invalid, ...apiRefusals('read') },
  },
  get: {
    operationId: 'getProposal',
    summary: 'Get one proposal',
    security,
    params,
    response: { 200: proposal, ...unknown, ...apiRefusals('read') },
  },
  decide: {
    operationId: 'decideProposal',
    summary: 'Approve or deny one exact diff',
    security,
    params,
    body: approvalBody,
    response: {
      200: proposal,
      ...invalid,
      ...unknown,
      409: refusal('The proposal has another diff, was decided before, has expired or needs no decision.'),
      ...apiRefusals('approve'),
    },
  },
};
