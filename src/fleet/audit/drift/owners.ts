import type { ManagedFields } from '../../../diagnose/changes/managers.ts';
import { type Fields, isFields, parseObject } from '../../../domain/json.ts';
import type { KubeObject } from '../../../domain/objects.ts';
import { compareText } from '../../../domain/text.ts';

/** A field manager, and what it owns from the present place down. Without `set` it owns all, as in an atomic list. */
export interface Owner {
  entry: ManagedFields;
  set?: Fields;
}

/** Maps that have one owner as a whole. An empty set on another map says only that the map was there. */
const ATOMIC = /^(selector|nodeSelector|roleRef|podSelector|\w+KeyRef|fieldRef)$/;
const EDITORS =
  /^(kubectl-(?!client-side-apply|create|replace|last-applied)|k9s|Mozilla|node-fetch|dashboard|headlamp|oc$)/i;

/** The latest writer first. */
export function ownersOf(object: KubeObject): Owner[] {
  return (object.metadata?.managedFields ?? [])
    .toReversed()
    .sort((a, b) => compareText(b.time ?? '', a.time ?? ''))
    .map((entry) => ({ entry, set: (entry.fieldsV1 ?? {}) as Fields }));
}

export function ownersOfField(owners: readonly Owner[], key: string, value: unknown): Owner[] {
  return owners.flatMap(({ entry, set }): Owner[] => {
    const below = set?.[`f:${key}`];
    if (!set) return [{ entry }];
    if (!isFields(below)) return [];
    const whole = Object.keys(below).length === 0 && (Array.isArray(value) || ATOMIC.test(key));
    return [whole ? { entry } : { entry, set: below }];
  });
}

export function ownersOfItem(owners: readonly Owner[], item: unknown): Owner[] {
  const names = (key: string): boolean => {
    const fields = key.startsWith('k:') ? parseObject(key.slice(2)) : undefined;
    return (
      !!fields && isFields(item) && Object.entries(fields).every(([name, value]) => (item[name] ?? value) === value)
    );
  };
  return owners.flatMap(({ entry, set }): Owner[] => {
    if (!set) return [{ entry }];
    const below = Object.entries(set).find(([key]) => names(key))?.[1];
    return isFields(below) ? [{ entry, set: below }] : [];
  });
}

/** A person's tool that owns only what the person wrote. */
export function isEditor({ entry: { manager = '', operation } }: Owner): boolean {
  return EDITORS.test(manager) || (manager === 'kubectl' && operation === 'Apply');
}

/** Also kubectl's ways to write a whole object, which own the server's defaults too. */
export function isHand(owner: Owner): boolean {
  return isEditor(owner) || (owner.entry.manager ?? '').startsWith('kubectl');
}
