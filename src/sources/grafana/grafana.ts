import { z } from 'zod';
import type { HttpService } from '../../domain/http.ts';
import type { ReadContext, SignalSource } from '../../domain/ports.ts';
import { absent, present, type Read, unknown } from '../../domain/reads.ts';
import type { Rule } from '../../domain/signals.ts';
import { clip } from '../../domain/text.ts';
import { JsonApi } from '../json-api.ts';
import { expressionOf, model, type Step } from './expression.ts';

const unitSeconds: Record<string, number> = { ms: 0.001, s: 1, m: 60, h: 3600, d: 86_400, w: 604_800 };

/** A number of seconds, or a duration such as `1h30m0s`. */
const seconds = z
  .union([z.number(), z.string()])
  .nullish()
  .transform((given) => {
    if (typeof given !== 'string') return given ?? 0;
    const parts = [...given.matchAll(/([\d.]+)(ms|[smhdw])/g)];
    return parts.reduce((sum, [, amount, unit = '']) => sum + Number(amount) * (unitSeconds[unit] ?? 0), 0);
  });
const labels = z.record(z.string(), z.string()).catch({});
const query = z.object({ model, relativeTimeRange: z.object({ from: seconds }).nullish() });

interface Managed extends Omit<Rule, 'type' | 'expr'> {
  steps: Map<string, Step>;
  condition: string;
}

function stepOf({ model, relativeTimeRange }: z.infer<typeof query>): Step {
  return { ...model, seconds: relativeTimeRange?.from ?? 0 };
}

/** This API keeps the interval with the group. A minute is Grafana's default. */
const provisioned = z
  .object({
    title: z.string(),
    ruleGroup: z.string().default(''),
    condition: z.string(),
    data: z.array(query.extend({ refId: z.string() })),
    for: seconds,
    keep_firing_for: seconds,
    labels,
  })
  .transform(
    (rule): Managed => ({
      name: rule.title,
      group: rule.ruleGroup,
      forSeconds: rule.for,
      keepFiringForSeconds: rule.keep_firing_for,
      intervalSeconds: 60,
      labels: rule.labels,
      steps: new Map(rule.data.map((item) => [item.refId, stepOf(item)])),
      condition: rule.condition,
    }),
  );

const resource = z
  .object({
    metadata: z.object({ labels }).optional(),
    spec: z.object({
      title: z.string(),
      expressions: z.record(z.string(), query.extend({ source: z.boolean().nullish() })),
      trigger: z.object({ interval: seconds }).optional(),
      for: seconds,
      keepFiringFor: seconds,
      labels,
    }),
  })
  .transform(
    ({ metadata, spec }): Managed => ({
      name: spec.title,
      group: metadata?.labels['grafana.com/group'] ?? '',
      forSeconds: spec.for,
      keepFiringForSeconds: spec.keepFiringFor,
      intervalSeconds: spec.trigger?.interval || 60,
      labels: spec.labels,
      steps: new Map(Object.entries(spec.expressions).map(([id, item]) => [id, stepOf(item)])),
      condition: Object.entries(spec.expressions).find(([, { source }]) => source)?.[0] ?? '',
    }),
  );

const apis = [
  { path: '/api/v1/provisioning/alert-rules', schema: provisioned },
  { path: '/apis/rules.alerting.grafana.app/v1beta1/namespaces/default/alertrules', schema: resource },
];

export function grafanaSignals(service: HttpService): SignalSource {
  const api = new JsonApi('Grafana', service);
  return (query, _now, context) => (query.type === 'grafana-rule' ? readRule(api, query.uid, context) : undefined);
}

async function readRule(api: JsonApi, uid: string, context: ReadContext): Promise<Read<Rule>> {
  // The UID comes from an alert, and must not lead to another path.
  if (!/^[\w-]{1,64}$/.test(uid)) return absent;
  for (const { path, schema } of apis) {
    const reply = await api.get(`${path}/${uid}`, {}, context);
    if (reply.state !== 'present') return reply;
    if ([404, 410].includes(reply.value.status)) continue;
    const read = api.parse(reply.value, schema);
    return read.state === 'present' ? ruleOf(read.value) : read;
  }
  // A wrong url, or a token of another organization, gets the same answer as a deleted rule.
  return unknown('unavailable', `Grafana shows no alert rule ${uid} to these credentials.`);
}

function ruleOf({ steps, condition, ...rule }: Managed): Read<Rule> {
  const expr = expressionOf(steps, condition);
  if (expr !== undefined) return present({ type: 'alerting', expr, ...rule });
  return unknown('unavailable', `Grafana's rule "${clip(rule.name, 80)}" cannot be written as PromQL.`);
}
