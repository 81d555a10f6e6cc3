import { nameChannels } from '../channels/registry.ts';
import { type AgentProfile, agentsOf } from '../domain/agents.ts';
import type { ClusterSource } from '../domain/ports.ts';
import type { ProposalDesk } from '../domain/proposals.ts';
import type { Performer } from '../domain/tasks.ts';
import type { Store } from '../domain/work.ts';
import { recordingAudits } from '../fleet/audit/record.ts';
import { type Board, createBoard } from '../fleet/board/board.ts';
import { createPlanner } from '../fleet/work/planner.ts';
import type { Routing } from '../incidents/routing.ts';
import type { Telemetry } from '../server/telemetry.ts';
import { openWorktree } from '../sources/git/worktree.ts';
import type { Config } from './config/schema.ts';

interface Parts extends Routing {
  store: Store;
  clusters: readonly ClusterSource[];
  telemetry: Telemetry;
  proposals: ProposalDesk | undefined;
  hasModel: boolean;
  /** Wakes the runs' worker. */
  onQueued(): void;
}

async function openPerformer(config: Config, { telemetry, ...parts }: Parts): Promise<Performer> {
  const { createPerformer } = await import('../fleet/work/performer.ts');
  const { audit, deadlines, redact, repositories } = config;
  const worktrees = repositories.map((repository) => openWorktree(repository, (call) => telemetry.called(call)));
  const performer = createPerformer({ ...parts, audit, deadlines, worktrees, redact: redact.patterns });
  return recordingAudits(performer, { ...parts, scheduled: audit.schedule !== undefined });
}

/** The profiles, each with its channel under the name that threads and messages are stored by. */
function agentsInChat(config: Config): AgentProfile[] {
  const stored = new Map([...nameChannels(config.notify)].map(([key, entry]) => ['name' in entry && entry.name, key]));
  return agentsOf(config).map((agent) => ({ ...agent, channel: agent.channel && stored.get(agent.channel) }));
}

/** What does the work is loaded with the first card. */
export function openBoard(config: Config, parts: Parts): Board {
  const { store, clusters, routes, telemetry } = parts;
  const agents = agentsInChat(config);
  let performer: Promise<Performer> | undefined;
  const board: Board = createBoard({
    store,
    redact: config.redact.patterns,
    audit: config.audit,
    observe: telemetry.observe,
    planner: createPlanner({ clusters: clusters.map(({ name }) => name), agents: agents.map(({ name }) => name) }),
    async performer(work, signal) {
      performer ??= openPerformer(config, { ...parts, store: board.store });
      return (await performer)(work, signal);
    },
    agentIn(channel) {
      const names = agents.filter((agent) => agent.channel === channel).map(({ name }) => name);
      // Of several that share a channel, the one that only reads.
      return names.find((name) => name === 'investigator') ?? names[0];
    },
    chatFor(agent, asked) {
      const channel = asked?.channel ?? agents.find(({ name }) => name === agent)?.channel;
      // A program can ask the API, so a webhook gets no cards.
      return channel !== undefined && routes?.get(channel)?.chat ? { ...asked, channel } : undefined;
    },
  });
  return board;
}
