import { nearest } from '../../../domain/near.ts';
import { nameOf, namespaceOf, qualifiedName, refOf } from '../../../domain/objects.ts';
import { formatSelector, selects } from '../../../domain/selectors.ts';
import { listOf } from '../../../domain/text.ts';
import { touching } from '../../changes/touches.ts';
import { citeCondition, citeObject } from '../../cite.ts';
import { compact } from '../../collections.ts';
import { isTrue } from '../../conditions.ts';
import type { Fault, ObjectAnalyzer } from '../../fault.ts';
import { kubectlOn } from '../../kubectl.ts';
import type { World } from '../../world.ts';
import { complaintOf } from '../custom/complaint.ts';
import { faultFrom } from '../custom/custom-resource.ts';
import { backendAt } from '../workloads/backend.ts';
import { backendFaults, type RoutedBackend } from './backends.ts';
import {
  GATEWAY_API,
  type Gateway,
  type Listener,
  parentOf,
  type Reference,
  type ReferenceGrant,
  type Route,
} from './gateway-api.ts';

export const gatewayRoutes = ['HTTPRoute', 'GRPCRoute', 'TLSRoute', 'TCPRoute', 'UDPRoute'].map(
  (kind): ObjectAnalyzer<Route> => ({ group: GATEWAY_API, kind, analyze }),
);

export function routeBackends(route: Route): RoutedBackend[] {
  const traffic = route.spec?.hostnames?.[0] ?? 'its traffic';
  return (route.spec?.rules ?? [])
    .flatMap(({ backendRefs = [] }) => backendRefs)
    .filter(({ group, kind = 'Service', name, weight }) => !group && kind === 'Service' && name && weight !== 0)
    .map(({ namespace = namespaceOf(route), name, port }) => ({ traffic, ...backendAt(namespace, name, port) }));
}

/** The spec is checked first, since it gives exact causes and needs no controller. The status covers the rest. */
function analyze(route: Route, world: World): Fault[] {
  const backends = routeBackends(route);
  const faults = [
    ...compact((route.spec?.parentRefs ?? []).map((parent) => parentFault(route, parent, world))),
    ...compact(backends.map((backend) => grantMissing(route, backend, world))),
    ...backendFaults(route, backends, { service: 'route-service-missing', port: 'route-port-missing' }, world),
  ];
  const complaint = complaintOf(route, world.now);
  if (!complaint) return faults;
  if (faults.every(({ confidence }) => confidence === 'low'))
    return [...faults, faultFrom(route, complaint, 'route-not-accepted')];
  const said = compact([complaint.condition && citeCondition(route, complaint.condition)]);
  return faults.map((fault) => ({ ...fault, evidence: [...fault.evidence, ...said] }));
}

function broken(route: Route, cause: string, part: string, problem: string, detail: string, fix: string): Fault {
  const object = refOf(route);
  return {
    cause,
    object,
    part,
    severity: 'critical',
    confidence: 'high',
    title: `${object.kind} ${qualifiedName(object)} carries no traffic: ${problem}`,
    explanation: detail,
    symptom: 'carries no traffic',
    evidence: [citeObject(route, { parentRefs: route.spec?.parentRefs, hostnames: route.spec?.hostnames })],
    remedy: { summary: fix, commands: [kubectlOn(object, 'describe')] },
    touches: touching([/parentRefs|hostnames|backendRefs/, 1]),
  };
}

