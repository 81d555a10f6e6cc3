import { type AgentProfile, agentsOf, investigator } from '../domain/agents.ts';
import type { Budget } from '../domain/model.ts';
import type { OutsideCall } from '../domain/ports.ts';
import type { Engine } from '../domain/runs.ts';
import type { Consultant } from '../incidents/consult.ts';
import { openHttpService } from '../sources/http.ts';
import { serviceOf } from '../sources/models/config.ts';
import { observedService } from '../sources/observed-http.ts';
import type { Config } from './config/schema.ts';

type OnCall = (call: OutsideCall) => void;
type ModelSettings = NonNullable<Config['model']>;

function budgetOf({ budget, contextTokens }: ModelSettings, agent: AgentProfile): Budget {
  const own = { ...budget, ...agent.budget, contextTokens };
  return { ...own, outputTokens: Math.min(own.outputTokens, Math.floor(contextTokens / 2)) };
}

async function openEngines(
  config: ModelSettings,
  onCall: OnCall,
): Promise<{ engineOf(agent: AgentProfile): Engine; close(): void }> {
  const { provider, name } = config;
  if (provider === 'holmes') {
    const { holmesEngine } = await import('../engines/holmes.ts');
    const http = observedService(openHttpService(serviceOf(config)), 'holmes', onCall);
    return { engineOf: (agent) => holmesEngine({ http, name, budget: budgetOf(config, agent) }), close: http.close };
  }
  const { openModel } = await import('../sources/models/open.ts');
  const { builtInEngine } = await import('../engines/built-in.ts');
  const { limitsOf } = await import('./model-limits.ts');
  const { model, close } = openModel({ ...config, provider }, onCall);
  const shared = { model, name, limits: limitsOf(config) };
  return {
    engineOf: (agent) =>
      builtInEngine({ ...shared, budget: budgetOf(config, agent), instructions: agent.instructions }),
    close,
  };
}

/**
 * The investigator, with the other agents in `agents`. Undefined with no model, or with `use: never`. It contacts
 * nothing until it is consulted. The caller closes it.
 */
export async function openConsultant(
  config: Config,
  { onCall = () => {} }: { onCall?: OnCall | undefined } = {},
): Promise<(Consultant & { close(): Promise<void> }) | undefined> {
  const { model, deadlines } = config;
  if (!model || model.use === 'never') return undefined;
  const { engineOf, close } = await openEngines(model, onCall);
  // HolmesGPT has tools of its own, and cannot call Lookout's.
  const hasTools = model.provider !== 'holmes' && config.mcp.length > 0;
  const openMcp = hasTools ? (await import('../sources/mcp/open.ts')).openMcp : undefined;
  const opened: { close(): Promise<void> }[] = [];
  const { use } = model;

  function consultantOf(agent: AgentProfile): Consultant {
    const servers = config.mcp.filter(({ name }) => agent.mcp.includes(name));
    const mcp = openMcp?.(servers, onCall, { mayWrite: agent.name !== investigator });
    if (mcp) opened.push(mcp);
    return { engine: engineOf(agent), use, deadlineMs: deadlines.engine, outsideTools: mcp?.tools };
  }

  const [first, ...others] = agentsOf(config);
  return {
    ...consultantOf(first),
    agents: new Map(hasTools ? others.map((agent) => [agent.name, consultantOf(agent)]) : []),
    async close() {
      close();
      await Promise.all(opened.map((mcp) => mcp.close()));
    },
  };
}
