import { object } from '../../../../diagnose/testing/cluster.ts';
import { Gate } from '../../../../evidence/gate.ts';
import { sourceOf } from '../../../../sources/files/objects.ts';
import { runCheck } from '../../run-checks.ts';

/** Runs one check through the gate. What is not given is absent, unless `complete` is false. */
export async function audited(check, objects, { complete = true, wrap = (source) => source, ...scope } = {}) {
  const gate = new Gate({ cluster: wrap(sourceOf(objects.flat(), { complete })) });
  const { lapses, blindspots } = await runCheck(gate, check, { cluster: 'test', namespace: '', ...scope });
  const found = lapses.map(({ severity, cause, object }) => `${severity} ${cause} ${object.kind}/${object.name}`);
  return { lapses, found: found.sort(), gaps: blindspots.map(({ read }) => read.reason) };
}

export const inNamespace = (namespace, item) => ({ ...item, metadata: { ...item.metadata, namespace } });

export function workload(name, spec, { kind = 'Deployment', replicas = 1 } = {}) {
  const labels = { app: name };
  const template = { metadata: { labels }, spec };
  return object(kind, name, { spec: { replicas, selector: { matchLabels: labels }, template } });
}

export const policy = (name, spec = {}) => object('NetworkPolicy', name, { spec: { podSelector: {}, ...spec } });

export const role = (kind, name, ...rules) => object(kind, name, { rules });

export const rule = (verbs, resources, apiGroups = '', more = {}) => ({
  verbs: verbs.split(' '),
  resources: resources.split(' '),
  apiGroups: [apiGroups],
  ...more,
});

/** `to` is `Kind/name`, and a subject `Kind name` or `ServiceAccount namespace/name`. */
export function binding(kind, name, to, ...subjects) {
  const [roleKind, roleName] = to.split('/');
  return object(kind, name, {
    roleRef: { kind: roleKind, name: roleName },
    subjects: subjects.map((text) => {
      const [kind, ...rest] = text.split(/[ /]/);
      return rest.length > 1 ? { kind, namespace: rest[0], name: rest[1] } : { kind, name: rest[0] };
    }),
  });
}
