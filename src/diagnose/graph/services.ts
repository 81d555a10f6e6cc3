import { nameOf, namespaceOf, type Objects, type Pod } from '../../domain/objects.ts';
import type { Read } from '../../domain/reads.ts';
import { selects } from '../../domain/selectors.ts';
import { groupBy } from '../collections.ts';
import type { World } from '../world.ts';
import type { Workload } from './workloads.ts';

export type Service = Objects['Service'];

/** Undefined when Kubernetes does not pick the Service's endpoints: ExternalName, or no selector. */
export function selectorOf(service: Service): Record<string, string> | undefined {
  const selector = service.spec?.selector ?? {};
  const used = service.spec?.type !== 'ExternalName' && Object.keys(selector).length > 0;
  return used ? (selector as Record<string, string>) : undefined;
}

export function podsBehind(world: World, service: Service): Read<Pod[]> | undefined {
  const matchLabels = selectorOf(service);
  return matchLabels && world.list('Pod', namespaceOf(service), { labels: { matchLabels } });
}

/** The Services that select the workload's pods, or would if it had any. */
export function servicesOf(world: World, workload: Workload): Service[] {
  const { namespace } = workload.ref;
  const byFirstLabel = world.memo(`services by label ${namespace}`, () =>
    groupBy(
      world.list('Service', namespace).value ?? [],
      (service) => Object.entries(selectorOf(service) ?? {})[0]?.join('=') ?? '',
    ),
  );
  const labels = (workload.pods[0] ?? workload.template)?.metadata?.labels ?? {};
  return Object.entries(labels)
    .flatMap((label) => byFirstLabel.get(label.join('=')) ?? [])
    .filter((service) => selects({ matchLabels: selectorOf(service) }, labels));
}

/** How many addresses receive the Service's traffic; undefined when that could not be read. */
export function readyEndpoints(world: World, service: Service): number | undefined {
  const labels = { matchLabels: { 'kubernetes.io/service-name': nameOf(service) } };
  const slices = world.list('EndpointSlice', namespaceOf(service), { labels }).value;
  return slices?.flatMap((slice) => slice.endpoints ?? []).filter((endpoint) => endpoint.conditions?.ready !== false)
    .length;
}
