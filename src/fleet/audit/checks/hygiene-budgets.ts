import { citeCommand, citeObject } from '../../../diagnose/cite.ts';
import { groupBy } from '../../../diagnose/collections.ts';
import { kubectl, kubectlOn } from '../../../diagnose/kubectl.ts';
import { valueAt } from '../../../domain/field-paths.ts';
import { describeRef, nameOf, type Objects, refOf } from '../../../domain/objects.ts';
import type { RemedyEdit } from '../../../domain/report.ts';
import { formatSelector, selects } from '../../../domain/selectors.ts';
import { count, listOf } from '../../../domain/text.ts';
import type { Lapse } from '../check.ts';
import { severityIn } from './inventory.ts';
import type { Template } from './templates.ts';

type Budget = Objects['PodDisruptionBudget'];
type Autoscaler = Objects['HorizontalPodAutoscaler'];

/** A manifest leaves `replicas` out when an autoscaler sets it. */
function replicasOf({ ref, source, running }: Template, floors: Map<string, number>): number {
  if (['Job', 'CronJob', 'DaemonSet'].includes(ref.kind)) return 0;
  if (source.kind === 'Pod') return Math.max(1, running.length);
  const replicas = Number(valueAt(source, ['spec', 'replicas']) ?? 1);
  return replicas && Math.max(replicas, floors.get(`${ref.kind}/${ref.name}`) ?? 0);
}

/** The disruption controller rounds percentages up. */
function podsOf(amount: string | number, total: number): number {
  return String(amount).endsWith('%') ? Math.ceil((Number.parseFloat(String(amount)) * total) / 100) : Number(amount);
}

function blockingLapse(budget: Budget, covered: Template[], total: number): Lapse[] {
  const field = budget.spec?.maxUnavailable === undefined ? 'minAvailable' : 'maxUnavailable';
  const from = budget.spec?.[field] as string | number | undefined;
  if (from === undefined || total === 0) return [];
  if (field === 'maxUnavailable' ? podsOf(from, total) > 0 : podsOf(from, total) < total) return [];
  const object = refOf(budget);
  const to = field === 'maxUnavailable' ? 1 : total - 1;
  const basis = `It covers ${count(total, 'replica')}, and this lets one go at a time.`;
  const edit: RemedyEdit = { fields: [{ path: `spec.${field}`, from, to }], basis };
  // A lone pod would go down, and an operator would put its own budget back.
  const editable = total > 1 && !budget.metadata?.ownerReferences?.length;
  return [
    {
      cause: 'blocking-disruption-budget',
      object,
      severity: severityIn(object.namespace, 'warning'),
      title: `${describeRef(object)} can never allow a disruption: ${field} is ${from} with ${count(total, 'replica')}`,
      explanation: `Even when all pods of ${listOf(covered.map(({ ref }) => describeRef(ref)))} are healthy, a drain or an upgrade of their nodes waits for ever.`,
      evidence: [citeObject(budget, { [field]: from, selector: budget.spec?.selector })],
      remedy: {
        summary: 'Run at least two replicas, and let one be unavailable.',
        commands: [kubectlOn(object, 'describe')],
        ...(editable ? { edit } : {}),
      },
    },
  ];
}

function missingLapse({ ref, source }: Template, replicas: number, budgets: Budget[]): Lapse {
  const selector = source.kind === 'Pod' ? '' : formatSelector(valueAt(source, ['spec', 'selector']) ?? {});
  const create = kubectl(ref.namespace, 'create', 'pdb', ref.name, `--selector=${selector}`, '--max-unavailable=1');
  const seen = budgets.length > 0 ? `${listOf(budgets.slice(0, 4).map(nameOf))}: none selects its pods` : 'none';
  return {
    cause: 'missing-disruption-budget',
    object: ref,
    severity: severityIn(ref.namespace, 'warning'),
    title: `${describeRef(ref)} has ${replicas} replicas and no PodDisruptionBudget`,
    explanation: 'A drain or an upgrade of the nodes may evict all of them at once.',
    evidence: [citeCommand(ref.namespace, ['get', 'poddisruptionbudgets'], seen)],
    remedy: { summary: 'Add a PodDisruptionBudget with maxUnavailable: 1.', commands: selector ? [create] : [] },
  };
}

/** For the workloads, budgets and autoscalers of one namespace. */
export function budgetLapses(templates: Template[], budgets: Budget[], autoscalers: Autoscaler[]): Lapse[] {
  const floors = new Map(
    autoscalers.map(({ spec }) => [
      `${spec?.scaleTargetRef?.kind}/${spec?.scaleTargetRef?.name}`,
      spec?.minReplicas ?? 1,
    ]),
  );
  const labelled = templates.flatMap((template) =>
    Object.entries(template.pod.metadata?.labels ?? {}).map((label) => ({ label: label.join('='), template })),
  );
  const byLabel = groupBy(labelled, ({ label }) => label);
  const guarded = new Set<Template>();
  const blocking = budgets.flatMap((budget) => {
    const selector = budget.spec?.selector;
    if (!selector) return [];
    const [fewest] = Object.entries(selector.matchLabels ?? {})
      .map((label) => byLabel.get(label.join('=')) ?? [])
      .sort((a, b) => a.length - b.length);
    const candidates = fewest?.map(({ template }) => template) ?? templates;
    const covered = candidates.filter(({ pod }) => selects(selector, pod.metadata?.labels));
    for (const template of covered) guarded.add(template);
    const total = covered.reduce((sum, template) => sum + replicasOf(template, floors), 0);
    return blockingLapse(budget, covered, total);
  });
  const missing = templates.flatMap((template) => {
    const replicas = replicasOf(template, floors);
    // The replicas of a custom kind may be a batch of tasks.
    const lacks = replicas > 1 && template.source.kind !== 'Pod' && !guarded.has(template);
    return lacks ? missingLapse(template, replicas, budgets) : [];
  });
  return [...blocking, ...missing];
}
