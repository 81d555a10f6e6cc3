import { builtIn } from '../../domain/kinds.ts';
import type { StepOutcome } from '../../domain/tasks.ts';
import type { Gate } from '../../evidence/gate.ts';

const probed = ['Namespace', 'Pod', 'Deployment', 'Node'] as const;

export function blocked(text: string): StepOutcome {
  return { outcome: 'blocked', needs: { text } };
}

/** Time may mend an outage. Only a person mends credentials. */
export function outageOf(gate: Gate): StepOutcome | undefined {
  const { message } = gate.outage() ?? {};
  if (message === undefined) return undefined;
  if (!message.startsWith('Cannot log in')) return { outcome: 'retry', reason: message };
  return blocked(`${message} Give Lookout valid credentials for ${gate.cluster.name}, then reply to go on.`);
}

/** What keeps Lookout from reading the cluster at all, if anything does. */
export async function obstacleIn(gate: Gate, namespaces: readonly string[]): Promise<StepOutcome | undefined> {
  for (const kind of probed) {
    const { group, namespaced } = builtIn[kind];
    for (const namespace of namespaced ? [...namespaces, ''] : ['']) {
      const read = await gate.read({ type: 'list', group, kind, namespace });
      if (read.state !== 'unknown') return undefined;
      if (read.obstacle === 'failed') return outageOf(gate) ?? { outcome: 'retry', reason: read.reason };
      if (read.obstacle !== 'forbidden') return undefined;
    }
  }
  return blocked(
    `The cluster ${gate.cluster.name} forbids Lookout to list namespaces, pods, Deployments and nodes (403). Bind its identity to the chart's read-only role ("lookout doctor" names what is missing), then reply to go on.`,
  );
}
