import { citeObject } from '../../../diagnose/cite.ts';
import { kubectlOn } from '../../../diagnose/kubectl.ts';
import { describeRef, type KubeObject, nameOf } from '../../../domain/objects.ts';
import type { RemedyEdit } from '../../../domain/report.ts';
import { clip, listOf } from '../../../domain/text.ts';
import type { AuditCheck, Lapse } from '../check.ts';
import { isSystem, severityIn } from './inventory.ts';
import { type Breach, type Control, controls } from './pod-security-controls.ts';
import { isEditable, type Template, templatesIn } from './templates.ts';

function editFor(template: Template, breaches: Breach[]): { edit?: RemedyEdit } {
  const fields = breaches.flatMap(({ path, value, allowed }) =>
    allowed === undefined ? [] : { path, from: value, to: allowed },
  );
  if (fields.length < breaches.length || !isEditable(template) || isSystem(template.ref.namespace)) return {};
  const basis = 'The Pod Security baseline allows these values. Whether the program needs the access is not known.';
  return { edit: { fields, basis } };
}

function lapseOf(template: Template, control: Control, source: KubeObject, breaches: Breach[]): Lapse {
  const { ref } = template;
  const inTemplate = source === template.source;
  const settings = breaches.map(({ path, value }) => clip(`${path}: ${value}`));
  const origin = inTemplate
    ? ''
    : ` The template does not ask for it, but pod ${nameOf(source)} has it: from a webhook, a debugging session or an older revision.`;
  return {
    cause: control.id,
    object: ref,
    severity: severityIn(ref.namespace, breaches.some(({ grave }) => grave) ? 'critical' : 'warning'),
    title: `${describeRef(ref)} ${control.does}`,
    explanation: `It breaks the Pod Security baseline with ${listOf(settings)}. ${control.why}${origin}`,
    evidence: [citeObject(source, Object.fromEntries(breaches.map(({ path, value }) => [path, value])))],
    remedy: {
      summary: inTemplate
        ? control.fix
        : 'Change what adds it to the pod, if anything still does, and replace the pod.',
      commands: [kubectlOn(ref, 'get', '-o', 'yaml')],
      ...(inTemplate ? editFor(template, breaches) : {}),
    },
  };
}

function judge(template: Template, control: Control): Lapse[] {
  const declared = control
    .breaches(template.pod)
    .map((breach) => ({ ...breach, path: [...template.path, breach.path].join('.') }));
  if (declared.length > 0) return [lapseOf(template, control, template.source, declared)];
  // On the node's network, the API server turns each port of a pod into a host port.
  if (control.id === 'host-port' && template.pod.spec?.hostNetwork) return [];
  const pod = template.running.find((each) => control.breaches(each).length > 0);
  return pod ? [lapseOf(template, control, pod, control.breaches(pod))] : [];
}

export function baselineLapses(template: Template): Lapse[] {
  return controls.flatMap((control) => judge(template, control));
}

export const podSecurity: AuditCheck = {
  name: 'pod-security',
  rules: controls.map(({ id, summary }) => ({ id, summary })),
  run: (world, { namespace }) => templatesIn(world, namespace).flatMap(baselineLapses),
};
