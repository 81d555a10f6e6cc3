import { nearest } from '../../../domain/near.ts';
import { nameOf, refOf } from '../../../domain/objects.ts';
import { meets } from '../../../domain/selectors.ts';
import { listOf } from '../../../domain/text.ts';
import { touching } from '../../changes/touches.ts';
import { citeObject } from '../../cite.ts';
import type { Fault, Lead } from '../../fault.ts';
import { kubectl } from '../../kubectl.ts';
import { isEligible, type Placement, type Reading, requiredTerms } from './placement.ts';

/** No node has the labels that the pod requires. */
export function noSuchNode(placement: Placement): Reading {
  const { pod, nodes } = placement;
  const terms = requiredTerms(pod.spec);
  const required = [
    ...Object.entries(pod.spec?.nodeSelector ?? {}).map(([key, value]) => ({
      key,
      operator: 'In',
      values: [value ?? ''],
    })),
    ...terms.flatMap((term) => term.matchExpressions ?? []),
  ];
  const labels = nodes.map((node) => node.metadata?.labels ?? {});
  const unmet = required.filter((requirement) => !labels.some((set) => meets(set, requirement)));
  const wanted = (unmet.length ? unmet : required).map(({ key, operator, values = [] }) =>
    operator === 'In' ? `${key}=${values.join('|')}` : `${key} ${operator} ${values.join('|')}`.trim(),
  );
  const existing = unmet.flatMap(({ key = '' }) => {
    const near = labels.some((set) => key in set) ? key : nearest(key, labels.flatMap(Object.keys));
    return [...new Set(labels.flatMap((set) => (near && near in set ? [`${near}=${set[near]}`] : [])))];
  });
  return {
    cause: 'node-selector-mismatch',
    problem: `no node it may use has ${listOf(wanted) || 'the labels it requires'}`,
    detail: existing.length ? `Nodes have ${listOf(existing)}.` : undefined,
    evidence: [
      citeObject(pod, {
        nodeSelector: pod.spec?.nodeSelector,
        'required node affinity': terms.length ? terms : undefined,
      }),
    ],
    leads: unmet.length ? relabelled(placement, listOf(wanted), listOf(existing)) : [],
    fix: 'Correct the node selector or affinity, or label a node.',
    touches: touching([/nodeSelector|nodeAffinity\.required/, 2]),
  };
}

/** A pod that runs on a node which its own selector rules out proves that the node's labels changed. */
function relabelled({ workload, nodes }: Placement, wanted: string, existing: string): Lead[] {
  const byName = new Map(nodes.map((node) => [nameOf(node), node]));
  for (const resident of workload.pods) {
    const node = byName.get(resident.spec?.nodeName ?? '');
    if (!node || resident.status?.phase !== 'Running' || isEligible(node, resident.spec)) continue;
    const fault: Fault = {
      cause: 'node-label-removed',
      object: refOf(node),
      severity: 'warning',
      confidence: 'high',
      title: `Node ${nameOf(node)} no longer has the label ${wanted}`,
      explanation: `Pod ${nameOf(resident)} was placed there by that label, and no node has it now.${existing && ` Nodes have ${existing}.`}`,
      symptom: 'lost a label',
      evidence: [citeObject(node, { labels: node.metadata?.labels })],
      remedy: {
        summary: 'Put the label back, or change the selectors that rely on it.',
        commands: [kubectl('', 'get', 'nodes', '--show-labels')],
      },
    };
    return [{ link: `needs a node with ${wanted}`, fault }];
  }
  return [];
}
