import { didYouMean } from '../../domain/near.ts';
import type { Planner, TaskKind, TaskPlan } from '../../domain/tasks.ts';
import { clip, count, listOf } from '../../domain/text.ts';
import { agentSteps } from './agent.ts';
import { kindOf } from './intent.ts';
import { clustersFor, inOneCluster } from './named-clusters.ts';
import { asksToMend } from './named-findings.ts';

interface PlannerOptions {
  /** Names, in the configuration's order. */
  clusters: readonly string[];
  /** The names of the configured profiles. The investigator always exists. */
  agents: readonly string[];
}

const investigator = 'investigator';

const work: Record<Exclude<TaskKind, 'agent'>, { each: string[]; whole(clusters: string): string }> = {
  question: {
    each: ['Reach the cluster', 'Collect evidence and answer'],
    whole: (clusters) => `Put the answers of ${clusters} together`,
  },
  audit: {
    each: ['Reach the cluster', 'Run the checks'],
    whole: (clusters) => `Compare ${clusters} and merge their findings`,
  },
  change: {
    each: ['Check that a repository can be changed', 'Draft the change and propose it'],
    whole: (clusters) => `Collect the proposals for ${clusters}`,
  },
};

function stepsFor(kind: keyof typeof work, clusters: readonly string[]): Pick<TaskPlan, 'steps' | 'childSteps'> {
  const { each, whole } = work[kind];
  if (clusters.length === 1) return { steps: each };
  return { steps: [whole(count(clusters.length, 'cluster'))], childSteps: each };
}

const everywhere = /\b(?:everywhere|fleet|(?:all|every|each|both)(?: of)?(?: the| our)? clusters?)\b/i;

/** A fix goes where its fault is found. Any other change would be drafted, and proposed, once for each cluster. */
function lacksPlace(request: string, clusters: readonly string[]): boolean {
  return !asksToMend(request) && !everywhere.test(request) && inOneCluster(request, clusters) === request;
}

/** No model takes part, so the same request always gets the same plan. */
export function createPlanner({ clusters: configured, agents }: PlannerOptions): Planner {
  const known = [...new Set([investigator, ...agents])];
  return ({ request, kind: asked, agent: named, clusters: given, among, namespace = null }) => {
    if (request.trim() === '') return { refused: 'The request is empty. Say what you want to know or have done.' };
    const agent = named ?? (asked === 'agent' ? known[1] : investigator);
    if (agent === undefined) return { refused: 'Only the investigator is configured. Add another under "agents".' };
    if (!known.includes(agent)) {
      const hint = didYouMean(agent, known) ?? `Choose from ${listOf(known)}.`;
      return { refused: `No agent is called "${clip(agent, 80)}". ${hint}` };
    }
    if (agent !== investigator) {
      if (asked && asked !== 'agent') return { refused: `The agent ${agent} takes no ${asked}. Leave out the kind.` };
      return { kind: 'agent', agent, clusters: [], namespace, steps: [...agentSteps] };
    }
    if (asked === 'agent') return { refused: 'The investigator only reads. Name another agent, or another kind.' };
    const clusters = clustersFor(request, given, configured, among);
    if ('refused' in clusters) return clusters;
    const kind = asked ?? kindOf(request);
    if (kind === 'change' && clusters.length > 1 && !given?.length && lacksPlace(request, configured)) {
      return { refused: `Say where to make the change: in ${clusters[0]}, for example, or in all clusters.` };
    }
    return { kind, agent, clusters, namespace, ...stepsFor(kind, clusters) };
  };
}
