import { z } from 'zod';
import { type AgentsConfig, agentsOf, investigator } from '../../../domain/agents.ts';
import { didYouMean } from '../../../domain/near.ts';
import { mapping, text } from '../values.ts';
import { runBudget } from './model.ts';

const agent = mapping({
  instructions: text.max(4000, 'must be at most 4,000 characters.').optional().describe("Added to the model's own."),
  mcp: z.array(text).optional().describe('Names of its MCP servers. No two agents share a tool.'),
  budget: mapping(runBudget).partial().optional().describe('In place of the same keys of model.budget.'),
  channel: text.optional().describe('The name of the notify entry where it takes requests and shows its cards.'),
});

export const agentsSection = z
  .record(
    z.string(),
    z.preprocess((given) => given ?? {}, agent),
  )
  .refine(
    (agents) => Object.keys(agents).every((name) => /^[a-z][a-z\d-]{0,29}$/.test(name)),
    'has a name that is not at most 30 lower-case letters, digits or dashes, a letter first.',
  );

function hintFor(name: string, known: string[]): string {
  return didYouMean(name, known) ?? (known.length > 0 ? `The names are: ${known.join(', ')}.` : 'None has a name.');
}

/** What the agents refer to must exist, and a channel belongs to one of them. */
export function agentsFit(
  config: AgentsConfig & { notify: readonly { type: string; name?: string | undefined }[] },
  context: z.RefinementCtx,
): void {
  const servers = config.mcp.map(({ name }) => name);
  const channels = config.notify.flatMap(({ name }) => name ?? []);
  const agents = agentsOf(config);
  for (const { name, mcp, channel } of agents) {
    const refuse = (key: string, message: string): void =>
      context.addIssue({ code: 'custom', path: ['agents', name, key], message });
    const stray = mcp.find((server) => !servers.includes(server));
    if (stray !== undefined) refuse('mcp', `names a server that is not under mcp. ${hintFor(stray, servers)}`);
    if (mcp.length === 0 && name !== investigator) {
      refuse('mcp', `must name a server: only the ${investigator} has Lookout's own tools.`);
    }
    if (channel === undefined) continue;
    const first = agents.find((other) => other.channel === channel)?.name;
    if (!channels.includes(channel)) refuse('channel', `names no entry of notify. ${hintFor(channel, channels)}`);
    else if (channels.filter((each) => each === channel).length > 1) refuse('channel', 'names two entries of notify.');
    else if (first !== name) refuse('channel', `is already that of ${first}. Give each agent its own.`);
  }
}
