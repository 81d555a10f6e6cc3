import { citeObject } from '../../../diagnose/cite.ts';
import { compact, groupBy } from '../../../diagnose/collections.ts';
import { kubectlOn } from '../../../diagnose/kubectl.ts';
import { describeRef, type Ref, refKey, refOf } from '../../../domain/objects.ts';
import type { PolicyRule } from '../../../domain/permissions.ts';
import type { Severity } from '../../../domain/report.ts';
import { listOf } from '../../../domain/text.ts';
import type { AuditCheck, Lapse } from '../check.ts';
import { isSystem } from './inventory.ts';
import {
  citeGrant,
  describeSubject,
  type Grant,
  grantsIn,
  isBuiltInRole,
  reachOf,
  type Subject,
} from './rbac-grants.ts';
import { clusterAdmin, type Held, isPowerful, namedPowers, powersOf, wildcard } from './rbac-powers.ts';

const crowds = [
  {
    id: 'rbac-anonymous',
    summary: 'A binding gives rights to callers who have not signed in.',
    who: 'anyone who can reach the API server',
    has: ({ name }: Subject) => name === 'system:anonymous' || name === 'system:unauthenticated',
  },
  {
    id: 'rbac-everyone',
    summary:
      'A binding gives rights to all authenticated users, or to all service accounts of the cluster or a namespace.',
    who: 'every member of a group that Kubernetes fills by itself',
    has: ({ kind, name }: Subject) => kind === 'Group' && /^system:(authenticated$|serviceaccounts(:|$))/.test(name),
  },
  {
    id: 'rbac-default-account',
    summary: 'A binding gives rights to a default service account.',
    who: 'every pod there that names no account of its own',
    has: ({ kind, name }: Subject) => kind === 'ServiceAccount' && name === 'default',
  },
];

function isComponent(subject: Subject): boolean {
  if (crowds.some(({ has }) => has(subject))) return false;
  if (subject.kind === 'ServiceAccount') return isSystem(subject.namespace);
  return /^(system|eks|kubeadm):|^(kube-apiserver(-kubelet-client)?|aksService)$/.test(subject.name);
}

function crowdLapses(grant: Grant): Lapse[] {
  const object = refOf(grant.binding);
  return crowds.flatMap(({ id, who, has }): Lapse[] => {
    const subjects = grant.subjects.filter(has);
    if (subjects.length === 0 || (grant.role && grant.rules.length === 0)) return [];
    const confined = grant.namespace !== '' && subjects.every(({ namespace }) => namespace === grant.namespace);
    const published = isSystem(grant.namespace) && grant.role && grant.rules.every((rule) => rule.resourceNames.length);
    const harmless = published || subjects.every(({ namespace }) => isSystem(namespace));
    const severe = isPowerful(grant) ? !confined : id === 'rbac-anonymous' && !published;
    return [
      {
        cause: id,
        object,
        severity: severe ? 'critical' : harmless ? 'info' : 'warning',
        title: `${describeRef(object)} gives ${grant.roleRef.name} to ${listOf(subjects.map(describeSubject))}`,
        explanation: `The rights of ${describeRef(grant.roleRef)} ${reachOf(grant)} go to ${who}.`,
        evidence: [citeGrant(grant, subjects)],
        remedy: {
          summary: 'Name the users, or a service account of its own for each workload, that need the role.',
          commands: [kubectlOn(object, 'edit')],
        },
      },
    ];
  });
}

function severityOf(grants: Grant[], { power, implied }: Held): Severity {
  const others = grants.filter(({ subjects }) => !subjects.every(isComponent));
  if (others.length === 0) {
    // No component needs cluster-admin, but installers and dashboards are often given it in kube-system.
    const gains = grants.some(({ subjects }) => subjects.some(({ name }) => name !== 'system:masters'));
    return power === clusterAdmin && gains ? 'warning' : 'info';
  }
  const wide = others.some(({ namespace }) => namespace === '' || isSystem(namespace));
  return wide && (power !== wildcard || implied.length > 0) ? 'critical' : 'warning';
}

