import type { KubeObject, Ref } from '../../domain/objects.ts';
import type { Read } from '../../domain/reads.ts';
import type { Gate } from '../../evidence/gate.ts';

export interface ClusterReads {
  get(ref: Ref): Promise<Read<KubeObject>>;
  /** In all namespaces, unless one is given. */
  list(kind: Pick<Ref, 'group' | 'kind'>, namespace?: string): Promise<Read<KubeObject[]>>;
}

export function readsThrough(gate: Pick<Gate, 'read'>): ClusterReads {
  return {
    get: ({ group, kind, namespace, name }) => gate.read({ type: 'get', group, kind, namespace, name }),
    list: ({ group, kind }, namespace = '') => gate.read({ type: 'list', group, kind, namespace }),
  };
}

/** With `passing`, trying later may help. */
export interface Refusal {
  refused: string;
  passing?: boolean;
}
