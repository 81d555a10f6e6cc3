import { ago } from '../../testing/cluster.ts';

/** A `managedFields` entry that owns one field, given by its path. */
export function wrote(manager, secondsAgo, path, more = {}) {
  const fieldsV1 = path.reduceRight((below, key) => ({ [key.startsWith('k:') ? key : `f:${key}`]: below }), {});
  return { manager, operation: 'Update', time: ago(secondsAgo), fieldsV1, ...more };
}

/** The same items, with more metadata on the first. */
export function marked([first, ...rest], metadata) {
  return [{ ...first, metadata: { ...first.metadata, ...metadata } }, ...rest];
}

/** For `wrap`: a journal with these entries, by `Kind/name`. */
export function journal(entries) {
  const signals = async ({ kind, name }) => ({ state: 'present', value: entries[`${kind}/${name}`] ?? [] });
  return (source) =>
    new Proxy(source, {
      get: (target, key) => {
        if (key === 'signals') return (query) => (query.type === 'journal' ? signals(query) : undefined);
        return typeof target[key] === 'function' ? target[key].bind(target) : target[key];
      },
    });
}
