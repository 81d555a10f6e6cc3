import { GATEWAY_API, type Route } from '../diagnose/analyzers/routes/gateway-api.ts';
import { routeBackends } from '../diagnose/analyzers/routes/gateway-routes.ts';
import { ingressBackends } from '../diagnose/analyzers/routes/ingress.ts';
import { scaleTargetOf } from '../diagnose/analyzers/workloads/autoscaler.ts';
import { usersOf } from '../diagnose/graph/dependents.ts';
import type { World } from '../diagnose/world.ts';
import { builtIn } from '../domain/kinds.ts';
import { type KubeObject, type Objects, type Ref, refKey, refOf } from '../domain/objects.ts';

/** Objects whose faults answer a question about this one, though it shows no symptom itself. */
export function companionsOf(world: World, object: KubeObject): Ref[] {
  const ref = refOf(object);
  if (ref.group === GATEWAY_API) return routeBackends(object as Route).map(({ service }) => service);
  if (ref.kind === 'Ingress' && ref.group === builtIn.Ingress.group)
    return ingressBackends(object as Objects['Ingress']).map(({ service }) => service);
  if (ref.group === '' && ref.kind === 'Endpoints') return [{ ...ref, kind: 'Service' }];
  if (ref.group === '' && ref.kind === 'ConfigMap') return usersOf(world, ref);
  if (ref.group !== 'apps' || ref.kind === 'DaemonSet') return [];
  const { group, kind } = builtIn.HorizontalPodAutoscaler;
  const autoscalers = world.peek({ type: 'list', group, kind, namespace: ref.namespace }).value ?? [];
  return (autoscalers as Objects['HorizontalPodAutoscaler'][])
    .filter((hpa) => refKey(scaleTargetOf(hpa)) === refKey(ref))
    .map(refOf);
}
