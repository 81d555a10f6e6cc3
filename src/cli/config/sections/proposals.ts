import { z } from 'zod';
import { fixKinds } from '../../../domain/proposals.ts';
import { lowerCase, mapping, positiveDuration } from '../values.ts';

const action = z.preprocess(lowerCase, z.enum(['open', 'ask', 'report']));

export const proposalsSection = mapping({
  tiers: mapping({
    1: action.default('open').describe('Allowed, harmless, and proven by at least 5 past matches with 90% success.'),
    2: action.default('ask').describe('Allowed and harmless, but not yet proven.'),
    3: action.default('report').describe('Not allowed, irreversible, destructive, or for more than one service.'),
  })
    .prefault({})
    .describe('What is done with each tier: open a pull request, ask first, or only report.'),
  allow: z
    .array(z.preprocess(lowerCase, z.enum(fixKinds)))
    .default(fixKinds.filter((kind) => kind !== 'model'))
    .describe('The kinds of fix that can be tier 1 or 2.'),
  draftReverts: z.boolean().default(true).describe('Whether a revert opens a draft pull request without asking.'),
  shadow: z.boolean().default(false).describe('Only record what would be done, and compare it with what people did.'),
  approvalExpiry: positiveDuration.prefault('4h').describe('How long a proposal can be approved.'),
  arrival: positiveDuration.prefault('30m').describe('How long a merge may take to reach the cluster.'),
  settle: positiveDuration.prefault('5m').describe('How long a fix must hold before it counts as having worked.'),
});
