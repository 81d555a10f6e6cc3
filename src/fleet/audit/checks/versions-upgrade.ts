import { maxBy } from '../../../diagnose/collections.ts';
import type { World } from '../../../diagnose/world.ts';
import type { Objects, Ref } from '../../../domain/objects.ts';
import type { AuditScope } from '../check.ts';

/** What a finding about the API server itself is on. The same in every cluster, so that such findings merge. */
export const controlPlane: Ref = { group: '', kind: 'Cluster', namespace: '', name: 'control-plane' };

/** Releases are 1.x, so each is told by its minor number. */
export interface Upgrade {
  /** Undefined if nothing tells it. */
  now: number | undefined;
  /** Never before `now`. */
  target: number | undefined;
}

export function minorOf(version: string | undefined): number | undefined {
  const minor = /^v?1\.(\d{1,3})(?!\d)/.exec(version?.trim() ?? '')?.[1];
  return minor === undefined ? undefined : Number(minor);
}

export function kubeletOf(node: Objects['Node']): string | undefined {
  return node.status?.nodeInfo?.kubeletVersion;
}

/** Where the server cannot be asked, as in a file, the newest kubelet stands in: those of the control plane first. */
export function serverVersion(world: World): { version: string; exact: boolean } | undefined {
  if (world.isPending({ type: 'version' })) return undefined;
  const own = world.peek({ type: 'version' }).value;
  if (own && minorOf(own) !== undefined) return { version: own, exact: true };
  const nodes = world.optional(() => world.list('Node')).value ?? [];
  const leading = nodes.filter(
    (node) => node.metadata?.labels?.['node-role.kubernetes.io/control-plane'] !== undefined,
  );
  const versions = (leading.length > 0 ? leading : nodes).flatMap((node) => kubeletOf(node) ?? []);
  const version = maxBy(versions, (each) => minorOf(each) ?? -1);
  return version && minorOf(version) !== undefined ? { version, exact: false } : undefined;
}

export function upgradeOf(world: World, { targetVersion }: AuditScope): Upgrade {
  const now = minorOf(serverVersion(world)?.version);
  const asked = minorOf(targetVersion);
  if (now === undefined) return { now, target: asked };
  return { now, target: Math.max(now, asked ?? now + 1) };
}
