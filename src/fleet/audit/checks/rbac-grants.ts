import { citeObject } from '../../../diagnose/cite.ts';
import type { World } from '../../../diagnose/world.ts';
import { refTo } from '../../../domain/kinds.ts';
import { nameOf, namespaceOf, type Objects, type Ref, refKey } from '../../../domain/objects.ts';
import type { PolicyRule } from '../../../domain/permissions.ts';
import { selects } from '../../../domain/selectors.ts';
import type { Citation } from '../../../evidence/book.ts';
import { listed } from './inventory.ts';

type Binding = Objects['RoleBinding'];
type Role = Objects['ClusterRole'];

export interface Subject {
  kind: string;
  name: string;
  /** That of a service account, or of the group of a namespace's accounts. Otherwise empty. */
  namespace: string;
}

/** A binding, with those of its subjects that Kubernetes did not put there. */
export interface Grant {
  binding: Binding;
  /** Where it holds. Empty for the whole cluster. */
  namespace: string;
  subjects: Subject[];
  roleRef: Ref;
  /** Undefined when it could not be read. */
  role: Role | undefined;
  rules: PolicyRule[];
}

const manager = ['User system:kube-controller-manager', 'ServiceAccount kube-system/kube-controller-manager'];
const scheduler = ['User system:kube-scheduler', 'ServiceAccount kube-system/kube-scheduler'];
/** The subjects that the API server and kubeadm give their own bindings. A label would prove nothing: anyone can set it. */
const stock = new Map(
  Object.entries({
    'cluster-admin': ['Group system:masters'],
    'system:basic-user': ['Group system:authenticated'],
    'system:discovery': ['Group system:authenticated'],
    'system:public-info-viewer': ['Group system:authenticated', 'Group system:unauthenticated'],
    'system:service-account-issuer-discovery': ['Group system:serviceaccounts'],
    'system:cluster-trust-bundle-discovery': ['Group system:serviceaccounts'],
    'system:monitoring': ['Group system:monitoring'],
    'system:node-proxier': ['User system:kube-proxy'],
    'system:kube-controller-manager': manager,
    'system:kube-scheduler': scheduler,
    'system:volume-scheduler': scheduler,
    'system::leader-locking-kube-controller-manager': manager,
    'system::leader-locking-kube-scheduler': scheduler,
    'kubeadm:bootstrap-signer-clusterinfo': ['User system:anonymous'],
  }),
);

export function describeSubject({ kind, name, namespace }: Subject): string {
  return kind === 'ServiceAccount' ? `${kind} ${namespace}/${name}` : `${kind} ${name}`;
}

function isStock(binding: Binding, subject: Subject): boolean {
  const name = nameOf(binding);
  if (name === 'kubeadm:cluster-admins') return subject.kind === 'Group' && subject.name === name;
  if (binding.roleRef?.name !== name) return false;
  const text = describeSubject(subject);
  if (/^system:(controller:|kube-dns$)/.test(name) && text === `ServiceAccount kube-system/${name.split(':').at(-1)}`)
    return true;
  return stock.get(name)?.includes(text) ?? false;
}

function subjectsOf(binding: Binding): Subject[] {
  return (binding.subjects ?? []).map(({ kind = '', name = '', namespace }) => {
    if (kind === 'ServiceAccount') return { kind, name, namespace: namespace || namespaceOf(binding) };
    const [, home = '', account] = /^system:serviceaccounts?:([^:]+)(?::(.+))?$/.exec(name) ?? [];
    return kind === 'User' && account
      ? { kind: 'ServiceAccount', name: account, namespace: home }
      : { kind, name, namespace: home };
  });
}

/** In a manifest, an aggregated role has no rules yet. */
function rulesOf(role: Role | undefined, clusterRoles: Role[]): PolicyRule[] {
  const selectors = role?.rules?.length ? [] : (role?.aggregationRule?.clusterRoleSelectors ?? []);
  const parts = selectors.flatMap((each) => clusterRoles.filter(({ metadata }) => selects(each, metadata?.labels)));
  return [role, ...parts]
    .flatMap((each) => each?.rules ?? [])
    .map((rule) => ({ verbs: [], apiGroups: [], resources: [], resourceNames: [], nonResourceURLs: [], ...rule }));
}

/** The bindings that give something to someone. For one namespace: its own, and the cluster's for its accounts. */
export function grantsIn(world: World, scope: string): Grant[] {
  return world.memo(`audit grants ${scope}`, () => {
    const reads = { ClusterRole: listed(world, 'ClusterRole', ''), Role: listed(world, 'Role', scope) };
    const roles = new Map<string, Role>();
    for (const kind of ['ClusterRole', 'Role'] as const) {
      for (const role of reads[kind].value ?? []) roles.set(refKey(refTo(kind, namespaceOf(role), nameOf(role))), role);
    }
    const bindings: Binding[] = [
      ...(listed(world, 'ClusterRoleBinding', '').value ?? []),
      ...(listed(world, 'RoleBinding', scope).value ?? []),
    ];
    return bindings.flatMap((binding) => {
      const namespace = binding.kind === 'RoleBinding' ? namespaceOf(binding) : '';
      const subjects = subjectsOf(binding).filter(
        (subject) => !isStock(binding, subject) && (!scope || namespace || subject.namespace === scope),
      );
      if (subjects.length === 0) return [];
      const kind = binding.roleRef?.kind === 'Role' ? 'Role' : 'ClusterRole';
      const roleRef = refTo(kind, namespace, binding.roleRef?.name ?? '');
      const role = roles.get(refKey(roleRef));
      // A binding to a role that does not exist gives nothing, but a file may just not hold the role.
      if (!role && reads[kind].state === 'present' && !world.partial && !isBuiltInRole(roleRef)) return [];
      return { binding, namespace, subjects, roleRef, role, rules: rulesOf(role, reads.ClusterRole.value ?? []) };
    });
  });
}

/** The API server restores these, so the binding is the thing to fix. */
export function isBuiltInRole({ kind, name }: Ref): boolean {
  return kind === 'ClusterRole' && /^(system:|(cluster-admin|admin|edit|view)$)/.test(name);
}

export function citeGrant({ binding, roleRef }: Grant, subjects: Subject[]): Citation {
  return citeObject(binding, { roleRef: `${roleRef.kind} ${roleRef.name}`, subjects: subjects.map(describeSubject) });
}

export function reachOf({ namespace }: Grant): string {
  return namespace ? `in namespace ${namespace}` : 'in the whole cluster';
}
