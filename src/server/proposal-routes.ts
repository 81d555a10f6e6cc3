import type { FastifyInstance } from 'fastify';
import type { z } from 'zod';
import type { ClusterSource } from '../domain/ports.ts';
import type { DraftOrder, Proposal, ProposalDesk } from '../domain/proposals.ts';
import { listOf } from '../domain/text.ts';
import type { Store } from '../domain/work.ts';
import { orderFromAudit, ordersFromAudit } from '../fleet/audit/proposals.ts';
import { clusterNamed } from '../incidents/attempt.ts';
import { asApi, fromStore } from './api.ts';
import { type Access, callerWith, needs } from './auth.ts';
import { largestPage } from './limits.ts';
import { type approvalBody, type orderBody, proposalSchemas, type proposalsQuery } from './proposal-routes-schemas.ts';
import { Refusal } from './refusal.ts';
import { readBody } from './run-routes.ts';
import type { Telemetry } from './telemetry.ts';

export interface ProposalParts {
  access: Access;
  store: Store;
  clusters: readonly ClusterSource[];
  proposals: ProposalDesk;
  telemetry: Telemetry;
}

type ById = { Params: { id: string } };
type Asked = z.output<typeof orderBody>;

const draftMs = 180_000;
/** Stands for the caller who has no name. */
const sharedToken = '(apiToken)';

async function auditOrders(
  id: string,
  fingerprint: string,
  { store, telemetry }: ProposalParts,
): Promise<DraftOrder[]> {
  const report = await fromStore(store.audits.report(id), telemetry);
  if (!report) throw new Refusal(404, 'There is no such audit.');
  const order = orderFromAudit(report, fingerprint);
  if ('refused' in order) throw new Refusal(order.missing ? 404 : 422, order.refused);
  const children = await fromStore(store.tasks.wholeChildren(id), telemetry);
  return ordersFromAudit(
    order,
    children.flatMap(({ task }) => task.result?.report ?? []),
  );
}

async function orderFor(asked: Asked, parts: ProposalParts): Promise<DraftOrder & { incident?: string }> {
  const { store, clusters, telemetry } = parts;
  const { request = '', repository, namespace } = asked;
  const incident = asked.incident && (await fromStore(store.incidents.get(asked.incident, 1), telemetry));
  if (asked.incident && !incident) throw new Refusal(404, 'There is no such incident.');
  const cluster = clusterNamed(clusters, incident ? incident.cluster : asked.cluster)?.name;
  if (cluster === undefined) {
    throw new Refusal(400, `cluster must be one of: ${listOf(clusters.map(({ name }) => name))}.`);
  }
  if (!incident) return { cluster, request, repository, namespace };
  const { report, state } = incident;
  const finding = report?.findings[0];
  if (state !== 'open') throw new Refusal(422, 'The incident is over, so there is nothing to fix.');
  if (!report || !finding)
    throw new Refusal(422, 'The incident has no finding to fix. Describe the change in request.');
  return { cluster, report, finding, incident: incident.mergedInto ?? incident.id };
}

/** The first proposal. Clusters that need the same diff share one, and a refusal says which orders were met. */
async function proposeAll(orders: readonly DraftOrder[], by: string, parts: ProposalParts): Promise<Proposal> {
  const signal = AbortSignal.timeout(draftMs);
  const made: { cluster: string; proposal: Proposal }[] = [];
  const refused: { cluster: string; refused: string; passing?: boolean }[] = [];
  for (const order of orders) {
    // Drafting takes longer than the database is allowed, so only a failure is handed to its guard.
    const result = await parts.proposals
      .request({ ...order, by }, signal)
      .catch((error: unknown) => fromStore<never>(Promise.reject(error), parts.telemetry));
    if ('refused' in result) refused.push({ ...result, cluster: order.cluster });
    else made.push({ ...result, cluster: order.cluster });
  }
  const [[first], [refusal]] = [made, refused];
  if (first && !refusal) return first.proposal;
  const namesOf = (some: { cluster: string }[]): string => listOf(some.map(({ cluster }) => cluster));
  const lead = first ? `It is proposed for ${namesOf(made)}, and not for ${namesOf(refused)}. ` : '';
  throw new Refusal(refusal?.passing ? 503 : 422, `${lead}${refusal?.refused}`);
}

export async function proposalRoutes(app: FastifyInstance, parts: ProposalParts): Promise<void> {
  const { access, proposals, telemetry } = parts;
  asApi(app);
  app.removeAllContentTypeParsers();
  app.addContentTypeParser('*', { parseAs: 'buffer' }, readBody);

  app.post<{ Body: Asked }>(
    '/api/v1/proposals',
    { schema: proposalSchemas.request, onRequest: needs('ask', access) },
    async (request) => {
      const by = callerWith('ask', request, access).name ?? sharedToken;
      const { audit, fingerprint } = request.body;
      if (audit && fingerprint) return proposeAll(await auditOrders(audit, fingerprint, parts), by, parts);
      return proposeAll([await orderFor(request.body, parts)], by, parts);
    },
  );

  app.get<{ Querystring: z.output<typeof proposalsQuery> }>(
    '/api/v1/proposals',
    { schema: proposalSchemas.list, onRequest: needs('read', access) },
    ({ query }) => fromStore(proposals.list({ ...query, limit: Math.min(query.limit, largestPage) }), telemetry),
  );

  app.get<ById>(
    '/api/v1/proposals/:id',
    { schema: proposalSchemas.get, onRequest: needs('read', access) },
    async (request) => {
      const proposal = await fromStore(proposals.get(request.params.id), telemetry);
      if (!proposal) throw new Refusal(404, 'There is no such proposal.');
      return proposal;
    },
  );

  app.post<ById & { Body: z.output<typeof approvalBody> }>(
    '/api/v1/proposals/:id/approval',
    { schema: proposalSchemas.decide, onRequest: needs('approve', access) },
    async (request) => {
      const by = callerWith('approve', request, access).name ?? sharedToken;
      const { digest, approve: approved } = request.body;
      const decided = await fromStore(proposals.decide({ id: request.params.id, digest, approved, by }), telemetry);
      if ('refused' in decided) throw new Refusal(decided.refused === 'unknown' ? 404 : 409, decided.reason);
      return decided.proposal;
    },
  );
}
