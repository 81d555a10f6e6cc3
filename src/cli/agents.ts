import { agentsOf, investigator } from '../domain/agents.ts';
import type { Check } from '../domain/checks.ts';
import { LookoutError } from '../domain/errors.ts';
import { count, listOf } from '../domain/text.ts';
import type { Fault } from '../sources/mcp/separation.ts';
import type { Config } from './config/schema.ts';

type Settings = Pick<Config, 'agents' | 'mcp' | 'deadlines'>;

/** `unheard` names the investigator's servers that did not list their tools. Each run checks those anew. */
async function examine(config: Settings): Promise<{ faults: Fault[]; unheard: string[] }> {
  const { configuredFaults, serversOf } = await import('../sources/mcp/separation.ts');
  const agents = agentsOf(config);
  const faults = configuredFaults(agents, config.mcp);
  const own = serversOf(agents[0], config.mcp);
  if (faults.length > 0 || own.length === 0) return { faults, unheard: [] };
  const { listedWriters } = await import('../sources/mcp/check.ts');
  const signal = AbortSignal.timeout(config.deadlines.source);
  const listed = await Promise.all(own.map((server) => listedWriters(server, signal)));
  return {
    faults: listed.flatMap((each) => each ?? []),
    unheard: own.filter((_, at) => !listed[at]).map(({ name }) => name),
  };
}

/** Throws if the investigator has a tool that writes, or two agents share one. */
export async function requireSeparateAgents(config: Settings): Promise<void> {
  const [fault] = config.mcp.length > 0 ? (await examine(config)).faults : [];
  if (fault) throw new LookoutError('input', { message: fault.detail, hint: fault.fix });
}

export async function checkAgents(config: Settings): Promise<{ checks: Check[] }> {
  const name = 'agents';
  const { faults, unheard } = await examine(config);
  if (faults.length > 0) return { checks: faults.map((fault) => ({ name, status: 'failed', ...fault })) };
  if (unheard.length > 0) {
    const detail = `Whether the tools of ${listOf(unheard)} only read could not be checked.`;
    return { checks: [{ name, status: 'warning', detail, fix: 'Bring the server up. Each run checks again.' }] };
  }
  const detail = `${count(agentsOf(config).length, 'agent')}. No tool is shared, and the ${investigator}'s only read.`;
  return { checks: [{ name, status: 'ok', detail }] };
}
