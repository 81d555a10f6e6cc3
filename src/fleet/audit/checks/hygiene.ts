import { groupBy } from '../../../diagnose/collections.ts';
import type { AuditCheck } from '../check.ts';
import { budgetLapses } from './hygiene-budgets.ts';
import { networkLapses } from './hygiene-network.ts';
import { resourceLapses } from './hygiene-resources.ts';
import { heldIn, isManifest } from './inventory.ts';
import { templatesIn } from './templates.ts';

export const hygiene: AuditCheck = {
  name: 'hygiene',
  rules: [
    { id: 'missing-network-policy', summary: 'No NetworkPolicy limits who can connect to a namespace or a workload.' },
    { id: 'missing-memory-limit', summary: 'A container has no memory limit.' },
    { id: 'missing-requests', summary: 'A container requests no CPU or no memory.' },
    { id: 'missing-disruption-budget', summary: 'A workload with several replicas has no PodDisruptionBudget.' },
    { id: 'blocking-disruption-budget', summary: 'A PodDisruptionBudget can never allow a disruption.' },
  ],
  run(world, { namespace: scope }) {
    const namespaces = groupBy(templatesIn(world, scope), ({ ref }) => ref.namespace);
    return [...namespaces].flatMap(([namespace, templates]) => {
      const place = { scope, namespace, declared: templates.every(({ source }) => isManifest(source)) };
      // What a template lacks is a fact of the template, which a dump without LimitRanges shows too.
      const ranges = heldIn(world, 'LimitRange', { ...place, declared: true });
      const budgets = heldIn(world, 'PodDisruptionBudget', place);
      const autoscalers = world.optional(() => heldIn(world, 'HorizontalPodAutoscaler', place)) ?? [];
      return [
        ...networkLapses(world, scope, namespace, templates),
        ...(ranges ? templates.flatMap((template) => resourceLapses(template, ranges)) : []),
        ...(budgets ? budgetLapses(templates, budgets, autoscalers) : []),
      ];
    });
  },
};
