import { absent, present } from '../../domain/reads.ts';
import { storedSource } from '../../sources/files/stored.ts';

export function workload(name, image, replicas = 1) {
  const spec = { replicas, template: { spec: { containers: [{ name: 'main', image }] } } };
  return { apiVersion: 'apps/v1', kind: 'Deployment', metadata: { name, namespace: 'shop' }, spec };
}

/** A cluster with the namespace shop, and these objects. */
export function clusterWith(name, ...objects) {
  const all = [{ apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'shop' } }, ...objects];
  const list = ({ kind, namespace }) =>
    all.filter((each) => each.kind === kind && (!namespace || each.metadata.namespace === namespace));
  function get(query) {
    const found = list(query).find(({ metadata }) => metadata.name === query.name);
    return found ? present(found) : absent;
  }
  return storedSource({
    ...{ name, now: Date.parse('2026-01-01T00:00:00Z'), get },
    ...{ list: (query) => present(list(query)), logs: () => absent, kinds: () => present([]) },
  });
}
