import { nearest } from '../../../domain/near.ts';
import { nameOf, refOf } from '../../../domain/objects.ts';
import { count, listOf } from '../../../domain/text.ts';
import { managerOf } from '../../changes/managers.ts';
import { revisionsOf } from '../../changes/revisions.ts';
import { touching } from '../../changes/touches.ts';
import { citeObject } from '../../cite.ts';
import { compact, uniqueBy } from '../../collections.ts';
import type { Fault, Lead } from '../../fault.ts';
import type { Node } from '../../graph/nodes.ts';
import { kubectl } from '../../kubectl.ts';
import { timeOf } from '../../time.ts';
import { ailmentsOf } from './node-health.ts';
import { barriers, CORDON, formatTaint, type Placement, type Reading, type Taint, tolerates } from './placement.ts';
import { toNode } from './stranded.ts';

const MAX_SICK = 3;

/** Leads to those of the nodes that the pod could use, had they not fallen ill or been closed to it. */
export function closedNodes(placement: Placement, candidates: Node[]): Lead[] {
  const { pod } = placement;
  const reopenable = candidates.filter((node) => {
    const taints = barriers(node, pod.spec);
    return taints.length > 0 && taints.every((taint) => isSystemTaint(taint) || cameLater(placement, node, taint));
  });
  const sick = reopenable.filter((node) => ailmentsOf(node).length > 0);
  if (sick.length) return sick.slice(0, MAX_SICK).map((node) => toNode(nameOf(node), `cannot use ${nameOf(node)}`));
  // Nodes that were closed together are one finding, on the first of them.
  const [first] = reopenable;
  return first ? [{ link: `is kept off ${nameOf(first)}`, fault: closed(first, reopenable, placement) }] : [];
}

function isSystemTaint({ key = '' }: Taint): boolean {
  return key.startsWith('node.kubernetes.io/');
}

/** Whether the taint was put under a workload that used to run there, as opposed to a workload that lacks a toleration. */
function cameLater({ workload, world }: Placement, node: Node, taint: Taint): boolean {
  if (taint.key?.startsWith('node-role.kubernetes.io/')) return false;
  const residents = workload.pods.filter((each) => each.spec?.nodeName === nameOf(node));
  if (residents.length) return residents.some((each) => !tolerates(each.spec, taint));
  if (world.optional(() => revisionsOf(world, workload)).some(({ template }) => tolerates(template?.spec, taint)))
    return false;
  const added = timeOf(taint.timeAdded ?? managerOf(node, ['spec', 'taints'])?.time);
  const created = timeOf(workload.object?.metadata?.creationTimestamp);
  const bornWithIt = added !== undefined && added - (timeOf(node.metadata?.creationTimestamp) ?? 0) < 5000;
  if (added === undefined || created === undefined)
    return /maint|drain|decommission|quarantine/i.test(formatTaint(taint));
  return added > created && !bornWithIt;
}

function closed(node: Node, all: Node[], { pod }: Placement): Fault {
  const taints = barriers(node, pod.spec);
  const taint = taints.find(({ key }) => key !== CORDON);
  const cordoned = !taint || taints.some(({ key }) => key === CORDON);
  const name = nameOf(node);
  const manager = managerOf(node, ['spec', cordoned ? 'unschedulable' : 'taints']);
  const at = timeOf((cordoned ? taints.find(({ key }) => key === CORDON) : taint)?.timeAdded ?? manager?.time);
  const state = cordoned ? 'is cordoned' : `was tainted ${formatTaint(taint)}`;
  const evidence = [
    citeObject(node, {
      unschedulable: node.spec?.unschedulable,
      taints: taints.map(formatTaint),
      'field manager': manager?.manager,
    }),
  ];
  const field = cordoned ? { path: 'spec.unschedulable', to: 'true' } : { path: 'spec.taints', to: formatTaint(taint) };
  const others = all.slice(1).map(nameOf);
  return {
    cause: cordoned ? 'node-cordoned' : 'node-tainted',
    object: refOf(node),
    severity: 'warning',
    confidence: 'high',
    title: `Node ${name} ${state}, and pods have nowhere else to go`,
    explanation: compact([
      cordoned
        ? `${name} is marked unschedulable, and no other node can take the pods that wait.`
        : `${name} got the taint ${formatTaint(taint)} after its workloads were set up. They do not tolerate it, and no other node can take their pods.`,
      others.length && `Also closed: ${listOf(others)}.`,
    ]).join(' '),
    symptom: state,
    since: at,
    evidence,
    remedy: cordoned
      ? { summary: 'Uncordon it if its maintenance is over, or add a node.', commands: [kubectl('', 'uncordon', name)] }
      : {
          summary: 'Remove the taint if it was a mistake; otherwise add the toleration or another node.',
          commands: [kubectl('', 'taint', 'node', name, `${formatTaint(taint)}-`)],
        },
    change:
      at === undefined
        ? undefined
        : {
            at,
            object: refOf(node),
            via: 'edit',
            label: `an edit of Node ${name}`,
            author: manager?.manager,
            fields: [{ ...field, from: null }],
            weight: 2,
            evidence,
          },
  };
}

/** Every node that the pod may use is tainted or cordoned. Newer schedulers do not say with what. */
export function tainted({ pod, eligible, refusals }: Placement): Reading {
  const all = uniqueBy(
    eligible.flatMap((node) => barriers(node, pod.spec)),
    formatTaint,
  );
  const ofWorkers = all.filter(({ key }) => !key?.startsWith('node-role.kubernetes.io/'));
  const taints = ofWorkers.length ? ofWorkers : all;
  if (
    taints.length ? taints.every(({ key }) => key === CORDON) : refusals.some(({ obstacle }) => obstacle === 'cordon')
  )
    return { cause: 'node-cordoned', problem: 'the nodes are cordoned', fix: 'Uncordon a node, or add one.' };
  const told = refusals.flatMap(({ text }) => /taint \{(.*?)(: )?\}/.exec(text)?.[1]?.replace(': ', '=') ?? []);
  const names = taints.length ? taints.map(formatTaint) : told;
  const almost = (pod.spec?.tolerations ?? []).find(
    ({ key = '' }) =>
      !key.startsWith('node.kubernetes.io/') &&
      taints.some((taint) => taint.key === key || nearest(taint.key ?? '', [key])),
  );
  return {
    cause: 'untolerated-taint',
    problem: `it does not tolerate ${names.length ? `taint ${listOf(names)}` : "the nodes' taints"}`,
    detail: compact([
      eligible.length &&
        `It may use ${count(eligible.length, 'node')} (${listOf(eligible.map(nameOf))}), tainted ${listOf(names)}.`,
      almost && `Its toleration ${formatTaint(almost)} does not match.`,
    ]).join(' '),
    evidence: eligible.slice(0, 2).map((node) => citeObject(node, { taints: node.spec?.taints?.map(formatTaint) })),
    fix: 'Add the toleration, or remove the taint.',
    touches: touching([/tolerations/, 2], [/nodeSelector|nodeAffinity\.required/, 2]),
  };
}
