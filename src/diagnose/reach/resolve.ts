import { nearest } from '../../domain/near.ts';
import { nameOf, type Pod } from '../../domain/objects.ts';
import type { Service } from '../graph/services.ts';
import type { World } from '../world.ts';
import { isIp } from './addresses.ts';

/** What a host means to a pod in some namespace. */
export type Destination =
  | { type: 'service'; service: Service }
  | { type: 'pod'; pod: Pod }
  /** A name inside the cluster that no Service has. */
  | { type: 'missing'; namespace: string; name: string }
  | { type: 'loopback' | 'outside' | 'unknown' };

/** Follows the cluster's DNS rules: `db`, `db.shop`, `db.shop.svc.cluster.local`, and `db-0.db` for a pod of a headless Service. */
export function resolveHost(world: World, from: string, host: string): Destination {
  if (host === 'localhost' || host.startsWith('127.')) return { type: 'loopback' };
  if (isIp(host)) return resolveIp(world, from, host);
  const [, qualified] = /^(.+)\.svc(\.|$)/.exec(host) ?? [];
  const parts = (qualified ?? host).split('.');
  const [name = '', namespace = from] = parts.slice(-2);
  if (parts.length === 1 || qualified) return lookUp(world, namespace, name);
  if (parts.length > 3) return { type: 'outside' };
  const headless = parts.length === 2 ? world.get('Service', from, namespace).value : undefined;
  if (headless?.spec?.clusterIP === 'None') return { type: 'service', service: headless };
  const found = peekService(world, namespace, name);
  if (found) return { type: 'service', service: found };
  if (/^(com|net|org|io|dev|cloud|internal|local|example|test|invalid|corp|lan|[a-z]{2})$/.test(namespace))
    return { type: 'outside' };
  const namespaces = (world.peek({ type: 'list', group: '', kind: 'Namespace', namespace: '' }).value ?? []).map(
    nameOf,
  );
  return namespaces.includes(namespace) || nearest(namespace, namespaces) || parts.length === 2
    ? lookUp(world, namespace, name)
    : { type: 'outside' };
}

function peekService(world: World, namespace: string, name: string): Service | undefined {
  return world.peek({ type: 'get', group: '', kind: 'Service', namespace, name }).value as Service | undefined;
}

function lookUp(world: World, namespace: string, name: string): Destination {
  const read = world.get('Service', namespace, name);
  if (read.state === 'present') return { type: 'service', service: read.value };
  return read.state === 'absent' ? { type: 'missing', namespace, name } : { type: 'unknown' };
}

function resolveIp(world: World, from: string, ip: string): Destination {
  const near = world.list('Service', from).value?.find(({ spec }) => spec?.clusterIP === ip);
  if (near) return { type: 'service', service: near };
  // Servers before 1.31 refuse this field selector, which is no gap.
  const [service] =
    world.peek({ type: 'list', group: '', kind: 'Service', namespace: '', fields: { 'spec.clusterIP': ip } }).value ??
    [];
  if (service) return { type: 'service', service: service as Service };
  const pod = world.list('Pod', from, { fields: { 'status.podIP': ip } }).value?.find(({ spec }) => !spec?.hostNetwork);
  return pod ? { type: 'pod', pod } : { type: 'outside' };
}
