import { type Query, widerLists } from '../domain/queries.ts';
import type { Read } from '../domain/reads.ts';
import { groupBy } from './collections.ts';
import type { World } from './world.ts';

/** The evidence gate, as the collector sees it. */
export interface Reader {
  read(query: Query): Promise<Read<unknown>>;
}

const MAX_ROUNDS = 40;
const MAX_READS = 3000;
/** Past this many reads of one kind in a round, one list of the kind is cheaper. */
const WIDEN_AT = 25;

/** Runs `think` until it needs nothing more or the budget ends, fetching what each round needs in parallel. */
export async function collect<T>(world: World, reader: Reader, think: () => T): Promise<T> {
  let budget = MAX_READS;
  for (let round = 1; ; round += 1) {
    world.reset();
    const result = think();
    const queries = widen(world, world.needs()).slice(0, budget);
    if (queries.length === 0 || round === MAX_ROUNDS) return result;
    budget -= queries.length;
    await Promise.all(queries.map(async (query) => world.supply(query, await reader.read(query))));
  }
}

/** Replaces many reads of one kind by one list. If that list cannot be had, the next round asks for them singly. */
function widen(world: World, needs: Query[]): Query[] {
  const byKind = groupBy(needs, (query) => ('kind' in query ? `${query.group}/${query.kind}` : ''));
  return [...byKind.values()].flatMap((queries) => {
    const first = queries[0];
    if (queries.length < WIDEN_AT || (first?.type !== 'get' && first?.type !== 'list')) return queries;
    // Whole-cluster lists of these can be hundreds of megabytes.
    const bulky = ['Event', 'ConfigMap'].includes(first.kind);
    const oneNamespace = queries.every((query) => 'namespace' in query && query.namespace === first.namespace);
    const wider = widerLists(first).at(oneNamespace ? 0 : -1);
    return wider && (oneNamespace || !bulky) && !world.has(wider) ? [wider] : queries;
  });
}
