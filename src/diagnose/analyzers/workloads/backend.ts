import { refTo } from '../../../domain/kinds.ts';
import { nearest } from '../../../domain/near.ts';
import { nameOf, qualifiedName, type Ref } from '../../../domain/objects.ts';
import { listOf } from '../../../domain/text.ts';
import type { Citation } from '../../../evidence/book.ts';
import { citeCommand, citeObject } from '../../cite.ts';
import { compact } from '../../collections.ts';
import type { World } from '../../world.ts';

/** A Service that a route, a webhook or an APIService sends requests to. */
export interface Backend {
  service: Ref;
  /** A number or a port's name. */
  port?: number | string;
}

export interface BackendFlaw {
  missing: 'service' | 'port';
  /** A clause: "Service shop/api does not exist". */
  problem: string;
  /** What exists instead, as a sentence with a leading space; or nothing. */
  instead: string;
  evidence: Citation[];
}

export function backendAt(namespace = '', name = '', port?: number | string): Backend {
  return { service: refTo('Service', namespace, name), port };
}

/** Set only when the Service, or its port, is proven not to exist. */
export function flawOf(world: World, { service: ref, port }: Backend): BackendFlaw | undefined {
  const read = world.get('Service', ref.namespace, ref.name);
  if (read.state === 'absent') {
    return {
      missing: 'service',
      problem: `Service ${qualifiedName(ref)} does not exist`,
      instead: world.optional(() => likelyMeant(world, ref)),
      evidence: [citeCommand(ref.namespace, ['get', 'service', ref.name], 'not found')],
    };
  }
  const service = read.value;
  const ports = service?.spec?.ports ?? [];
  if (!service || port === undefined || service.spec?.type === 'ExternalName' || ports.length === 0) return undefined;
  if (ports.some((each) => each.port === port || each.name === port)) return undefined;
  const offered = listOf(ports.map((each) => compact([each.port, each.name && `(${each.name})`]).join(' ')));
  const target = ports.find(({ targetPort }) => targetPort === port);
  return {
    missing: 'port',
    problem: `Service ${qualifiedName(ref)} has no port ${port}`,
    instead: ` It offers ${offered}.${target ? ` ${port} is the pods' port, which the Service offers as ${target.port}.` : ''}`,
    evidence: [citeObject(service, { ports })],
  };
}

function likelyMeant(world: World, { namespace, name }: Ref): string {
  const near = nearest(name, (world.list('Service', namespace).value ?? []).map(nameOf));
  if (near) return ` There is a Service ${near}.`;
  const [elsewhere] = world.list('Service', '', { fields: { 'metadata.name': name } }).value ?? [];
  return elsewhere ? ` There is one of that name in namespace ${elsewhere.metadata?.namespace}.` : '';
}
