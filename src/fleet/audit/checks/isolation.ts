import { citeCommand, citeObject } from '../../../diagnose/cite.ts';
import { groupBy } from '../../../diagnose/collections.ts';
import { kubectl } from '../../../diagnose/kubectl.ts';
import type { World } from '../../../diagnose/world.ts';
import { refTo } from '../../../domain/kinds.ts';
import { describeRef } from '../../../domain/objects.ts';
import { listOf } from '../../../domain/text.ts';
import type { AuditCheck, Lapse } from '../check.ts';
import { heldIn, isManifest } from './inventory.ts';
import { crossingLapses } from './isolation-bindings.ts';
import { type Tenancy, tenantNetworkLapses } from './isolation-network.ts';
import { tenantsOf } from './isolation-tenants.ts';
import { baselineLapses } from './pod-security.ts';
import { grantsIn } from './rbac-grants.ts';
import { templatesIn } from './templates.ts';

const ENFORCE = 'pod-security.kubernetes.io/enforce';

function quotaLapses(world: World, tenancy: Tenancy): Lapse[] {
  const { namespace, tenant } = tenancy;
  const quotas = heldIn(world, 'ResourceQuota', tenancy);
  if (!quotas || quotas.some(({ spec }) => Object.keys(spec?.hard ?? {}).length > 0)) return [];
  return [
    {
      cause: 'tenant-no-quota',
      object: refTo('Namespace', '', namespace),
      severity: 'warning',
      title: `Namespace ${namespace} of tenant ${tenant} has no ResourceQuota`,
      explanation: "Nothing keeps it from taking the capacity that other tenants' pods need.",
      evidence: [citeCommand(namespace, ['get', 'resourcequotas'], 'none that sets a limit')],
      remedy: { summary: 'Add a ResourceQuota for CPU and memory, and a LimitRange with defaults.', commands: [] },
    },
  ];
}

function enforcementLapses({ namespace, tenant, object, templates }: Tenancy): Lapse[] {
  const level = object?.metadata?.labels?.[ENFORCE];
  if (!object || level === 'baseline' || level === 'restricted') return [];
  const refused = templates.filter((each) => baselineLapses(each).length > 0).map(({ ref }) => describeRef(ref));
  const edit = {
    fields: [{ path: `metadata.labels.${ENFORCE}`, from: level ?? null, to: 'baseline' }],
    basis: 'Every workload that was read in the namespace meets the baseline.',
  };
  const label = ['label', '--overwrite', '--dry-run=server', 'namespace', namespace, `${ENFORCE}=baseline`];
  return [
    {
      cause: 'tenant-no-pod-security',
      object: refTo('Namespace', '', namespace),
      severity: 'warning',
      title: `Namespace ${namespace} of tenant ${tenant} does not enforce Pod Security`,
      explanation:
        "Unless the API server's defaults or a policy engine refuse it, the tenant can start a privileged pod and reach every other pod of its node.",
      evidence: [citeObject(object, { [ENFORCE]: level ?? 'not set' })],
      remedy: {
        summary: `Enforce the baseline level.${refused.length > 0 ? ` First fix ${listOf(refused)}, which it would refuse.` : ''}`,
        commands: [kubectl('', ...label)],
        ...(refused.length === 0 && templates.length > 0 ? { edit } : {}),
      },
    },
  ];
}

export const isolation: AuditCheck = {
  name: 'isolation',
  rules: [
    { id: 'tenant-no-default-deny', summary: "No policy limits ingress to all pods of a tenant's namespace." },
    { id: 'tenant-open-policy', summary: "A policy admits other tenants to a tenant's namespace." },
    {
      id: 'tenant-crossing-binding',
      summary: "A binding gives a tenant rights in another's namespace, or everywhere.",
    },
    { id: 'tenant-no-quota', summary: "A tenant's namespace has no ResourceQuota." },
    { id: 'tenant-no-pod-security', summary: "A tenant's namespace enforces neither baseline nor restricted." },
  ],
  run(world, audit) {
    const scope = audit.namespace;
    const all = tenantsOf(world, audit);
    if (all.size === 0) return [];
    const byNamespace = groupBy(templatesIn(world, scope), ({ ref }) => ref.namespace);
    const own = [...all].flatMap(([namespace, found]) => {
      if (scope && namespace !== scope) return [];
      const templates = byNamespace.get(namespace) ?? [];
      const declared = isManifest(found.object ?? templates[0]?.source ?? {});
      const tenancy = { ...found, scope, namespace, declared, templates, all };
      return [...tenantNetworkLapses(world, tenancy), ...quotaLapses(world, tenancy), ...enforcementLapses(tenancy)];
    });
    return [...own, ...crossingLapses(grantsIn(world, scope), all)];
  },
};
