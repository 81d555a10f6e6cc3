// What the API answers, for the OpenAPI document. Fields may be added, so the objects are open.
import { z } from 'zod';
import { severities } from '../domain/report.ts';

export function refusal(when: string) {
  return z.object({ error: z.string().describe('One line.') }).describe(when);
}

const time = z.string().meta({ format: 'date-time' });
const pairs = z.record(z.string(), z.string());

export const incidentStates = ['open', 'resolved'] as const;

const alert = z
  .looseObject({
    fingerprint: z.string(),
    status: z.enum(['firing', 'resolved']),
    labels: pairs,
    annotations: pairs,
    startsAt: time,
    endsAt: time.optional(),
    generatorURL: z.string().optional(),
    values: z.record(z.string(), z.number().nullable()).optional(),
  })
  .meta({ id: 'Alert', description: 'Redacted.' });

const object = z
  .looseObject({ cluster: z.string(), namespace: z.string(), group: z.string(), kind: z.string(), name: z.string() })
  .meta({ id: 'Object' });

const finding = z
  .looseObject({
    fingerprint: z.string(),
    severity: z.enum(severities),
    cause: z.string(),
    confidence: z.enum(['high', 'medium', 'low']),
    origin: z.enum(['analyzer', 'model', 'runbook']),
    object,
    affected: z.array(object),
    clusters: z.array(z.string()).optional().describe('Only in a report of several clusters: all that have it.'),
    title: z.string(),
    explanation: z.string(),
    evidence: z.array(z.string()).describe("Ids in the report's evidence."),
  })
  .meta({ id: 'Finding' });

const claim = z.looseObject({
  text: z.string(),
  evidence: z.array(z.string()).describe("Ids in the report's evidence."),
  verified: z.boolean().describe('Whether its names, quotes and numbers stand in that evidence.'),
});

const modelPart = z
  .looseObject({
    run: z.string().describe('The id of the run.'),
    name: z.string(),
    state: z.enum(['answered', 'waiting', 'failed']),
    question: z.string().optional(),
    claims: z.array(claim),
    dropped: z.number().describe('How many claims failed the check and were left out.'),
    waitingFor: z.looseObject({ call: z.string(), tool: z.string(), arguments: z.string() }).optional(),
  })
  .meta({ id: 'ModelPart', description: 'What a model added. Only when one was asked.' });

const recalled = z
  .looseObject({
    id: z.string().describe('Of the memory entry, whose other fields it has too.'),
    role: z.enum(['precedent', 'counter-example', 'note']),
    matchedBy: z.enum(['fingerprint', 'cause', 'text']),
    title: z.string(),
    text: z.string(),
    recovery: z.string().nullable(),
    count: z.number(),
    lastSeen: time,
  })
  .meta({ id: 'Recalled' });

const morning = z
  .looseObject({
    since: time.describe('The time of the previous sweep, or a day before the first.'),
    alerts: z.array(
      z.looseObject({
        name: z.string(),
        subject: z.string(),
        severity: z.enum(severities),
        times: z.number(),
        firingMs: z.number(),
        incident: z.string(),
      }),
    ),
    noisy: z.array(z.looseObject({ name: z.string(), times: z.number(), fix: z.string().nullable() })),
    logErrors: z.array(
      z.looseObject({
        state: z.enum(['new', 'surging']),
        workload: z.string(),
        container: z.string(),
        text: z.string(),
        count: z.number(),
        perHour: z.number(),
        perHourBefore: z.number(),
      }),
    ),
    omitted: z.looseObject({ alerts: z.number(), logErrors: z.number() }),
  })
  .meta({ id: 'Morning', description: 'What happened since the previous sweep. Only in a sweep.' });

const reportStatus = z.enum(['concluded', 'healthy', 'inconclusive', 'degraded']);

export const report = z
  .looseObject({
    schema: z.literal(1),
    id: z.string(),
    at: time,
    revision: z.number(),
    final: z.boolean(),
    subject: z.string(),
    alerts: z.array(alert),
    summary: z.string(),
    status: reportStatus,
    clusters: z
      .array(z.looseObject({ name: z.string(), status: reportStatus, summary: z.string() }))
      .optional()
      .describe('Only in a report of several clusters. One that gave nothing is "degraded", and a gap.'),
    findings: z.array(finding).describe('The most likely root cause first.'),
    morning: morning.optional(),
    model: modelPart.optional(),
    runbooks: z
      .array(
        z.looseObject({
          path: z.string(),
          title: z.string(),
          commit: z.string().optional(),
          modified: z.boolean().optional(),
        }),
      )
      .describe('Best match first.'),
    recalled: z.array(recalled).describe('At most three, from memory.'),
    evidence: z.array(
      z.looseObject({ id: z.string(), source: z.string(), query: z.string(), at: time, excerpt: z.string() }),
    ),
    gaps: z.array(z.looseObject({ source: z.string(), reason: z.string() })),
  })
  .meta({ id: 'Report' });

export const incident = z
  .looseObject({
    id: z.string(),
    state: z.enum(incidentStates),
    cluster: z.string(),
    subject: z.string(),
    openedAt: time,
    updatedAt: time,
    resolvedAt: time.nullable(),
    mergedInto: z.string().nullable().describe('The incident that took over its alerts.'),
    alerts: z.array(alert),
    alertCount: z.number(),
    episodes: z.number().describe('How many times it has fired.'),
    investigations: z.number(),
    recovery: z.string().optional().describe('The change after which it ended, if one was seen.'),
    report: report.nullable().describe('The latest one.'),
  })
  .meta({ id: 'Incident', description: 'An incident.' });
