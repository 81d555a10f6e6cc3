import type { Check } from './checks.ts';
import { dangersOf, type PolicyRule } from './permissions.ts';
import { clip, count } from './text.ts';

const rbacGroup = 'rbac.authorization.k8s.io';
const kinds = ['Role', 'ClusterRole', 'RoleBinding', 'ClusterRoleBinding'] as const;
const ruleKeys = ['verbs', 'apiGroups', 'resources', 'resourceNames', 'nonResourceURLs'] as const;
/** The API server restores or aggregates the rules of these, whatever a manifest says. */
const builtInRole = /^(system:|(cluster-admin|admin|edit|view)$)/;

interface RbacObject {
  kind: (typeof kinds)[number];
  name: string;
  /** Empty when it is cluster-wide, or left to the installer. */
  namespace: string;
  /** Spelt just as the API server requires, so that applying it really defines it. */
  exact: boolean;
  fields: unknown;
}

type Violation = [detail: string, fix: string];

function entriesOf(value: unknown): [string, unknown][] {
  return typeof value === 'object' && value !== null && !Array.isArray(value) ? Object.entries(value) : [];
}

/** The values of a key in every letter case: some tools ignore case, so no spelling may hide a grant. */
function valuesOf(value: unknown, key: string): unknown[] {
  return entriesOf(value).flatMap(([name, item]) =>
    name.toLowerCase() === key.toLowerCase() && item !== null ? [item] : [],
  );
}

function exactly(value: unknown, key: string): unknown {
  return entriesOf(value).find(([name]) => name === key)?.[1];
}

function textAt(value: unknown, key: string): string {
  return String(exactly(value, key) ?? valuesOf(value, key)[0] ?? '');
}

/** As for kubectl, anything with `items` is a list, and the items of a RoleList need no kind. */
function rbacIn(fields: unknown, namespace: string, implied = ''): RbacObject[] {
  if (Array.isArray(fields)) return fields.flatMap((item) => rbacIn(item, namespace, implied));
  const named = valuesOf(fields, 'kind').map(String).filter(Boolean);
  const spellings = (named.length > 0 ? named : [implied]).map((kind) => kind.toLowerCase());
  const items = rbacIn(valuesOf(fields, 'items').flat(), namespace, spellings[0]?.replace(/list$/, ''));
  const kind = kinds.find((each) => spellings.includes(each.toLowerCase()));
  const versions = valuesOf(fields, 'apiVersion').map(String);
  const foreign = versions.length > 0 && versions.every((each) => each.includes('/') && !/authorization\./i.test(each));
  if (!kind || foreign) return items;
  const metadata = exactly(fields, 'metadata');
  const scope = kind.startsWith('Cluster') ? '' : String(exactly(metadata, 'namespace') || namespace);
  const exact =
    named.every((each) => each === kind) &&
    versions.every((each) => each.startsWith(`${rbacGroup}/`)) &&
    exactly(fields, 'items') === undefined;
  return [{ kind, name: String(exactly(metadata, 'name') ?? ''), namespace: scope, exact, fields }, ...items];
}

function ruleFrom(value: unknown): PolicyRule | undefined {
  const entries = entriesOf(value);
  const sound = entries.every(
    ([key, list]) =>
      ruleKeys.some((known) => known.toLowerCase() === key.toLowerCase()) &&
      (list === null || (Array.isArray(list) && list.every((item) => typeof item === 'string' || item === null))),
  );
  if (!sound || entries.length === 0) return undefined;
  const list = (key: string): string[] =>
    valuesOf(value, key).flatMap((items) => (items as unknown[]).map((item) => String(item ?? '').trim()));
  return {
    verbs: list('verbs'),
    apiGroups: list('apiGroups'),
    resources: list('resources'),
    resourceNames: list('resourceNames'),
    nonResourceURLs: list('nonResourceURLs'),
  };
}

