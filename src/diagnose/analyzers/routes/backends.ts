import { valueAt } from '../../../domain/field-paths.ts';
import { type KubeObject, nameOf, qualifiedName, refKey, refOf } from '../../../domain/objects.ts';
import type { RemedyEdit } from '../../../domain/report.ts';
import { selects } from '../../../domain/selectors.ts';
import { listOf } from '../../../domain/text.ts';
import { touching } from '../../changes/touches.ts';
import { citeObject } from '../../cite.ts';
import { groupBy } from '../../collections.ts';
import { respelling, swapping } from '../../edits.ts';
import type { Fault } from '../../fault.ts';
import { podsBehind, type Service, selectorOf } from '../../graph/services.ts';
import { isActive, isReady } from '../../graph/workloads.ts';
import { kubectlOn } from '../../kubectl.ts';
import type { World } from '../../world.ts';
import { type Backend, flawOf } from '../workloads/backend.ts';

export interface RoutedBackend extends Backend {
  /** What is sent there: "shop.example.com/api". */
  traffic: string;
}

/** The cause ids for an absent Service and an absent port. */
type Causes = Record<'service' | 'port', string>;

/** Backends that do not exist are the route's own fault; those that are down are leads. */
export function backendFaults(route: KubeObject, backends: RoutedBackend[], causes: Causes, world: World): Fault[] {
  const object = refOf(route);
  const groups = groupBy(backends, ({ service, port }) => `${refKey(service)}:${port}`);
  return [...groups.values()].flatMap((same): Fault[] => {
    const backend = same[0] as RoutedBackend;
    const { service: to, port } = backend;
    const traffic = listOf([...new Set(same.map((each) => each.traffic))], 3);
    const flaw = flawOf(world, backend);
    const service = world.get('Service', to.namespace, to.name).value;
    if (!flaw && !(service && isDown(service, world))) return [];
    const common = {
      object,
      part: `${qualifiedName(to)}:${port ?? ''}`,
      severity: 'critical',
      symptom: `cannot serve ${traffic}`,
      evidence: [citeObject(route, { [traffic]: `Service ${to.name}, port ${port}` }), ...(flaw?.evidence ?? [])],
    } satisfies Partial<Fault>;
    const heading = `${object.kind} ${qualifiedName(object)} cannot serve ${traffic}`;
    if (flaw) {
      return [
        {
          ...common,
          cause: causes[flaw.missing],
          confidence: 'high',
          title: `${heading}: ${flaw.problem}`,
          explanation: `It routes ${traffic} to ${to.name}:${port}, but ${flaw.problem}.${flaw.instead}`,
          remedy: {
            summary:
              flaw.missing === 'port'
                ? 'Name a port that the Service offers.'
                : "Correct the backend's name, or create the Service.",
            commands: [kubectlOn(object, 'edit')],
            ...(object.kind === 'Ingress' && world.optional(() => ingressEdit(route, backend, service, world))),
          },
          touches: touching([/[bB]ackend/, 2]),
        },
      ];
    }
    return [
      {
        ...common,
        cause: 'route-backend-down',
        confidence: 'low',
        // Pods that are starting will soon serve it; a workload with no replicas will not.
        onlySymptom: !(service && isSwitchedOff(service, world)),
        title: `${heading}: Service ${to.name} has no ready endpoints`,
        explanation: `It routes ${traffic} to Service ${qualifiedName(to)}, which has no ready pod.`,
        remedy: { summary: 'Look at the pods behind the Service.', commands: [kubectlOn(to, 'describe')] },
        leads: [{ to, link: `routes ${traffic} to Service ${to.name}` }],
      },
    ];
  });
}

/** The one Service of nearly that name which has the port; or the one port of the Service that can be meant. */
function ingressEdit(
  ingress: KubeObject,
  { service: { namespace, name }, port }: Backend,
  service: Service | undefined,
  world: World,
): { edit?: RemedyEdit } {
  if (!service) {
    const offering = (world.list('Service', namespace).value ?? []).filter(({ spec }) =>
      spec?.ports?.some((each) => each.port === port || each.name === port),
    );
    return respelling(ingress, name, offering.map(nameOf), (path) => path.endsWith('ackend.service.name'));
  }
  const ports = service.spec?.ports ?? [];
  const [meant, another] = ports.length === 1 ? ports : ports.filter(({ targetPort }) => targetPort === port);
  const to = typeof port === 'number' ? meant?.port : meant?.name;
  if (port === undefined || !to || another) return {};
  const basis = `Service ${name} has no port ${port}, and ${to} is ${ports.length === 1 ? 'its only one' : 'the one that leads there'}.`;
  const accepts = (path: string): boolean =>
    /service\.port\.\w+$/.test(path) && valueAt(ingress, path.replace(/port\.\w+$/, 'name')) === name;
  return swapping(ingress, { from: port, to, basis, accepts });
}

function isDown(service: Service, world: World): boolean {
  return podsBehind(world, service)?.value?.some(isReady) === false;
}

function isSwitchedOff(service: Service, world: World): boolean {
  if (podsBehind(world, service)?.value?.some(isActive)) return false;
  const owners = (['Deployment', 'StatefulSet'] as const)
    .flatMap((kind) => world.list(kind, refOf(service).namespace).value ?? [])
    .filter(({ spec }) => selects({ matchLabels: selectorOf(service) }, spec?.template?.metadata?.labels));
  return owners.length > 0 && owners.every(({ spec }) => spec?.replicas === 0);
}
