import type { KubeObject, LabelSelector, Ref } from '../../../domain/objects.ts';
import { namespaceOf } from '../../../domain/objects.ts';
import type { Condition } from '../../conditions.ts';

export const GATEWAY_API = 'gateway.networking.k8s.io';

export interface Reference {
  group?: string;
  kind?: string;
  namespace?: string;
  name?: string;
  sectionName?: string;
  port?: number;
  weight?: number;
}

export interface Listener {
  name?: string;
  port?: number;
  hostname?: string;
  allowedRoutes?: { namespaces?: { from?: string; selector?: LabelSelector } };
}

export interface Gateway extends KubeObject {
  spec?: { gatewayClassName?: string; listeners?: Listener[] };
  status?: { conditions?: Condition[]; listeners?: { name?: string; conditions?: Condition[] }[] };
}

export interface Route extends KubeObject {
  spec?: { parentRefs?: Reference[]; hostnames?: string[]; rules?: { backendRefs?: Reference[] }[] };
  status?: { parents?: { parentRef?: Reference; conditions?: Condition[] }[] };
}

export interface ReferenceGrant extends KubeObject {
  spec?: { from?: Reference[]; to?: Reference[] };
}

export function parentOf(
  route: Route,
  { group = GATEWAY_API, kind = 'Gateway', namespace, name = '' }: Reference,
): Ref {
  return { group, kind, namespace: namespace ?? namespaceOf(route), name };
}
