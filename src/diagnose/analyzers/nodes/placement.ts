import { nameOf, type Pod, type PodSpec } from '../../../domain/objects.ts';
import { meets, selects } from '../../../domain/selectors.ts';
import type { Fault } from '../../fault.ts';
import type { Node } from '../../graph/nodes.ts';
import type { Workload } from '../../graph/workloads.ts';
import type { World } from '../../world.ts';
import type { PodFault } from '../pods/in-pod.ts';
import type { Refusal } from './scheduler-message.ts';

export type Taint = NonNullable<NonNullable<Node['spec']>['taints']>[number];
type Term = ReturnType<typeof requiredTerms>[number];

/** A pod that the scheduler refused, and the nodes that it had to choose from. */
export interface Placement {
  pod: Pod;
  workload: Workload;
  world: World;
  refusals: Refusal[];
  /** Empty when they could not be read. */
  nodes: Node[];
  /** Those that its selector and node affinity allow. */
  eligible: Node[];
  /** Of those, the ones whose taints it tolerates. */
  open: Node[];
}

/** What one kind of refusal comes down to. */
export type Reading = Pick<PodFault, 'cause' | 'problem' | 'touches' | 'leads'> & {
  fix: string;
  detail?: string;
  evidence?: Fault['evidence'];
};

type NodeAffinity = NonNullable<NonNullable<PodSpec['affinity']>['nodeAffinity']>;
type Terms = NonNullable<
  NonNullable<NodeAffinity['requiredDuringSchedulingIgnoredDuringExecution']>['nodeSelectorTerms']
>;

export function requiredTerms(spec: PodSpec | undefined): Terms {
  return spec?.affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms ?? [];
}

/** Any one term will do, and no terms allow every node. */
export function matchesTerms(node: Node, terms: readonly Term[]): boolean {
  const matches = ({ matchExpressions = [], matchFields = [] }: Term): boolean =>
    matchExpressions.every((each) => meets(node.metadata?.labels ?? {}, each)) &&
    matchFields.every((each) => meets({ 'metadata.name': nameOf(node) }, each));
  return terms.length === 0 || terms.some(matches);
}

export function isEligible(node: Node, spec: PodSpec | undefined): boolean {
  return selects({ matchLabels: spec?.nodeSelector }, node.metadata?.labels) && matchesTerms(node, requiredTerms(spec));
}

export const CORDON = 'node.kubernetes.io/unschedulable';

export function tolerates(spec: PodSpec | undefined, taint: Taint): boolean {
  return (spec?.tolerations ?? []).some(
    ({ key, operator, value, effect }) =>
      (!effect || effect === taint.effect) &&
      (!key || key === taint.key) &&
      (operator === 'Exists' || (value ?? '') === (taint.value ?? '')),
  );
}

/** The taints that keep the pod off the node. A cordon counts as one. */
export function barriers(node: Node, spec: PodSpec | undefined): Taint[] {
  const taints = node.spec?.taints ?? [];
  const implied = node.spec?.unschedulable && !taints.some(({ key }) => key === CORDON);
  return [...taints, ...(implied ? [{ key: CORDON, effect: 'NoSchedule' }] : [])].filter(
    (taint) => taint.effect !== 'PreferNoSchedule' && !tolerates(spec, taint),
  );
}

export function formatTaint({ key, value, effect }: Taint): string {
  return `${key ?? ''}${value ? `=${value}` : ''}${effect ? `:${effect}` : ''}`;
}
