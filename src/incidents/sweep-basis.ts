import { uniqueBy } from '../diagnose/collections.ts';
import type { Blindspot } from '../diagnose/world.ts';
import { describeRef, type Ref, refKey } from '../domain/objects.ts';
import { isSignal } from '../domain/queries.ts';
import type { Evidence, Finding } from '../domain/report.ts';
import { signalSources } from '../domain/signals.ts';

/** What a finding rested on, so that a later sweep can tell "gone" from "out of sight". */
export interface Basis {
  /** The object to fix, and the way to it from the symptom. */
  objects: Ref[];
  /** Those of its evidence. A container's log counts as `logs`. */
  sources: string[];
  /** Kinds that were out of reach even then, and so are not needed to see it. */
  unread: string[];
}

export function basisOf(evidence: readonly Evidence[], blindspots: readonly Blindspot[]): (finding: Finding) => Basis {
  const sourceOf = new Map(
    evidence.map(({ id, source, query }) => [id, /^kubectl\b.* logs /.test(query) ? 'logs' : source]),
  );
  const unread = [...new Set(blindspots.flatMap(({ query }) => (query && 'kind' in query ? [query.kind] : [])))];
  return (finding) => {
    const objects = [finding, ...finding.path].map(({ object: { cluster: _, ...ref } }) => ref);
    const cited = [finding, ...finding.path].flatMap((part) => part.evidence);
    return {
      objects: uniqueBy(
        [...objects, ...finding.affected.slice(0, 3).map(({ cluster: _, symptom: __, ...ref }) => ref)],
        refKey,
      ),
      sources: [
        ...new Set(cited.flatMap((id) => sourceOf.get(id) ?? [])),
        ...(finding.origin === 'runbook' ? ['runbooks'] : []),
      ],
      unread,
    };
  };
}

/** Whether the finding might still be there, behind what could not be read. */
export function couldHide({ query, read }: Blindspot, { objects, sources, unread }: Basis): boolean {
  if (!query) return read.obstacle === 'failed' || objects.some((ref) => read.reason.includes(describeRef(ref)));
  if (isSignal(query)) return sources.includes(signalSources[query.type]);
  if (query.type === 'kinds' || query.type === 'version') return read.obstacle !== 'left-out';
  const near = objects.filter(({ namespace }) => !query.namespace || !namespace || namespace === query.namespace);
  if (near.length === 0) return false;
  if (query.type === 'logs' || query.type === 'log-search')
    return sources.includes('logs') && near.some(({ name }) => query.pod.startsWith(name));
  if (read.obstacle === 'failed' || read.obstacle === 'over-budget') return true;
  if (unread.includes(query.kind)) return false;
  return read.obstacle === 'forbidden' || query.kind === 'Pod' || near.some(({ kind }) => kind === query.kind);
}
