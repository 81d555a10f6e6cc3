import { nearest } from '../../../domain/near.ts';
import { type Objects, qualifiedName } from '../../../domain/objects.ts';
import { formatSelector, selects } from '../../../domain/selectors.ts';
import { listOf } from '../../../domain/text.ts';
import { touching } from '../../changes/touches.ts';
import { citeObject } from '../../cite.ts';
import { compact } from '../../collections.ts';
import type { Fault } from '../../fault.ts';
import { asKind, type Workload } from '../../graph/workloads.ts';
import { kubectl } from '../../kubectl.ts';
import type { World } from '../../world.ts';
import { isAlertedOn } from './alerted.ts';

/** Agents for hardware or systems that a cluster may never have are installed all the same. */
const optionalNodes =
  /windows|arm64|gpu|nvidia|accelerator|neuron|spot|feature\.node|(gke|azure|amazonaws)\.(io|com)|cloud\.google|non-?exist/i;

function nearLabel(key: string, value: string, nodes: Objects['Node'][]): string | undefined {
  const labels = nodes.flatMap((node) => Object.entries(node.metadata?.labels ?? {}));
  const values = labels.filter(([other]) => other === key).map(([, each = '']) => each);
  if (values.includes(value)) return undefined;
  const nearValue = nearest(value, values);
  if (nearValue) return `${key}=${nearValue}`;
  const nearKey = nearest(
    key,
    labels.filter(([, each]) => each === value).map(([other]) => other),
  );
  return nearKey && value !== 'true' ? `${nearKey}=${value}` : undefined;
}

/** A DaemonSet that no node suits has no pods, and so no pod to complain. */
export function daemonSetNoNodes(workload: Workload, world: World): Fault[] {
  const set = asKind(workload, 'DaemonSet');
  if (set?.status?.desiredNumberScheduled !== 0 || !set.status.observedGeneration) return [];
  const { ref } = workload;
  const { nodeSelector = {}, affinity } = set.spec?.template?.spec ?? {};
  const terms = affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms ?? [];
  const matchLabels = nodeSelector as Record<string, string>;
  const wanted = compact([
    formatSelector({ matchLabels }),
    terms.map(({ matchExpressions }) => formatSelector({ matchExpressions })).join(' or '),
  ]).join(' and ');
  const nodes = world.optional(() => world.list('Node').value) ?? [];
  const near = compact(Object.entries(matchLabels).map(([key, value]) => nearLabel(key, value, nodes)));
  const suited = nodes.filter(
    ({ metadata }) =>
      selects({ matchLabels }, metadata?.labels) &&
      (terms.length === 0 || terms.some(({ matchExpressions }) => selects({ matchExpressions }, metadata?.labels))),
  );
  const taints = [...new Set(suited.flatMap(({ spec }) => spec?.taints ?? []).map(({ key }) => key ?? ''))];
  const expected = near.length === 0 && (optionalNodes.test(wanted) || ref.namespace === 'kube-system');
  const problem = taints.length ? `it does not tolerate ${listOf(taints)}` : `no node matches ${wanted || 'it'}`;
  return [
    {
      cause: 'daemonset-no-nodes',
      object: ref,
      severity: expected && !isAlertedOn(world, ref) ? 'info' : 'warning',
      confidence: near.length ? 'high' : 'medium',
      title: `${qualifiedName(ref)} runs on no node: ${problem}`,
      explanation: `Its desiredNumberScheduled is 0: ${problem}.${near.length ? ` There are nodes with ${listOf(near)}.` : ''}`,
      symptom: 'runs on no node',
      evidence: [citeObject(set, { desiredNumberScheduled: 0, 'nodes wanted': wanted || undefined })],
      remedy: {
        summary: taints.length
          ? 'Add a toleration.'
          : 'Correct its node selector, or label the nodes that should run it.',
        commands: [kubectl('', 'get', 'nodes', '--show-labels')],
      },
      touches: touching([/nodeSelector|nodeAffinity|tolerations/, 2]),
    },
  ];
}
