import type { AddressInfo } from 'node:net';
import type { FastifyInstance } from 'fastify';
import type { Logger } from 'pino';
import { LookoutError, messageOf } from '../domain/errors.ts';
import { createTaskDesk, type TaskDesk } from '../fleet/board/desk.ts';
import { mergeReports } from '../fleet/merge-reports.ts';
import { createPipeline, type Pipeline, type PipelineOptions } from '../incidents/pipeline.ts';
import { createProposalDesk } from '../incidents/proposals/desk.ts';
import { withinStorageDeadline } from '../incidents/storage-deadline.ts';
import { createApp } from './app.ts';
import type { Access } from './auth.ts';
import type { Phase } from './health-routes.ts';
import { mcpPartsOf } from './mcp-routes.ts';
import { createTelemetry, type Telemetry } from './telemetry.ts';
import type { UiParts } from './ui-routes.ts';

interface Address {
  host: string;
  port: number;
}

interface ServerOptions
  extends Omit<PipelineOptions, 'observe' | 'mergeReports'>,
    Pick<UiParts, 'links' | 'pageFolder'> {
  listen: Address;
  access: Access;
  log: Logger;
  /** By default cards can be read, and none added. */
  tasks?: TaskDesk;
  /** By default it is made from `log`, and knows nothing of outside calls. */
  telemetry?: Telemetry;
}

export interface Server {
  /** Where it really listens, which matters with port 0. */
  url: string;
  /** As the webhooks do. */
  receive: Pipeline['receive'];
  wakeRuns: Pipeline['wakeRuns'];
  /** Ends requests and work in progress. What takes too long is left for the next start. */
  stop(): Promise<void>;
}

/** For work, and then again for requests. Both fit well within Kubernetes' default 30 s. */
const graceMs = 2000;

const obstacles: Record<string, string> = {
  EADDRINUSE: 'the port is in use',
  EACCES: 'this user may not open that port',
  EADDRNOTAVAIL: 'this machine does not have that address',
  ENOTFOUND: 'the name does not resolve',
};

function format({ host, port }: Address): string {
  return `${host.includes(':') ? `[${host}]` : host}:${port}`;
}

async function listen(app: FastifyInstance, address: Address): Promise<string> {
  try {
    await app.listen({ ...address });
  } catch (cause) {
    const obstacle = obstacles[(cause as NodeJS.ErrnoException).code ?? ''] ?? messageOf(cause);
    const message = `Cannot listen on ${format(address)}: ${obstacle}.`;
    throw new LookoutError('input', { message, hint: 'Set server.listen to another address.', cause });
  }
  const { address: host, port } = app.server.address() as AddressInfo;
  return `http://${format({ host, port })}`;
}

export async function startServer(options: ServerOptions): Promise<Server> {
  const { store, access, log } = options;
  const telemetry = options.telemetry ?? createTelemetry({ log }, store, [...options.channels.keys()]);
  const pipeline = createPipeline({ ...options, mergeReports, observe: telemetry.observe });
  let phase: Phase = 'starting';
  const mcp = mcpPartsOf(options);
  const app = createApp({
    access,
    redact: options.redact,
    mcp,
    clusters: options.clusters,
    hasModel: options.model !== undefined,
    links: options.links,
    pageFolder: options.pageFolder,
    store,
    pipeline,
    runs: pipeline.runs,
    tasks:
      options.tasks ??
      createTaskDesk({ store, redact: options.redact, planner: () => ({ refused: 'This server takes no tasks.' }) }),
    proposals: options.proposals ?? createProposalDesk({ store, redact: options.redact, observe: telemetry.observe }),
    telemetry,
    phase: () => phase,
  });

  /** The port closes last: an alert that comes while work is ending is still stored, and Grafana would not resend it. */
  async function stop(): Promise<void> {
    phase = 'stopping';
    await withinStorageDeadline(pipeline.stop(graceMs)).catch((error: unknown) =>
      telemetry.observe({ type: 'storage-failed', reason: messageOf(error) }),
    );
    const deadline = setTimeout(() => app.server.closeAllConnections(), graceMs);
    await app.close();
    clearTimeout(deadline);
  }

  // The port comes first, so that a second copy started by mistake fails before it takes over the first one's work.
  const url = await listen(app, options.listen);
  await pipeline.start().catch(async (error: unknown) => {
    await stop();
    throw error;
  });
  phase = 'running';
  return { url, receive: pipeline.receive, wakeRuns: pipeline.wakeRuns, stop };
}
