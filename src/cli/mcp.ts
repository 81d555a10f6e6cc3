import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { LookoutError } from '../domain/errors.ts';
import { createMcpServer, type McpCluster } from '../server/mcp-tools.ts';
import { loadConfig } from './config/load.ts';
import type { Config } from './config/schema.ts';
import { exitCodes } from './exit.ts';
import { incidentsOfServer } from './mcp-incidents.ts';
import { chooseClusters, openCluster, type SourceFlags } from './wiring.ts';

/** Files are read once. A cluster is opened for each call, so a login that comes later needs no restart. */
async function clustersOf(config: Config, flags: SourceFlags): Promise<McpCluster[]> {
  if (flags.from?.length) {
    const files = await openCluster(config, flags);
    return [{ name: files.cluster.name, open: async () => files }];
  }
  return chooseClusters(config, flags).map((choice) => ({
    name: choice.name ?? choice.context ?? '',
    async open() {
      const clusters = config.clusters.filter(({ name }) => name === choice.name);
      const { cluster } = await openCluster({ ...config, clusters }, flags);
      return { cluster, release: () => cluster.close() };
    },
  }));
}

/** Serves until the client closes standard input. Yields the exit code. */
export async function runMcp(flags: SourceFlags & { config?: string }): Promise<number> {
  if ([...(flags.from ?? []), flags.config, flags.kubeconfig].includes('-')) {
    throw new LookoutError('input', {
      message: 'Standard input carries the protocol, so no flag can read it.',
      hint: 'Give a file.',
    });
  }
  const config = await loadConfig(flags.config, process.env);
  const server = createMcpServer({
    clusters: await clustersOf(config, flags),
    incidents: incidentsOfServer(config),
    redact: config.redact.patterns,
    deadlineMs: config.deadlines.investigation,
  });
  const ended = new Promise((resolve) => process.stdin.on('end', resolve).on('close', resolve));
  await server.connect(new StdioServerTransport());
  if (process.stdin.isTTY) process.stderr.write('lookout: Waiting for an MCP client on standard input.\n');
  await ended;
  // Calls that were already sent are still answered, as `echo ... | lookout mcp` expects.
  await new Promise((resolve) => {
    process.once('beforeExit', resolve);
    setTimeout(resolve, config.deadlines.source).unref();
  });
  return exitCodes.ran;
}