function roleViolations({ fields }: RbacObject): Violation[] {
  const violations = valuesOf(fields, 'rules')
    .flat()
    .flatMap((value, index): Violation[] => {
      const rule = ruleFrom(value);
      if (!rule)
        return [[`rules[${index}] cannot be read as a rule.`, `Use only lists of text, under ${ruleKeys.join(', ')}.`]];
      return dangersOf(rule).map(({ what, fix }) => [`rules[${index}] grants ${clip(what, 300)}.`, fix]);
    });
  if (valuesOf(fields, 'aggregationRule').length > 0) {
    violations.push(['aggregationRule lets other roles add rules to it.', 'Remove it, and write the rules out.']);
  }
  const labels = valuesOf(fields, 'metadata').flatMap((metadata) => valuesOf(metadata, 'labels').flatMap(entriesOf));
  for (const [label] of labels.filter(([key]) => /aggregate-to/i.test(key))) {
    violations.push([`The label ${clip(label)} aggregates its rules into another role.`, 'Remove the label.']);
  }
  return violations;
}

function bindingViolations(binding: RbacObject, roles: ReadonlyMap<string, RbacObject[]>): Violation[] {
  const references = valuesOf(binding.fields, 'roleRef');
  if (references.length === 0) return [['It has no roleRef.', 'Name a role of this manifest.']];
  return references.flatMap((reference): Violation[] => {
    const [kind, name] = [textAt(reference, 'kind'), textAt(reference, 'name')];
    const refers = `roleRef names ${clip(`${kind} "${name}"`)}`;
    if (kind === 'ClusterRole' && builtInRole.test(name)) {
      return [[`${refers}, whose rules the cluster decides.`, 'Bind a role of your own, in this manifest.']];
    }
    if (kind === 'Role' && binding.kind === 'ClusterRoleBinding') {
      return [[`${refers}, which only a RoleBinding can bind.`, 'Use a RoleBinding, or a ClusterRole.']];
    }
    const namesakes = roles.get(`${kind}/${name}`) ?? [];
    if (namesakes.some((role) => kind === 'ClusterRole' || role.namespace === binding.namespace)) return [];
    if (namesakes.length === 0) {
      return [
        [`${refers}, whose rules are not in the manifest.`, 'Add that role with its rules, or bind one that is here.'],
      ];
    }
    const fix = 'Give both the same namespace. If one has none, say with -n where it will be installed.';
    return [[`${refers}, which the manifest has only in another namespace.`, fix]];
  });
}

/** Applying a role that has no `rules` leaves an existing one's rules in place, so it proves nothing. */
function definedRoles(roles: readonly RbacObject[]): Map<string, RbacObject[]> {
  const defined = new Map<string, RbacObject[]>();
  for (const role of roles.filter(
    ({ exact, name, fields }) => exact && name && Array.isArray(exactly(fields, 'rules')),
  )) {
    const key = `${role.kind}/${role.name}`;
    if (!defined.get(key)?.push(role)) defined.set(key, [role]);
  }
  return defined;
}

/**
 * Whether the documents grant nothing but reads of named resources: a check for each role and binding, or for each of
 * its violations. `namespace` is where objects without one will be installed.
 */
export function checkRbac(documents: readonly unknown[], namespace = ''): Check[] {
  const objects = rbacIn(documents, namespace);
  if (objects.length === 0) {
    const detail = 'It has no role and no binding, so it proves nothing.';
    return [
      {
        name: 'manifest',
        status: 'failed',
        detail,
        fix: 'Render it with its RBAC, or check the live identity: lookout doctor.',
      },
    ];
  }
  const roles = definedRoles(objects.filter(({ kind }) => kind.endsWith('Role')));
  return objects.flatMap((object): Check[] => {
    const name = clip(`${object.kind} ${object.namespace && `${object.namespace}/`}${object.name || '(no name)'}`);
    const isRole = object.kind.endsWith('Role');
    const violations = isRole ? roleViolations(object) : bindingViolations(object, roles);
    if (violations.length > 0) return violations.map(([detail, fix]) => ({ name, status: 'failed', detail, fix }));
    const rules = count(valuesOf(object.fields, 'rules').flat().length, 'rule');
    return [
      {
        name,
        status: 'ok',
        detail: isRole ? `Only reads named resources (${rules}).` : 'Binds a role of this manifest.',
      },
    ];
  });
}
