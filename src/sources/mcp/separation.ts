import { type AgentProfile, investigator } from '../../domain/agents.ts';
import type { McpServerConfig } from './config.ts';
import { allowlistOf } from './profiles.ts';

export interface Fault {
  detail: string;
  fix: string;
}

function place(address: string): string[] {
  if (!/^https?:\/\//i.test(address) || !URL.canParse(address)) return [];
  const { hostname, port, pathname } = new URL(address);
  const host = hostname.replace(/\.$/, '').replace(/^(localhost|\[::1])$/, '127.0.0.1');
  return [`${host.replace(/\.svc(\.cluster\.local)?$/, '')}:${port}${pathname.replace(/\/+$/, '')}`];
}

/** Credentials tell no servers apart. A program is known by the addresses that it is given, and by its profile or command. */
function identityOf(server: McpServerConfig): string {
  if (!('command' in server)) return place(server.url).join();
  const addresses = Object.values(server.env ?? {}).flatMap((value) => place(value()));
  return JSON.stringify([(addresses.length > 0 && server.profile) || server.command, addresses.sort()]);
}

export function serversOf({ mcp }: AgentProfile, servers: readonly McpServerConfig[]): McpServerConfig[] {
  return servers.filter(({ name }) => mcp.includes(name));
}

export function writerFault(server: string, tool: string, why: string): Fault {
  return {
    detail: `The ${investigator} is read-only, but ${tool} of the MCP server ${server} ${why}.`,
    fix: `Remove the tool, or give ${server} to another agent.`,
  };
}

function sharing(agents: readonly AgentProfile[], servers: readonly McpServerConfig[]): Fault[] {
  const held = agents.flatMap((agent) =>
    serversOf(agent, servers).map((server) => {
      return { agent: agent.name, name: server.name, id: identityOf(server), tools: [...allowlistOf(server).keys()] };
    }),
  );
  return held.flatMap((one, at) =>
    held.slice(at + 1).flatMap((other) => {
      const tool = one.tools.find((name) => other.tools.includes(name));
      if (one.agent === other.agent || one.id !== other.id || tool === undefined) return [];
      const server = one.name === other.name ? one.name : `${one.name}, which ${other.name} is too`;
      const detail = `The agents ${one.agent} and ${other.agent} share the tool ${tool} of the MCP server ${server}.`;
      return [{ detail, fix: 'Give each tool to one agent.' }];
    }),
  );
}

/** What the configuration alone shows to be wrong, whether or not the servers are up. */
export function configuredFaults(agents: readonly AgentProfile[], servers: readonly McpServerConfig[]): Fault[] {
  const own = agents.filter(({ name }) => name === investigator).flatMap((agent) => serversOf(agent, servers));
  const writers = own.flatMap((server) =>
    [...allowlistOf(server)].flatMap(([tool, { writes }]) => (writes ? writerFault(server.name, tool, 'writes') : [])),
  );
  return [...writers, ...sharing(agents, servers)];
}
