import { z } from 'zod';
import { bodyLimitMiB, deepestNesting, mostAlerts } from './limits.ts';
import { refusal } from './schemas.ts';

const pairs = z.record(z.string(), z.string());
const status = z.enum(['firing', 'resolved']);

const alert = z.looseObject({
  labels: pairs.describe('At least one.'),
  annotations: pairs.optional(),
  status: status.optional().describe("Without it: resolved if the group's status or a past endsAt says so."),
  startsAt: z.string().optional().describe('RFC 3339. Without it, the time of arrival.'),
  endsAt: z.string().optional().describe('RFC 3339. Year 1 means not set.'),
  fingerprint: z.string().optional().describe('Without it, computed from the labels as Alertmanager does.'),
  generatorURL: z.string().optional().describe('Read as text, and never fetched.'),
});

const grafanaAlert = alert.extend({
  values: z.record(z.string(), z.number().nullable()).nullish().describe("The rule's results, by refId."),
  ruleUID: z.string().optional().describe('Kept as the label __alert_rule_uid__.'),
});

function webhook(operationId: string, summary: string, item: z.ZodType) {
  return {
    operationId,
    summary,
    security: [{ webhookToken: [] }, { webhookSignature: [] }] as Record<string, string[]>[],
    body: z.looseObject({
      alerts: z.array(item).max(mostAlerts),
      status: status.optional(),
      truncatedAlerts: z.number().optional().describe('How many alerts the sender left out. Logged and counted.'),
    }),
    response: {
      202: z
        .object({
          stored: z.number().describe('Alerts that are now durable, repeats included.'),
          ignored: z.number().describe('Alerts that the policy drops.'),
        })
        .describe('Stored.'),
      400: refusal(`Not JSON, not a webhook body, or nested more than ${deepestNesting} levels deep.`),
      401: refusal('No valid token or signature.'),
      413: refusal(`More than ${bodyLimitMiB} MiB, or more than ${mostAlerts} alerts.`),
      503: refusal('The alerts could not be stored.'),
    },
  };
}

export const webhookSchemas = {
  alertmanager: webhook('receiveAlertmanager', 'Take alerts from Alertmanager or a script', alert),
  grafana: webhook('receiveGrafana', 'Take alerts from Grafana alerting', grafanaAlert),
};
