import type { World } from '../../../diagnose/world.ts';
import type { AuditScope, Lapse } from '../check.ts';

export interface Likeness {
  objects: Record<string, Record<string, string>>;
}

export function likenessOf(_world: World, _scope: AuditScope): Likeness {
  return { objects: {} };
}

export function clusterDrift(_likenesses: readonly { cluster: string; likeness: Likeness }[]): { cluster: string; lapse: Lapse }[] {
  return [];
}
