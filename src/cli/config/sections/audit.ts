import { z } from 'zod';
import { lowerCase, mapping, text } from '../values.ts';
import { sweepSection } from './sweep.ts';

const versionForm = 'must be a Kubernetes minor version in quotes, such as "1.35".';

const exception = mapping({
  rule: z.preprocess(lowerCase, text).describe('The id of a rule.'),
  cluster: text.optional().describe('Default: any. Here and below, * stands for any characters.'),
  namespace: text.optional().describe('Default: any.'),
  kind: text.optional().describe('Default: any.'),
  name: text.optional().describe('Default: any.'),
  reason: z.string().trim().min(1).describe('Why it is accepted. Reports show it.'),
  until: z.iso
    .date({ error: 'must be a day, such as 2027-06-30.' })
    .optional()
    .describe('The last day on which it holds, in UTC. Default: it does not expire.'),
});

/** Rule ids are checked by the commands that audit, so that the others need not load the checks. */
export const auditSection = mapping({
  schedule: sweepSection.shape.schedule.describe('When the server audits, as five cron fields. Default: when asked.'),
  timeZone: sweepSection.shape.timeZone,
  // Without quotes, YAML reads 1.30 as 1.3.
  targetVersion: z
    .string({ error: versionForm })
    .regex(/^v?1\.\d{1,3}(\.\d+)?$/, versionForm)
    .optional()
    .describe("The version of the coming upgrade. Default: the one after each cluster's."),
  tenants: mapping({
    label: text.optional().describe("The label whose value names a namespace's tenant."),
    namespaces: z.array(text).optional().describe("Namespaces that are each a tenant's. * stands for any characters."),
  })
    .optional()
    .describe("Which namespaces are tenants'."),
  compare: z
    .array(z.array(text).min(2, 'must name at least two clusters.'))
    .optional()
    .describe('Groups of clusters that should be alike. Default: all that are audited together.'),
  exceptions: z.array(exception).default([]).describe('Findings that are accepted, each with its reason.'),
});
