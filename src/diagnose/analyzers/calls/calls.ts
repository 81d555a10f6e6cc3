import { nameOf, namespaceOf, refOf } from '../../../domain/objects.ts';
import { mentions } from '../../changes/touches.ts';
import type { Fault, Lead } from '../../fault.ts';
import { containerSpecs } from '../../graph/containers.ts';
import { settingsOf } from '../../graph/settings.ts';
import type { World } from '../../world.ts';

const unreachable =
  /refused|timed? ?out|unreachable|unavailable|no route|reset by peer|can(not|'t) (connect|reach)|could not connect|failed to connect|waiting for|\b50[234]\b/i;

/** A container that cannot reach a Service is its victim, if that Service is down. */
export function failingCalls(fault: Fault, world: World): Fault {
  const { site } = fault;
  const complaint = (site?.clues ?? []).filter((clue) => unreachable.test(clue)).join('\n');
  if (!site || !complaint) return fault;
  const namespace = namespaceOf(site.pod);
  const spec = containerSpecs(site.pod.spec).find(({ name }) => name === site.container);
  const configured = spec
    ? [...settingsOf(world, namespace, spec).values(), ...(spec.command ?? []), ...(spec.args ?? [])].join('\n')
    : '';
  const services = world.list('Service', namespace).value ?? [];
  const named = services.filter(
    (service) => mentions(complaint, nameOf(service)) || mentions(complaint, service.spec?.clusterIP),
  );
  const called = named.length ? named : services.filter((service) => configured.includes(`//${nameOf(service)}`));
  const leads = called.map((service): Lead => ({ to: refOf(service), link: `calls ${nameOf(service)}` }));
  return { ...fault, leads: [...(fault.leads ?? []), ...leads] };
}
