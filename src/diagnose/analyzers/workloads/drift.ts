import { diff } from '../../../domain/field-paths.ts';
import type { Container, Pod, PodTemplate } from '../../../domain/objects.ts';
import type { FieldChange } from '../../../domain/report.ts';
import { containerSpecs } from '../../graph/containers.ts';

/** Leaves out what every pod gains on creation: the token's mount, and requests copied from limits. */
function comparable({ name, image, command, args, env, resources }: Container): Container {
  return { name, image, command, args, env: env ?? [], resources: { limits: resources?.limits ?? {} } };
}

/** How a pod's containers differ from a template's: `from` is the template's value, `to` the pod's. */
export function driftOf(pod: Pod, template: PodTemplate): FieldChange[] {
  const [wanted, actual] = [template.spec, pod.spec].map((spec) => ({
    containers: containerSpecs(spec).map(comparable),
  }));
  return diff(wanted, actual, ['spec', 'template', 'spec']).map(({ path, from, to }) => ({ path, from, to }));
}

/** "containers[api].image is b in the pod but a in the template" */
export function describeDrift({ path, from, to }: FieldChange): string {
  return `${path.replace(/^spec\.template\.spec\./, '')} is ${to ?? 'not set'} in the pod but ${from ?? 'not set'} in the template`;
}
