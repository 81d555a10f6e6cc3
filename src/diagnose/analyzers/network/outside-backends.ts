import { nameOf, namespaceOf, qualifiedName, refOf } from '../../../domain/objects.ts';
import { clip } from '../../../domain/text.ts';
import { touching } from '../../changes/touches.ts';
import { citeEvents, citeObject } from '../../cite.ts';
import { eventsOf } from '../../events.ts';
import type { Fault, ObjectAnalyzer } from '../../fault.ts';
import { podsBehind, readyEndpoints, type Service } from '../../graph/services.ts';
import { kubectlOn } from '../../kubectl.ts';
import { resolveHost } from '../../reach/resolve.ts';
import type { World } from '../../world.ts';

/** Services that are not judged by their pods: aliases, those with hand-made endpoints, and load balancers. */
export const outsideBackends: ObjectAnalyzer<Service> = {
  group: '',
  kind: 'Service',
  analyze: (service, world) =>
    world.optional(() => [...alias(service, world), ...noEndpoints(service, world), ...noAddress(service, world)]),
};

function about(service: Service, cause: string, problem: string, fix: string): Fault {
  const object = refOf(service);
  return {
    cause,
    object,
    severity: 'warning',
    confidence: 'high',
    title: `Service ${qualifiedName(object)} ${problem}`,
    explanation: `The Service ${problem}, so calls to it fail.`,
    symptom: problem,
    evidence: [
      citeObject(service, {
        type: service.spec?.type,
        externalName: service.spec?.externalName,
        selector: service.spec?.selector ?? 'none',
      }),
    ],
    remedy: { summary: fix, commands: [kubectlOn(object, 'describe')] },
  };
}

function alias(service: Service, world: World): Fault[] {
  const target = service.spec?.type === 'ExternalName' ? service.spec.externalName?.replace(/\.$/, '') : undefined;
  const destination = target?.includes('.svc') ? resolveHost(world, namespaceOf(service), target) : undefined;
  if (destination?.type === 'service' && destination.service !== service) {
    const leads = [{ to: refOf(destination.service), link: `is an alias of ${target}` }];
    return [
      {
        ...about(service, 'service-no-endpoints', `is an alias of ${target}`, 'Fix what it points at.'),
        onlyLeads: true,
        leads,
      },
    ];
  }
  if (destination?.type !== 'missing') return [];
  const fault = about(
    service,
    'external-name-wrong',
    `is an alias of ${target}, which does not exist`,
    'Correct its externalName.',
  );
  return [{ ...fault, touches: touching([/externalName/, 2]) }];
}

/** For a Service without a selector, or whose pods cannot be read. */
function noEndpoints(service: Service, world: World): Fault[] {
  const pods = podsBehind(world, service);
  const byPods = pods !== undefined && (pods.state !== 'unknown' || pods.obstacle === 'over-budget');
  if (service.spec?.type === 'ExternalName' || byPods) return [];
  const subsets = (): number | undefined =>
    world.get('Endpoints', namespaceOf(service), nameOf(service)).value &&
    (world.get('Endpoints', namespaceOf(service), nameOf(service)).value?.subsets ?? []).flatMap(
      ({ addresses }) => addresses ?? [],
    ).length;
  if ((readyEndpoints(world, service) ?? subsets()) !== 0) return [];
  if (pods)
    return [
      {
        ...about(service, 'service-no-endpoints', 'has no ready endpoints', 'Look at the pods that it should select.'),
        confidence: 'low',
      },
    ];
  const fault = about(
    service,
    'service-no-endpoints',
    'has neither a selector nor a ready endpoint',
    'Give it a selector, or an EndpointSlice.',
  );
  return [{ ...fault, onlySymptom: true, touches: touching([/selector/, 2]) }];
}

function noAddress(service: Service, world: World): Fault[] {
  if (service.spec?.type !== 'LoadBalancer' || service.status?.loadBalancer?.ingress?.length) return [];
  const event = eventsOf(world, service).find(({ type }) => type === 'Warning');
  if (!event) return [];
  const fault = about(
    service,
    'load-balancer-pending',
    'has no load balancer',
    "Act on the cloud controller's message.",
  );
  return [
    {
      ...fault,
      explanation: `Its load balancer cannot be created: ${clip(event.message ?? '', 400)}`,
      evidence: citeEvents(event),
    },
  ];
}
