import { refTo } from '../../../domain/kinds.ts';
import { nearest } from '../../../domain/near.ts';
import {
  describeRef,
  type KubeObject,
  nameOf,
  namespaceOf,
  type Objects,
  qualifiedName,
  refOf,
} from '../../../domain/objects.ts';
import type { Read } from '../../../domain/reads.ts';
import { touching } from '../../changes/touches.ts';
import { citeObject, inline } from '../../cite.ts';
import { compact } from '../../collections.ts';
import type { Fault } from '../../fault.ts';
import { kubectl, kubectlOn } from '../../kubectl.ts';
import type { World } from '../../world.ts';
import { isGeneral } from './general.ts';

type Binding = Objects['RoleBinding'];
type Role = Objects['Role'];

interface Denial {
  account: { namespace: string; name: string };
  verb: string;
  resource: string;
  group: string;
  /** Empty at the cluster scope. */
  namespace: string;
}

const denial =
  /User "system:serviceaccount:([\w-]+):([\w.-]+)" cannot (\w+) resource "([\w./-]+)" in API group "([\w.-]*)"(?: in the namespace "([\w-]+)")?/;

function parse(clues: string[]): Denial | undefined {
  const [, own = '', name, verb = '', resource = '', group = '', namespace = ''] =
    denial.exec(clues.join('\n').replace(/\\+"/g, '"')) ?? [];
  return name ? { account: { namespace: own, name }, verb, resource, group, namespace } : undefined;
}

function roleOf(world: World, binding: Binding): Read<Role> {
  const { kind, name = '' } = binding.roleRef ?? {};
  return kind === 'Role' ? world.get('Role', namespaceOf(binding), name) : world.get('ClusterRole', '', name);
}

/** How many of the verb, the resource and the group the role's best rule has. */
function coverage(role: Role | undefined, { verb, resource, group }: Denial): number {
  const has = (list: string[] | undefined, value: string): number =>
    Number(list?.some((each) => each === value || each === '*') ?? false);
  return Math.max(
    0,
    ...(role?.rules ?? []).map(
      (rule) => has(rule.verbs, verb) + has(rule.resources, resource) + has(rule.apiGroups, group),
    ),
  );
}

/** The API server refused the pod's own account. The thing to fix is the role or binding that comes nearest to granting it. */
export function rbacDenied(fault: Fault, world: World): Fault {
  const denied = isGeneral(fault) ? parse(fault.site?.clues ?? []) : undefined;
  if (!denied) return fault;
  const { account, verb, resource, group, namespace } = denied;
  const right = `${verb} ${resource}${group && `.${group}`} ${namespace ? `in namespace ${namespace}` : 'across the cluster'}`;
  const check = kubectl(
    namespace,
    'auth',
    'can-i',
    verb,
    resource,
    `--as=system:serviceaccount:${account.namespace}:${account.name}`,
  );
  const flaw = world.optional(() => flawOf(world, denied));
  const restated: Fault = {
    ...fault,
    cause: 'rbac-denied',
    confidence: 'high',
    title: `${qualifiedName(fault.object)} ${fault.symptom}: ServiceAccount ${account.name} may not ${right}`,
    explanation: `The API server answers Forbidden: ServiceAccount ${qualifiedName(account)} cannot ${right}. ${flaw?.why ?? 'No role that is bound to it was found to grant that.'}`,
    remedy: { summary: flaw?.fix ?? `Bind a role that may ${right} to the account.`, commands: [check] },
    touches: touching([/serviceAccount/, 3], [/\.(image|args|command)\b|env\[[^\]]*NAMESPACE/, 1]),
  };
  if (!flaw?.object) return restated;
  const object = refOf(flaw.object);
  const { rules, subjects, roleRef } = flaw.object as Role & Binding;
  const root: Fault = {
    ...restated,
    object,
    part: undefined,
    site: undefined,
    leads: undefined,
    title: `${describeRef(object)} does not let ServiceAccount ${account.name} ${right}`,
    symptom: `does not grant ${verb} on ${resource}`,
    evidence: [...fault.evidence.slice(0, 1), citeObject(flaw.object, { rules, subjects, roleRef })],
    remedy: { summary: flaw.fix, commands: [kubectlOn(object, 'edit'), check] },
    touches: touching([/^(rules|subjects|roleRef)/, 2]),
  };
  return { ...restated, leads: [{ fault: root, link: `runs as ServiceAccount ${account.name}` }] };
}

function flawOf(world: World, denied: Denial): { object?: KubeObject; why: string; fix: string } | undefined {
  const { account, namespace, verb, resource } = denied;
  const local = world.list('RoleBinding', namespace || account.namespace).value ?? [];
  const global = (world.list('ClusterRoleBinding').value ?? []).filter(
    (binding) => !nameOf(binding).startsWith('system:'),
  );
  const accountsOf = (binding: Binding): { namespace: string; name: string }[] =>
    (binding.subjects ?? [])
      .filter(({ kind }) => kind === 'ServiceAccount')
      .map((subject) => ({ namespace: subject.namespace ?? namespaceOf(binding), name: subject.name ?? '' }));
  const isOurs = (binding: Binding): boolean =>
    accountsOf(binding).some((each) => qualifiedName(each) === qualifiedName(account));
  const bound = [...local, ...global].filter(isOurs).map((binding) => ({ binding, role: roleOf(world, binding) }));

  const dangling = bound.find(({ role }) => role.state === 'absent')?.binding;
  if (dangling) {
    const near = nearest(
      dangling.roleRef?.name ?? '',
      (world.list('Role', namespaceOf(dangling)).value ?? []).map(nameOf),
    );
    const why = `${describeRef(refOf(dangling))} refers to ${dangling.roleRef?.kind} ${dangling.roleRef?.name}, which does not exist${near ? `; there is ${near}` : ''}.`;
    return { object: dangling, why, fix: 'Create the role, or bind the one that was meant.' };
  }
  const granting = bound.find(({ role }) => coverage(role.value, denied) === 3)?.binding;
  if (granting && !namespace && granting.kind === 'RoleBinding') {
    return {
      why: `${describeRef(refOf(granting))} grants it in one namespace only.`,
      fix: 'Use a ClusterRoleBinding, or make the application watch its own namespace.',
    };
  }
  if (granting)
    return {
      why: `${describeRef(refOf(granting))} grants it by now.`,
      fix: 'Restart the pod if it does not retry by itself.',
    };
  const stray = [
    ...local,
    ...global.filter((binding) => accountsOf(binding).some(({ name }) => name === account.name)),
  ].find(
    (binding) =>
      !isOurs(binding) && accountsOf(binding).length > 0 && coverage(roleOf(world, binding).value, denied) === 3,
  );
  const [other] = stray ? accountsOf(stray) : [];
  if (stray && other) {
    const why = `${describeRef(refOf(stray))} grants it to ${qualifiedName(other)} instead.`;
    const unused =
      world.find(refTo('ServiceAccount', other.namespace, other.name)).state === 'absent' ||
      other.name === account.name;
    if (unused) return { object: stray, why, fix: `Make the binding's subject ${qualifiedName(account)}.` };
    if (bound.length === 0)
      return { why, fix: `Set serviceAccountName to ${other.name}, or add this account to the binding.` };
  }
  const roles = compact(bound.map(({ role }) => role.value)).filter(
    (role) => !role.metadata?.labels?.['kubernetes.io/bootstrapping'],
  );
  const [role] = roles.sort((a, b) => coverage(b, denied) - coverage(a, denied));
  return (
    role && {
      object: role,
      why: `It is bound to ${describeRef(refOf(role))}, whose rules are ${inline(role.rules ?? []).slice(0, 300)}.`,
      fix: `Add a rule for ${verb} on ${resource} to ${describeRef(refOf(role))}.`,
    }
  );
}
