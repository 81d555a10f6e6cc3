import type { Budget } from './model.ts';

/** The read-only agent: the only one with Lookout's own tools, and the one that incidents and questions go to. */
export const investigator = 'investigator';

export type AgentBudget = Partial<Pick<Budget, 'steps' | 'toolCalls' | 'tokens' | 'outputTokens'>>;

export interface AgentProfile {
  name: string;
  instructions: string;
  /** Names of MCP servers. */
  mcp: string[];
  /** In place of the same keys of `model.budget`. */
  budget: AgentBudget;
  /** The name of a `notify` entry. */
  channel?: string | undefined;
}

export interface AgentsConfig {
  agents: Record<string, Partial<Omit<AgentProfile, 'name'>>>;
  mcp: readonly { name: string; profile?: string | undefined }[];
}

const automation = {
  instructions: `You draft n8n workflows. Look up each node that you use, validate the whole workflow, and mend what
validation finds. Then create or update it with exactly the nodes and connections that passed. A person activates it.`,
  // A whole workflow must fit in one reply, and is written at least twice.
  budget: { steps: 16, toolCalls: 32, tokens: 300_000, outputTokens: 4096 },
};

/** Every agent, the investigator first. Of the servers that none names, `automation` gets n8n's and the investigator the rest. */
export function agentsOf({ agents, mcp }: AgentsConfig): [AgentProfile, ...AgentProfile[]] {
  const named = Object.values(agents).flatMap((agent) => agent.mcp ?? []);
  const free = mcp.filter(({ name }) => !named.includes(name));
  const n8n = agents.automation?.mcp ? [] : free.filter(({ profile }) => profile === 'n8n').map(({ name }) => name);
  const ready = new Map<string, AgentsConfig['agents'][string]>([
    [investigator, { mcp: free.map(({ name }) => name).filter((name) => !n8n.includes(name)) }],
  ]);
  if (agents.automation || n8n.length > 0) ready.set('automation', { ...automation, mcp: n8n });
  const others = new Set([...ready.keys(), ...Object.keys(agents)].filter((name) => name !== investigator));

  function profileOf(name: string): AgentProfile {
    const [base, given] = [ready.get(name), agents[name]];
    return {
      name,
      instructions: [base?.instructions, given?.instructions].filter(Boolean).join('\n'),
      mcp: [...new Set(given?.mcp ?? base?.mcp)],
      budget: { ...base?.budget, ...given?.budget },
      channel: given?.channel,
    };
  }

  return [profileOf(investigator), ...[...others].map(profileOf)];
}