function showRule(rule: PolicyRule): object {
  return Object.fromEntries(Object.entries(rule).filter(([, values]) => values.length > 0));
}

/** `grants` are of one role, and the widest comes first. */
function powerLapse(object: Ref, grants: [Grant, ...Grant[]], held: Held): Lapse {
  const [first] = grants;
  const { power, rules, implied } = held;
  const subjects = grants.flatMap((grant) => grant.subjects);
  const names = (some: Subject[]): string => listOf([...new Set(some.map(describeSubject))], 3);
  const who = names(subjects.filter((subject) => !isComponent(subject))) || names(subjects);
  const reach = grants.every(({ namespace }) => !first.namespace || namespace === first.namespace)
    ? reachOf(first)
    : 'in several namespaces';
  const bindings = listOf(grants.map(({ binding }) => describeRef(refOf(binding))));
  const onBinding = isBuiltInRole(first.roleRef);
  return {
    cause: power.id,
    object,
    severity: severityOf(grants, held),
    title: `${describeRef(object)} lets ${who} ${power.lets} ${reach}${onBinding ? `, as ${first.roleRef.name}` : ''}`,
    explanation: compact([
      `${describeRef(first.roleRef)} is bound by ${bindings}.`,
      power.why,
      implied.length > 0 &&
        `With it they can ${listOf(
          implied.map(({ lets }) => lets),
          6,
        )}.`,
    ]).join(' '),
    evidence: compact([
      first.role && rules.length > 0 && citeObject(first.role, { rules: rules.slice(0, 10).map(showRule) }),
      ...grants.slice(0, 3).map((grant) => citeGrant(grant, grant.subjects)),
    ]),
    remedy: { summary: onBinding ? clusterAdmin.fix : power.fix, commands: [kubectlOn(object, 'edit')] },
  };
}

function builtInLapses(grant: Grant): Lapse[] {
  const { roleRef, namespace, rules, binding } = grant;
  const lapse = (held: Held): Lapse => powerLapse(refOf(binding), [grant], held);
  if (roleRef.name === 'cluster-admin') return [lapse({ power: clusterAdmin, rules, implied: [] })];
  if (roleRef.name !== 'admin' && roleRef.name !== 'edit') return powersOf(rules, !namespace).map(lapse);
  // These two are how a team is given its namespace. Beyond one, a single finding says enough.
  if (namespace && !isSystem(namespace)) return [];
  const [secrets] = namedPowers;
  return secrets ? [lapse({ power: secrets, rules: [], implied: [] })] : [];
}

/** A role is fixed once, however often it is bound. */
function roleLapses(grants: Grant[]): Lapse[] {
  const rank = ({ subjects, namespace }: Grant): number => (subjects.every(isComponent) ? 2 : 0) + (namespace ? 1 : 0);
  const ranked = grants.toSorted((a, b) => rank(a) - rank(b));
  const wide = ranked.filter(({ namespace }) => namespace === '');
  const rules = ranked[0]?.rules ?? [];
  const local = new Set(powersOf(rules, false).map(({ power }) => power));
  return powersOf(rules, wide.length > 0).flatMap((held) => {
    const [first, ...rest] = local.has(held.power) ? ranked : wide;
    return first ? powerLapse(first.roleRef, [first, ...rest], held) : [];
  });
}

export const rbac: AuditCheck = {
  name: 'rbac',
  rules: [clusterAdmin, wildcard, ...namedPowers, ...crowds].map(({ id, summary }) => ({ id, summary })),
  run(world, { namespace }) {
    const grants = grantsIn(world, namespace);
    const custom = grants.filter(({ roleRef }) => !isBuiltInRole(roleRef));
    return [
      ...grants.filter(({ roleRef }) => isBuiltInRole(roleRef)).flatMap(builtInLapses),
      ...[...groupBy(custom, ({ roleRef }) => refKey(roleRef)).values()].flatMap(roleLapses),
      ...grants.flatMap(crowdLapses),
    ];
  },
};
