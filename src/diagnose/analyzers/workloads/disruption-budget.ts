import { refTo } from '../../../domain/kinds.ts';
import { nameOf, type Objects, qualifiedName, refKey, refOf } from '../../../domain/objects.ts';
import { count, listOf } from '../../../domain/text.ts';
import { touching } from '../../changes/touches.ts';
import { citeObject } from '../../cite.ts';
import { compact, uniqueBy } from '../../collections.ts';
import type { ObjectAnalyzer } from '../../fault.ts';
import { ownerOf } from '../../graph/owners.ts';
import { isActive } from '../../graph/workloads.ts';
import { kubectlOn } from '../../kubectl.ts';
import { isAlertedOn } from './alerted.ts';

/** A budget that allows no eviction matters only while one of its pods is on a node that is being emptied. */
export const disruptionBudget: ObjectAnalyzer<Objects['PodDisruptionBudget']> = {
  group: 'policy',
  kind: 'PodDisruptionBudget',
  analyze(budget, world) {
    const { disruptionsAllowed, expectedPods = 0, desiredHealthy = 0, currentHealthy = 0 } = budget.status ?? {};
    const { selector, minAvailable, maxUnavailable } = budget.spec ?? {};
    if (disruptionsAllowed !== 0 || expectedPods === 0 || !selector) return [];
    const object = refOf(budget);
    const pods = (world.list('Pod', object.namespace, { labels: selector }).value ?? []).filter(isActive);
    const cordoned = [...new Set(compact(pods.map(({ spec }) => spec?.nodeName)))]
      .flatMap((name) => world.optional(() => world.get('Node', '', name).value) ?? [])
      .filter(({ spec }) => spec?.unschedulable);
    const never = desiredHealthy >= expectedPods;
    const felt = cordoned.length > 0 || isAlertedOn(world, object);
    if (!never && !felt) return [];
    const rule = minAvailable === undefined ? `maxUnavailable: ${maxUnavailable}` : `minAvailable: ${minAvailable}`;
    const effect = cordoned.length ? `blocks the drain of ${listOf(cordoned.map(nameOf))}` : 'allows no eviction';
    const owners = uniqueBy(
      pods.map((pod) => ownerOf(world, pod)),
      refKey,
    );
    return [
      {
        cause: 'pdb-blocks-eviction',
        object,
        severity: felt ? 'warning' : 'info',
        onlySymptom: !never && cordoned.length === 0,
        confidence: never ? 'high' : 'medium',
        title: `PodDisruptionBudget ${qualifiedName(object)} ${effect}: ${rule} with ${currentHealthy} of ${count(expectedPods, 'pod')} healthy`,
        explanation: `disruptionsAllowed is 0. ${never ? `It needs ${count(desiredHealthy, 'healthy pod')} of ${expectedPods}, so it can never allow an eviction and a drain waits for ever.` : 'It will allow an eviction once more pods are healthy.'}${owners.length ? ` It covers ${listOf(owners.map(({ name }) => name))}.` : ''}`,
        symptom: effect,
        evidence: [
          citeObject(budget, { minAvailable, maxUnavailable, disruptionsAllowed, currentHealthy, desiredHealthy }),
          ...cordoned.slice(0, 3).map((node) => citeObject(node, { unschedulable: true })),
        ],
        remedy: {
          summary: never
            ? 'Run more replicas, or relax the budget to maxUnavailable: 1.'
            : 'Fix the pods that are not ready.',
          commands: [kubectlOn(object, 'describe')],
        },
        victims: cordoned.map((node) => ({ object: refTo('Node', '', nameOf(node)), symptom: 'cannot be drained' })),
        leads: never ? [] : owners.map((to) => ({ to, link: 'has too few healthy pods' })),
        touches: touching([/minAvailable|maxUnavailable/, 2]),
      },
    ];
  },
};
