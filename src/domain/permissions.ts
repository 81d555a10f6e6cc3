import { listOf } from './text.ts';

/** An RBAC rule, from a role or from the API server's review of an identity. */
export interface PolicyRule {
  verbs: string[];
  apiGroups: string[];
  resources: string[];
  resourceNames: string[];
  nonResourceURLs: string[];
}

/** One thing that an identity may or may not do. `resource` may have a subresource: `pods/log`. */
export interface Access {
  verb: string;
  group: string;
  resource: string;
}

/** `wildcard` is breadth alone. A wildcard that takes in writes, Secrets or a way in is also reported as those. */
export interface Danger {
  type: 'write' | 'secrets' | 'way-in' | 'wildcard';
  /** Follows "grants". */
  what: string;
  fix: string;
}

const readVerbs = ['get', 'list', 'watch'];
/** Even a GET of these opens a stream into a container, a virtual machine or the network. */
const streams = ['exec', 'attach', 'portforward', 'proxy', 'console', 'vnc'];
/** The kubelet serves all else too: the node's own log files, its configuration, and checkpoints of memory. */
const harmlessOfNodes = ['status', 'metrics', 'stats', 'healthz'];
const selfReviews: Record<string, string[]> = {
  'authorization.k8s.io': ['selfsubjectaccessreviews', 'selfsubjectrulesreviews'],
  'authentication.k8s.io': ['selfsubjectreviews'],
};

/** As `kubectl auth can-i` writes it: `deployments.apps/scale`. */
export function resourceText({ group, resource }: Omit<Access, 'verb'>): string {
  return group ? resource.replace(/^[^/]*/, (name) => `${name}.${group}`) : resource;
}

function targetsOf({ apiGroups, resources, nonResourceURLs }: PolicyRule): string {
  const groups = apiGroups.length > 0 ? apiGroups.slice(0, 20) : [''];
  const named = groups.flatMap((group) => resources.map((resource) => resourceText({ group, resource })));
  return listOf([...named, ...nonResourceURLs]) || 'nothing';
}

function isWayIn(resource: string, core: boolean): boolean {
  const [name, subresource] = resource.toLowerCase().split('/');
  if (subresource === undefined) return core && name === '*';
  if (streams.includes(subresource.replace('-', ''))) return true;
  if (core && name === '*') return ['log', 'configz', 'checkpoint', 'pods'].includes(subresource);
  return core && name === 'nodes' && !harmlessOfNodes.includes(subresource);
}

/** All that makes a rule more than a read of named resources. It errs towards danger, as with `Secrets` or `GET`. */
export function dangersOf(rule: PolicyRule): Danger[] {
  const { verbs, apiGroups, resources, nonResourceURLs } = rule;
  const core = apiGroups.length === 0 || apiGroups.some((group) => ['', '*', 'core', 'v1'].includes(group));
  const writes = verbs.filter((verb) => !readVerbs.includes(verb));
  const waysIn = resources.filter((resource) => isWayIn(resource, core));
  const dangers: Danger[] = [];
  if (writes.length > 0) {
    const what = `${listOf(writes.map((verb) => (verb === '*' ? 'every verb (*)' : verb)))} on ${targetsOf(rule)}`;
    dangers.push({ type: 'write', what, fix: 'Keep only the verbs get, list and watch, in lower case.' });
  }
  if (core && resources.some((resource) => /^(secrets(\/.*)?|\*)$/i.test(resource))) {
    const fix = 'Remove it: list and watch return the values too, and Lookout never reads a Secret.';
    dangers.push({ type: 'secrets', what: 'access to Secrets', fix });
  }
  if (waysIn.length > 0) {
    const what = `${listOf(waysIn.map((each) => (each === '*' ? 'exec, attach and proxy' : each)))}, a way into containers or nodes`;
    dangers.push({ type: 'way-in', what, fix: 'Remove it: even get is enough to use it. Logs need only pods/log.' });
  }
  for (const [field, values] of Object.entries({ apiGroups, resources, nonResourceURLs })) {
    const wild = values.filter((value) => value.includes('*'));
    const fix = 'Name each one: a wildcard also takes in whatever is installed later.';
    if (wild.length > 0) dangers.push({ type: 'wildcard', what: `a wildcard in ${field} (${listOf(wild)})`, fix });
  }
  return dangers;
}

/** Kubernetes lets everyone "create" the reviews that ask about oneself. They store nothing. */
function isSelfReview({ verbs, apiGroups, resources }: PolicyRule): boolean {
  const reviews = apiGroups.flatMap((group) => (Object.hasOwn(selfReviews, group) ? (selfReviews[group] ?? []) : []));
  return (
    resources.length > 0 &&
    verbs.every((verb) => verb === 'create' || readVerbs.includes(verb)) &&
    apiGroups.every((group) => Object.hasOwn(selfReviews, group)) &&
    resources.every((resource) => reviews.includes(resource))
  );
}

/** What keeps a live identity from being read-only. Everyone has `/api/*`, so breadth alone does not. */
export function breachesOf(rules: readonly PolicyRule[]): string[] {
  const dangers = rules.filter((rule) => !isSelfReview(rule)).flatMap(dangersOf);
  return [...new Set(dangers.filter(({ type }) => type !== 'wildcard').map(({ what }) => what))];
}

/** Whether the rules allow it on every object, as RBAC would decide. */
export function allows(rules: readonly PolicyRule[], { verb, group, resource }: Access): boolean {
  const has = (values: string[], value: string): boolean => values.includes(value) || values.includes('*');
  return rules.some(
    (rule) =>
      rule.resourceNames.length === 0 &&
      has(rule.verbs, verb) &&
      has(rule.apiGroups, group) &&
      (has(rule.resources, resource) || rule.resources.includes(resource.replace(/^[^/]*\//, '*/'))),
  );
}

function access(verb: string, resource: string, group = ''): Access {
  return { verb, group, resource };
}

/** Asked in a namespace whose rules the API server cannot list in full. Each role that can write has one of them. */
export const telltaleAccess: readonly Access[] = [
  access('get', 'secrets'),
  access('create', 'pods'),
  access('create', 'pods/exec'),
  access('patch', 'deployments', 'apps'),
];

/** Asked one by one, since only such a question reaches authorizers other than RBAC. */
export const barredAccess: readonly Access[] = [
  ...telltaleAccess,
  access('list', 'secrets'),
  access('watch', 'secrets'),
  access('patch', 'pods'),
  access('delete', 'pods'),
  access('get', 'pods/exec'),
  access('create', 'pods/attach'),
  access('create', 'pods/portforward'),
  access('get', 'nodes/proxy'),
  access('update', 'configmaps'),
  access('create', 'serviceaccounts/token'),
  access('impersonate', 'users'),
  access('create', 'rolebindings', 'rbac.authorization.k8s.io'),
  access('escalate', 'clusterroles', 'rbac.authorization.k8s.io'),
];
