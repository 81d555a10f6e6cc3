import type { LogLine } from '../../domain/logs.ts';
import type { KubeObject } from '../../domain/objects.ts';
import type { ClusterSource, OutsideCall, ReadContext, SignalSource } from '../../domain/ports.ts';
import { type ListQuery, type Query, queryKey } from '../../domain/queries.ts';
import { mapRead, type Read } from '../../domain/reads.ts';
import { notConfigured, type SignalQuery, signalSources } from '../../domain/signals.ts';
import { Circuit } from './circuit.ts';
import { RecentReads } from './recent-reads.ts';
import { withoutWaitingTwice } from './slow-checks.ts';

export interface SharedCluster extends ClusterSource {
  /** Finds out now which sources are up, without waiting for an alert. */
  probe(): void;
}

interface SourceWatcher {
  /** Told once of each request that is really sent. */
  onCall(call: OutsideCall): void;
  /** Told of a source's first state, and of each change. One that is down has a reason. */
  onState(source: string, reason: string | undefined): void;
}

/** A typical object once parsed. Measuring each would cost as much as reading it again. */
const OBJECT_BYTES = 8192;
const LINE_BYTES = 96;

const probes: SignalQuery[] = [
  { type: 'promql', expr: 'vector(1)' },
  { type: 'archived-logs', namespace: 'default', pod: 'lookout-probe', seconds: 1 },
  { type: 'grafana-rule', uid: 'lookout-probe' },
];

/** One cluster as the server's workers read it: they share recent reads, and what is known of outages. */
export function shareCluster(cluster: ClusterSource, { onCall, onState }: SourceWatcher): SharedCluster {
  const recent = new RecentReads();
  const closing = new AbortController();
  const circuitOf = (source: string, probe: (context: ReadContext) => Promise<Read<unknown>> | undefined): Circuit =>
    new Circuit({ probe, onCall, onState: (reason) => onState(source, reason) });
  const kubernetes = circuitOf('kubernetes', (context) =>
    cluster.get({ type: 'get', group: '', kind: 'Namespace', namespace: '', name: 'default' }, context),
  );
  const circuits = new Map(
    probes.map((probe) => {
      const source = signalSources[probe.type];
      return [source, circuitOf(source, (context) => cluster.signals?.(probe, cluster.now(), context))];
    }),
  );
  const healthChecks = withoutWaitingTwice();

  function ask(query: SignalQuery, now: number, context: ReadContext): Promise<Read<unknown>> {
    return cluster.signals?.(query, now, context) ?? Promise.resolve(notConfigured(query));
  }

  /** For an answer that comes in one piece. */
  function whole<T>(query: Query, { signal }: ReadContext, read: () => Promise<Read<T>>): Promise<Read<T>> {
    return recent.read<undefined, T>({
      key: queryKey(query),
      signal,
      async start(emit) {
        const answer = await read();
        emit(undefined, query.type === 'get' ? OBJECT_BYTES : 3 * JSON.stringify(answer).length);
        return answer;
      },
    });
  }

  async function list<T>(query: ListQuery, keep: (item: KubeObject) => T, caller: ReadContext): Promise<Read<T[]>> {
    const kept: T[] = [];
    // A list that expires midway starts over, so its end says which of the items count.
    const places = await recent.read<KubeObject, number[]>({
      key: queryKey(query),
      signal: caller.signal,
      onItem: (item) => kept.push(keep(item)),
      start(emit) {
        let seen = 0;
        function place(item: KubeObject): number {
          emit(item, OBJECT_BYTES);
          return seen++;
        }
        return kubernetes.read(caller, (context) => cluster.list(query, place, context));
      },
    });
    return mapRead(places, (all) => all.map((place) => kept[place] as T));
  }

  const signals: SignalSource = (query, now, caller) =>
    whole(query, caller, () => {
      const circuit = circuits.get(signalSources[query.type]);
      if (circuit) return circuit.read(caller, (context) => ask(query, now, context));
      const context: ReadContext = {
        signal: closing.signal,
        onCall(call) {
          onCall(call);
          caller.onCall(call);
        },
      };
      const read = (): Promise<Read<unknown>> => ask(query, now, context);
      return query.type === 'health-checks' ? healthChecks(read) : read();
    });

  const { watch } = cluster;
  return {
    ...cluster,
    get: (query, caller) => whole(query, caller, () => kubernetes.read(caller, (own) => cluster.get(query, own))),
    kinds: (caller) => whole({ type: 'kinds' }, caller, () => kubernetes.read(caller, (own) => cluster.kinds(own))),
    list,
    logs: (query, onLine, caller) =>
      recent.read<LogLine, { cut?: string }>({
        key: queryKey(query),
        signal: caller.signal,
        onItem: onLine,
        start: (emit) =>
          kubernetes.read(caller, (own) =>
            cluster.logs(query, (line) => emit(line, LINE_BYTES + line.text.length), own),
          ),
      }),
    signals,
    watch: watch && ((kind, observer, signal) => watch(kind, observer, signal, onCall)),
    probe() {
      for (const circuit of [kubernetes, ...circuits.values()]) circuit.probe();
    },
    close() {
      closing.abort();
      for (const circuit of [kubernetes, ...circuits.values()]) circuit.close();
      cluster.close();
    },
  };
}
