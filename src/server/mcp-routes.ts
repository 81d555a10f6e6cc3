import type { FastifyInstance } from 'fastify';
import type { PipelineOptions } from '../incidents/pipeline.ts';
import { withinStorageDeadline } from '../incidents/storage-deadline.ts';
import { type Access, readersOnly } from './auth.ts';
import type { McpParts } from './mcp-tools.ts';
import { Refusal } from './refusal.ts';

const bodyLimit = 64 * 1024;

function stored<T>(read: Promise<T>): Promise<T> {
  return withinStorageDeadline(read).catch((cause: unknown) => {
    throw new Error('The database is not available.', { cause });
  });
}

/** The tools share the server's clusters, and so their caches and audit log. */
export function mcpPartsOf(server: Pick<PipelineOptions, 'clusters' | 'store' | 'redact' | 'deadlines'>): McpParts {
  const { clusters, store, redact, deadlines } = server;
  return {
    clusters: clusters.map((cluster) => ({ name: cluster.name, open: async () => ({ cluster }) })),
    incidents: {
      get: (id, limit) => stored(store.incidents.get(id, limit)),
      list: (page) => stored(store.incidents.list(page)),
    },
    redact,
    deadlineMs: deadlines.investigation,
  };
}

/** Each request stands alone, with no session, so any replica can answer it. */
export async function mcpRoutes(app: FastifyInstance, parts: { access: Access; mcp: McpParts }): Promise<void> {
  app.addHook('onRequest', readersOnly(parts.access));
  app.setErrorHandler((error: { statusCode?: number }) => {
    throw error.statusCode === 413 ? new Refusal(400, 'An MCP request may be at most 64 KiB.') : error;
  });
  const schema = { hide: true };

  app.post('/mcp', { schema, bodyLimit }, async (request, reply) => {
    const [{ createMcpServer }, { StreamableHTTPServerTransport }] = await Promise.all([
      import('./mcp-tools.ts'),
      import('@modelcontextprotocol/sdk/server/streamableHttp.js'),
    ]);
    const server = createMcpServer(parts.mcp);
    const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined, enableJsonResponse: true });
    await server.connect(transport);
    reply.hijack();
    reply.raw.setHeader('cache-control', 'no-store');
    // A client that hangs up ends its investigation.
    reply.raw.on('close', () => void server.close());
    await transport.handleRequest(request.raw, reply.raw, request.body);
  });

  app.route({
    method: ['GET', 'DELETE'],
    url: '/mcp',
    schema,
    handler: (_request, reply) =>
      reply.code(405).header('allow', 'POST').send({ error: 'There are no sessions or streams here. Use POST.' }),
  });
}
