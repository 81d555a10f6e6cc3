import { describeRef, type KubeObject, type Ref } from '../../domain/objects.ts';
import type { FieldChange } from '../../domain/report.ts';
import type { JournalEntry } from '../../domain/signals.ts';
import { compact } from '../collections.ts';
import type { Blame } from '../fault.ts';
import { kubectlOn } from '../kubectl.ts';
import { MINUTE, SECOND, stamp, timeOf } from '../time.ts';
import type { World } from '../world.ts';
import { fieldsOwned } from './managers.ts';
import { describeField } from './touches.ts';

/** One write to an object that keeps no history of its own. */
export interface Edit extends Omit<JournalEntry, 'at'> {
  at: number;
  /** The journal saw it, so `fields` is its diff. Otherwise they are all that its author owns, changed or not. */
  watched: boolean;
}

/** Controllers fill in a new object within moments. */
const SETTLING = 2 * SECOND;
const nouns = { created: 'the creation', changed: 'an edit', deleted: 'the deletion' };
const vias = { created: 'create', changed: 'edit', deleted: 'delete' };

/** What the server's journal holds on the object, newest first. Outside the server there is none, which is no gap. */
export function watchedEdits(world: World, { namespace, group, kind, name }: Ref): Edit[] {
  const entries = world.peek({ type: 'journal', namespace, group, kind, name }).value ?? [];
  return entries.map((entry) => ({ ...entry, at: timeOf(entry.at) ?? 0, watched: true }));
}

/** Newest first: the journal's entries, and from `managedFields` the writes that it did not see. */
export function editsOf(world: World, ref: Ref): Edit[] {
  const watched = watchedEdits(world, ref);
  const object = world.peek({ type: 'get', ...ref }).value;
  const unseen = (object ? managedEdits(object) : []).filter(
    ({ at }) => !watched.some((edit) => edit.at >= at - SETTLING && edit.at <= at + MINUTE),
  );
  return [...watched, ...unseen].sort((a, b) => b.at - a.at);
}

function managedEdits(object: KubeObject): Edit[] {
  const created = timeOf(object.metadata?.creationTimestamp);
  if (created === undefined) return [];
  return (object.metadata?.managedFields ?? []).flatMap((entry) => {
    const at = timeOf(entry.time) ?? 0;
    const byHand = /^kubectl-(edit|patch|set)/.test(entry.manager ?? '');
    if (entry.subresource === 'status' || at < created + (byHand ? 0 : SETTLING)) return [];
    return { at, action: 'changed', author: entry.manager, fields: fieldsOwned(object, entry), watched: false };
  });
}

/** Blames the edit for these of its fields. */
export function blameEdit(ref: Ref, edit: Edit, changed: readonly FieldChange[], weight: number): Blame {
  const { at, action, author, watched } = edit;
  const fields = changed.map(({ path, from, to }) => ({ path, from, to }));
  const caveat =
    !watched && action === 'changed' && 'managedFields date only the last write of each manager, and keep no old value';
  const lines = [`${action} at ${stamp(at)}${author ? ` by ${author}` : ''}`, ...fields.map(describeField), caveat];
  return {
    at,
    object: ref,
    via: vias[action],
    label: `${nouns[action]} of ${describeRef(ref)}`,
    author,
    fields,
    weight,
    evidence: [
      {
        source: watched ? 'journal' : 'kubernetes',
        query: kubectlOn(ref, 'get', '-o', 'yaml', '--show-managed-fields'),
        at: stamp(at),
        excerpt: compact(lines).join('\n'),
      },
    ],
  };
}
