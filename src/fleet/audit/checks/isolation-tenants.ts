import { maxBy } from '../../../diagnose/collections.ts';
import type { World } from '../../../diagnose/world.ts';
import { nameOf, type Objects } from '../../../domain/objects.ts';
import { unknown } from '../../../domain/reads.ts';
import { globMatches } from '../../../knowledge/runbooks/match.ts';
import type { AuditScope } from '../check.ts';
import { isSystem, listed } from './inventory.ts';
import { templatesIn } from './templates.ts';

type Namespace = Objects['Namespace'];

export interface TenantNamespace {
  tenant: string;
  /** Undefined when only its workloads were read. */
  object: Namespace | undefined;
}

/** The first that a namespace has names its tenant. */
const commonLabels = [/(^|[/.])tenant(-id|-name)?$/, /^kubesphere\.io\/workspace$/, /(^|\/)team$/];

function recognise({ metadata }: Namespace): string | undefined {
  const labels = Object.entries(metadata?.labels ?? {});
  const named = commonLabels.flatMap((pattern) => labels.filter(([key]) => pattern.test(key)))[0]?.[1];
  // The Hierarchical Namespace Controller labels a namespace with its distance from each ancestor.
  const ancestors = labels.filter(([key]) => key.endsWith('.tree.hnc.x-k8s.io/depth'));
  const root = maxBy(ancestors, ([, depth]) => Number(depth))?.[0].split('.')[0];
  // `tenant: "true"` marks a tenant's namespace without naming the tenant.
  return named === 'true' ? metadata?.name : named === 'false' ? undefined : named || root;
}

/** The tenants' namespaces by name, in the whole cluster whatever the scope. */
export function tenantsOf(world: World, { namespace: scope, tenants }: AuditScope): Map<string, TenantNamespace> {
  const { label, namespaces: globs = [] } = tenants ?? {};
  const configured = label !== undefined || globs.length > 0;
  const all = listed(world, 'Namespace', '');
  const namespaces = new Map<string, Namespace | undefined>();
  for (const { ref } of templatesIn(world, scope)) namespaces.set(ref.namespace, undefined);
  for (const object of all.value ?? []) namespaces.set(nameOf(object), object);
  const found = new Map<string, TenantNamespace>();
  for (const [name, object] of namespaces) {
    if (isSystem(name) || object?.metadata?.deletionTimestamp) continue;
    const matches = globs.some((glob) => globMatches(glob, name));
    const own = label ? object?.metadata?.labels?.[label] : undefined;
    const recognised = object && (matches || !configured) ? recognise(object) : undefined;
    const tenant = own || recognised || (matches ? name : undefined);
    if (tenant) found.set(name, { tenant, object });
  }
  if (configured && found.size === 0 && all.state === 'present') {
    world.optional(() => world.doubt(unknown('not-configured', 'No namespace matches audit.tenants.')));
  }
  return found;
}