function parentFault(route: Route, reference: Reference, world: World): Fault | undefined {
  const to = parentOf(route, reference);
  if (to.group !== GATEWAY_API || to.kind !== 'Gateway') return undefined;
  const name = qualifiedName(to);
  const read = world.find(to);
  if (read.state === 'absent') {
    const all =
      world.optional(() => world.read({ type: 'list', group: GATEWAY_API, kind: 'Gateway', namespace: '' }).value) ??
      [];
    const meantName = all.some((each) => nameOf(each) === to.name) ? to.name : nearest(to.name, all.map(nameOf));
    const meant = all.find((each) => nameOf(each) === meantName);
    const detail = `Its parentRefs name Gateway ${name}, which does not exist.${meant ? ` There is ${qualifiedName(refOf(meant))}.` : ''}`;
    return broken(
      route,
      'route-parent-missing',
      name,
      `Gateway ${name} does not exist`,
      detail,
      'Correct the name and namespace in parentRefs.',
    );
  }
  const parent = read.value as Gateway | undefined;
  if (!parent) return undefined;
  const accepted = route.status?.parents?.some(
    ({ parentRef = {}, conditions }) =>
      parentRef.name === to.name &&
      parentRef.sectionName === reference.sectionName &&
      isTrue({ status: { conditions } }, 'Accepted'),
  );
  const refusal = accepted ? undefined : whyNotAttached(route, reference, parent, world);
  if (refusal) {
    const fault = broken(
      route,
      'route-not-accepted',
      name,
      `Gateway ${name} ${refusal}`,
      `It cannot attach, because Gateway ${name} ${refusal}.`,
      "Make the route's parentRefs and hostnames agree with the Gateway's listeners.",
    );
    return { ...fault, evidence: [...fault.evidence, citeObject(parent, { listeners: parent.spec?.listeners })] };
  }
  if (!complaintOf(parent, world.now)) return undefined;
  return {
    ...broken(
      route,
      'route-backend-down',
      name,
      `Gateway ${name} is not ready`,
      `Its parent, Gateway ${name}, is not ready.`,
      'Look at the Gateway.',
    ),
    confidence: 'low',
    onlySymptom: true,
    leads: [{ to, link: `attaches to Gateway ${name}` }],
  };
}

function whyNotAttached(
  route: Route,
  { sectionName, port }: Reference,
  parent: Gateway,
  world: World,
): string | undefined {
  const all = parent.spec?.listeners ?? [];
  if (all.length === 0) return undefined;
  const named = all.filter((each) => (!sectionName || each.name === sectionName) && (!port || each.port === port));
  if (named.length === 0)
    return `has no listener ${sectionName ?? `on port ${port}`}, only ${listOf(all.map((each) => `${each.name} (${each.port})`))}`;
  const open = named.filter((listener) => admits(listener, route, parent, world));
  if (open.length === 0) {
    const selector = named[0]?.allowedRoutes?.namespaces?.selector;
    return `does not allow routes from namespace ${namespaceOf(route)} (allowedRoutes: ${selector ? formatSelector(selector) : 'Same'})`;
  }
  const hostnames = route.spec?.hostnames ?? [];
  const serves = ({ hostname }: Listener): boolean =>
    !hostname || hostnames.some((host) => covers(hostname, host) || covers(host, hostname));
  if (hostnames.length === 0 || open.some(serves)) return undefined;
  return `listens for ${listOf(compact(open.map(({ hostname }) => hostname)))}, not ${listOf(hostnames)}`;
}

function covers(pattern: string, host: string): boolean {
  return pattern === host || (pattern.startsWith('*.') && host.endsWith(pattern.slice(1)));
}

function admits({ allowedRoutes }: Listener, route: Route, parent: Gateway, world: World): boolean {
  const { from = 'Same', selector = {} } = allowedRoutes?.namespaces ?? {};
  if (from !== 'Selector') return from === 'All' || namespaceOf(route) === namespaceOf(parent);
  const namespace = world.get('Namespace', '', namespaceOf(route)).value;
  return (
    !namespace || selects(selector, { 'kubernetes.io/metadata.name': nameOf(namespace), ...namespace.metadata?.labels })
  );
}

function grantMissing(route: Route, { service }: RoutedBackend, world: World): Fault | undefined {
  const home = namespaceOf(route);
  if (service.namespace === home) return undefined;
  const read = world.read({ type: 'list', group: GATEWAY_API, kind: 'ReferenceGrant', namespace: service.namespace });
  const granted = ((read.value ?? []) as ReferenceGrant[]).some(
    ({ spec }) =>
      spec?.from?.some(({ kind, namespace }) => kind === route.kind && namespace === home) &&
      spec.to?.some(({ kind, name }) => kind === 'Service' && (!name || name === service.name)),
  );
  if (read.state === 'unknown' || granted) return undefined;
  const name = qualifiedName(service);
  const fault = broken(
    route,
    'reference-grant-missing',
    name,
    `no ReferenceGrant lets it use Service ${name}`,
    `A backend in another namespace needs a ReferenceGrant there, and none in ${service.namespace} admits ${route.kind}s from ${home}.`,
    `Create a ReferenceGrant in ${service.namespace}, from ${route.kind} in ${home} to Service ${service.name}.`,
  );
  return { ...fault, evidence: [citeObject(route, { backend: `Service ${name}` })] };
}
