// What the page asks for. It ships with the server, so these routes are private and left out of OpenAPI.
import type { FastifyError, FastifyInstance, FastifyRequest } from 'fastify';
import { z } from 'zod';
import type { Incident } from '../domain/incidents.ts';
import { severities } from '../domain/report.ts';
import type { IncidentView, NoisyRules, Plot } from '../domain/views.ts';
import { clusterNamed } from '../incidents/attempt.ts';
import { noisyRulesOf } from '../incidents/views/noisy-rules.ts';
import { plotOf } from '../incidents/views/plot.ts';
import { timelineOf } from '../incidents/views/timeline.ts';
import { asApi, fromStore, paging, storedId } from './api.ts';
import { callerWith, holds, readersOnly } from './auth.ts';
import { largestPage } from './limits.ts';
import { deskOf, granted, type MemoryParts } from './memory-routes.ts';
import { Refusal } from './refusal.ts';
import { incidentStates } from './schemas.ts';
import { createBroadcast } from './ui-events.ts';
import { guardHeaders } from './ui-page.ts';
import { type SessionParts, sessionRoutes } from './ui-session.ts';

export interface UiParts extends MemoryParts, SessionParts {
  links?: ((incident: Incident) => IncidentView['links']) | undefined;
  pageFolder?: string;
}

type ById = { Params: { id: string } };

const alertsShown = 200;
const plotMs = 15_000;
/** A review asks Prometheus for a day or more of every noisy rule. */
const rulesKeptMs = 60_000;

function text(name: string) {
  const problem = `${name} must be one text of at most 200 characters.`;
  return z.string(problem).max(200, problem).optional();
}

/** A form sends a filter that is not set as an empty one. */
function choice<const T extends readonly string[]>(name: string, values: T) {
  const chosen = z.enum(values, `${name} must be one of ${values.join(', ')}.`).optional();
  return z.preprocess((value) => value || undefined, chosen);
}

const filter = z.object({
  ...paging,
  q: text('q'),
  cluster: text('cluster'),
  state: choice('state', incidentStates),
  severity: choice('severity', severities),
  status: choice('status', ['concluded', 'healthy', 'inconclusive', 'degraded']),
});

const noVerdict = 'Send {"right": true} or {"right": false}.';
const verdict = z.object({ right: z.boolean(noVerdict) }, noVerdict);

function incidentViews(app: FastifyInstance, parts: UiParts): void {
  const { access, store, clusters, redact, telemetry } = parts;
  const reading = { onRequest: readersOnly(access), schema: { hide: true } };
  const curator = (request: FastifyRequest): string => callerWith('curate', request, access).name ?? '';
  const desk = deskOf(parts);

  async function incidentAt(id: string): Promise<Incident> {
    const found = storedId.test(id) && (await fromStore(store.incidents.get(id, alertsShown), telemetry));
    if (!found) throw new Refusal(404, 'There is no such incident. It may be older than storage.retention.');
    return found;
  }

  app.get<{ Querystring: z.output<typeof filter> }>(
    '/ui/api/incidents',
    { ...reading, schema: { hide: true, querystring: filter } },
    ({ query }) => fromStore(store.views.search({ ...query, limit: Math.min(query.limit, largestPage) }), telemetry),
  );

  app.get<ById>('/ui/api/incidents/:id', reading, async ({ params }): Promise<IncidentView> => {
    const incident = await incidentAt(params.id);
    const revisions = await fromStore(store.lessons.revisions(incident.mergedInto ?? incident.id), telemetry);
    const judged = incident.report?.findings[0];
    const remembered = judged && (await fromStore(store.memory.withFingerprint(judged.fingerprint), telemetry));
    return {
      incident,
      timeline: timelineOf(incident, revisions),
      links: parts.links?.(incident) ?? [],
      standing: remembered?.standing,
    };
  });

  app.get<ById>('/ui/api/incidents/:id/plot', reading, async ({ params }): Promise<Plot> => {
    const incident = await incidentAt(params.id);
    const cluster = clusterNamed(clusters, incident.cluster);
    if (!cluster) return { reason: `The cluster "${incident.cluster}" is not configured.` };
    return plotOf(incident, { cluster, redact, signal: AbortSignal.timeout(plotMs) });
  });

  app.post<ById & { Body: z.output<typeof verdict> }>(
    '/ui/api/incidents/:id/verdict',
    { onRequest: async (request) => void curator(request), schema: { hide: true, body: verdict } },
    async (request) => granted(desk.judge(await incidentAt(request.params.id), request.body.right, curator(request))),
  );
}

function ruleView(app: FastifyInstance, { access, store, clusters, redact, telemetry }: UiParts): void {
  const guarded: Parameters<typeof noisyRulesOf>[0] = {
    history: { since: (...span) => fromStore(store.history.since(...span), telemetry) },
    incidents: { get: (...which) => fromStore(store.incidents.get(...which), telemetry) },
  };
  let kept: { until: number; answer: Promise<NoisyRules> } | undefined;

  async function review(): Promise<NoisyRules> {
    const each = await Promise.all(clusters.map((cluster) => noisyRulesOf(guarded, { cluster, redact })));
    const items = each.flatMap((found) => found.items).sort((a, b) => b.times - a.times);
    return { items, gaps: each.flatMap(({ gaps }) => gaps) };
  }

  app.get('/ui/api/rules', { onRequest: readersOnly(access), schema: { hide: true } }, () => {
    if (!kept || kept.until < Date.now()) kept = { until: Date.now() + rulesKeptMs, answer: review() };
    return kept.answer.catch((error: unknown) => {
      kept = undefined;
      throw error;
    });
  });
}

function eventStream(app: FastifyInstance, { access, store, telemetry }: UiParts): void {
  const broadcast = createBroadcast(() => fromStore(store.views.pulse(), telemetry));
  app.addHook('preClose', async () => broadcast.close());
  const options = { onRequest: readersOnly(access), schema: { hide: true }, exposeHeadRoute: false };
  app.get('/ui/api/events', options, async (request, reply) => {
    await broadcast.join({ response: reply.raw, allowed: () => holds('read', request, access) });
    reply.hijack();
  });
}

export async function uiRoutes(app: FastifyInstance, parts: UiParts): Promise<void> {
  asApi(app);
  app.addHook('onRequest', async (_request, reply) => void reply.headers(guardHeaders));
  app.addHook('onRoute', (route) => {
    route.bodyLimit = 16 * 1024;
  });
  app.setErrorHandler((error: FastifyError) => {
    throw error.statusCode === 413 ? new Refusal(400, 'The body may be at most 16 KiB.') : error;
  });
  sessionRoutes(app, parts);
  incidentViews(app, parts);
  ruleView(app, parts);
  eventStream(app, parts);
}
