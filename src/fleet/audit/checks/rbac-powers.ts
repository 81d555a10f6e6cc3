import { type Access, allows, breachesOf, dangersOf, type PolicyRule } from '../../../domain/permissions.ts';
import type { AuditRule } from '../check.ts';
import { type Grant, isBuiltInRole } from './rbac-grants.ts';

export interface Power extends AuditRule {
  /** Follows "lets someone". */
  lets: string;
  why: string;
  fix: string;
}

interface NamedPower extends Power {
  access: Access[];
  /** Only a ClusterRoleBinding can give these. */
  clusterAccess?: Access[];
}

const RBAC = 'rbac.authorization.k8s.io';
/** A rule that is limited to names is the remedy, unless the name is one of these. */
const allPowerful = ['cluster-admin', 'system:masters'];

function each(verbs: string, resources: string, group = ''): Access[] {
  return verbs.split(' ').flatMap((verb) => resources.split(' ').map((resource) => ({ verb, group, resource })));
}

export const clusterAdmin: Power = {
  id: 'rbac-cluster-admin',
  summary: 'cluster-admin is bound to someone.',
  lets: 'do anything',
  why: 'One stolen credential is then enough to read every Secret and replace every workload there.',
  fix: 'Bind a role that names only what is needed.',
};

export const wildcard: Power = {
  id: 'rbac-wildcard',
  summary: 'A bound role has * for its verbs, resources or API groups.',
  lets: 'use whatever a wildcard matches',
  why: 'A wildcard also takes in whatever is installed later.',
  fix: 'Name each verb, resource and API group.',
};

export const namedPowers: readonly NamedPower[] = [
  {
    id: 'rbac-secrets',
    summary: 'A bound role can read any Secret.',
    lets: 'read Secrets',
    why: 'List and watch return the values just as get does.',
    fix: 'Remove the rule, or allow only get, with resourceNames.',
    access: each('get list watch', 'secrets'),
  },
  {
    id: 'rbac-exec',
    summary: 'A bound role can exec into pods, attach to them or add ephemeral containers.',
    lets: 'run commands in pods',
    why: "A shell in a pod has that pod's Secrets and its service account.",
    fix: 'Remove the rule. Reading logs needs only pods/log.',
    access: [...each('create get', 'pods/exec pods/attach'), ...each('patch update', 'pods/ephemeralcontainers')],
  },
  {
    id: 'rbac-node-proxy',
    summary: "A bound role can call the kubelet's API.",
    lets: 'call the kubelet through nodes/proxy',
    why: 'Even get is enough to run commands in any pod of the node, past admission.',
    fix: 'Remove nodes/proxy. Metrics need only nodes/metrics or nodes/stats.',
    access: [],
    clusterAccess: each('get create', 'nodes/proxy'),
  },
  {
    id: 'rbac-escalation',
    summary: 'A bound role can escalate, bind or impersonate.',
    lets: 'escalate, bind or impersonate',
    why: 'These verbs lift the rule that nobody can gain rights that they do not have.',
    fix: 'Remove the verb, or limit it with resourceNames.',
    access: [
      ...each('escalate bind', 'roles', RBAC),
      ...each('bind', 'clusterroles', RBAC),
      ...each('impersonate', 'serviceaccounts'),
    ],
    clusterAccess: [...each('escalate', 'clusterroles', RBAC), ...each('impersonate', 'users groups')],
  },
  {
    id: 'rbac-token-creation',
    summary: 'A bound role can create a token for any service account.',
    lets: 'create tokens for service accounts',
    why: 'A token has all the rights of its account.',
    fix: 'Remove the rule, or limit it with resourceNames.',
    access: each('create', 'serviceaccounts/token'),
  },
  {
    id: 'rbac-webhooks',
    summary: 'A bound role can change any admission webhook configuration.',
    lets: 'change admission webhooks',
    why: 'A webhook sees, and can rewrite, what is sent to the API server, Secrets included.',
    fix: 'Limit the rule to its own configuration with resourceNames.',
    access: [],
    clusterAccess: each(
      'create update patch delete',
      'mutatingwebhookconfigurations validatingwebhookconfigurations',
      'admissionregistration.k8s.io',
    ),
  },
];

export interface Held {
  power: Power;
  rules: PolicyRule[];
  /** For a wildcard: the powers that it takes in. */
  implied: Power[];
}

function isWild(rule: PolicyRule): boolean {
  const dangers = dangersOf({ ...rule, nonResourceURLs: [] });
  return rule.resources.length > 0 && (rule.verbs.includes('*') || dangers.some(({ type }) => type === 'wildcard'));
}

function gives(rule: PolicyRule, { access, clusterAccess = [] }: NamedPower, everywhere: boolean): boolean {
  const open = rule.resourceNames.some((name) => allPowerful.includes(name)) ? { ...rule, resourceNames: [] } : rule;
  return [...access, ...(everywhere ? clusterAccess : [])].some((one) => allows([open], one));
}

/** What is risky in these rules. A power that comes only with a wildcard for resources is told with that wildcard. */
export function powersOf(rules: PolicyRule[], everywhere: boolean): Held[] {
  const wild = rules.filter((rule) => isWild(rule) && rule.resourceNames.length === 0);
  const implied = namedPowers.filter((power) => wild.some((rule) => gives(rule, power, everywhere)));
  const spelt = rules.filter((rule) => !wild.includes(rule) || !rule.resources.includes('*'));
  return [
    { power: wildcard, rules: wild, implied },
    ...namedPowers.map((power) => ({
      power,
      rules: spelt.filter((rule) => gives(rule, power, everywhere)),
      implied: [],
    })),
  ].filter((held) => held.rules.length > 0);
}

/** Whether it is known to give more than reads of things that are not secret. */
export function isPowerful({ roleRef, rules }: Grant): boolean {
  return (isBuiltInRole(roleRef) && /^(cluster-admin|admin|edit)$/.test(roleRef.name)) || breachesOf(rules).length > 0;
}
