import { nameOf, type Objects, type Pod, refOf } from '../../../domain/objects.ts';
import type { FieldChange } from '../../../domain/report.ts';
import { selects } from '../../../domain/selectors.ts';
import { clip, listOf } from '../../../domain/text.ts';
import { revisionsOf } from '../../changes/revisions.ts';
import { rankFields } from '../../changes/touches.ts';
import { citeObject } from '../../cite.ts';
import type { Fault, Site } from '../../fault.ts';
import { containerSpecs } from '../../graph/containers.ts';
import { isReady } from '../../graph/workloads.ts';
import { kubectlOn } from '../../kubectl.ts';
import type { World } from '../../world.ts';
import { describeDrift, driftOf } from './drift.ts';

/** Says so when what fails in a pod was put there after its template: by a webhook or a LimitRange. */
export function mutated(fault: Fault, world: World): Fault {
  const { site, touches } = fault;
  if (!site || !touches || fault.severity === 'info') return fault;
  const drift = world.optional(() => driftSinceCreation(site, site.pod, world));
  const { fields, weight } = rankFields(drift, touches);
  const [field] = fields;
  if (!field || weight < 2) return fault;
  const injected = field.path.endsWith(']') && !field.path.includes('.env[');
  const defaulted = site.pod.metadata?.annotations?.['kubernetes.io/limit-ranger'];
  if (defaulted && field.from === null && field.path.includes('.resources.')) {
    const ranges = world.optional(() => world.list('LimitRange', fault.object.namespace).value) ?? [];
    const source = ranges.length ? `LimitRange ${listOf(ranges.map(nameOf))}` : 'a LimitRange';
    const evidence = [...fault.evidence, citeObject(site.pod, { 'kubernetes.io/limit-ranger': defaulted })];
    return {
      ...fault,
      evidence,
      explanation: `${fault.explanation} The limit is not in its template: it is the default of ${source}.`,
    };
  }
  const webhooks = world.optional(() => webhooksFor(site.pod, world));
  const what = injected
    ? `${/\[([^\]]+)\]$/.exec(field.path)?.[1]} is a container that the template does not have`
    : clip(describeDrift(field), 300);
  const by = webhooks.length ? ` Mutating webhooks that match it: ${listOf(webhooks.map(nameOf))}.` : '';
  const told: Fault = {
    ...fault,
    explanation: `${fault.explanation} The pod was mutated after its template: ${what}.${by}`,
    evidence: [...fault.evidence, citeObject(site.pod, { 'differs from its template': what })],
  };
  const [webhook, another] = webhooks;
  // A mutation that a ready pod has too is routine.
  const ready = site.workload.pods.find(isReady);
  const routine =
    ready && ready !== site.pod && driftSinceCreation(site, ready, world).some(({ path }) => path === field.path);
  if (!webhook || another || injected || routine) return told;
  const root: Fault = {
    cause: 'pod-mutated',
    object: refOf(webhook),
    severity: fault.severity,
    confidence: 'medium',
    title: `Mutating webhook ${nameOf(webhook)} breaks the pods of ${fault.object.name}: ${clip(what, 160)}`,
    explanation: `${fault.title}. ${told.explanation}`,
    symptom: 'rewrites pods',
    evidence: told.evidence,
    remedy: {
      summary: 'Correct the webhook or exempt the workload from it, then replace the pods.',
      commands: [kubectlOn(refOf(webhook), 'describe')],
    },
    since: fault.since,
  };
  return { ...told, leads: [...(fault.leads ?? []), { link: `is mutated by ${nameOf(webhook)}`, fault: root }] };
}

/** Against the template that the pod was made from, which is not the latest during a rollout. */
function driftSinceCreation({ workload }: Site, pod: Pod, world: World): FieldChange[] {
  if (!workload.template || workload.ref.kind === 'Pod' || driftOf(pod, workload.template).length === 0) return [];
  const template =
    workload.ref.kind === 'Job'
      ? workload.template
      : revisionsOf(world, workload).find(({ pods }) => pods.some((each) => nameOf(each) === nameOf(pod)))?.template;
  return template && containerSpecs(template.spec).length ? driftOf(pod, template) : [];
}

function webhooksFor(pod: Pod, world: World): Objects['MutatingWebhookConfiguration'][] {
  const name = pod.metadata?.namespace ?? '';
  const labels = { 'kubernetes.io/metadata.name': name, ...world.get('Namespace', '', name).value?.metadata?.labels };
  return (world.list('MutatingWebhookConfiguration').value ?? []).filter(({ webhooks = [] }) =>
    webhooks.some(
      ({ rules = [], namespaceSelector = {}, objectSelector = {} }) =>
        rules.some(({ resources = [] }) => resources.some((each) => ['pods', '*', '*/*'].includes(each))) &&
        selects(namespaceSelector, labels) &&
        selects(objectSelector, pod.metadata?.labels),
    ),
  );
}
