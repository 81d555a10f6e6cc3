import { kubectlOn } from '../../../diagnose/kubectl.ts';
import { describeRef, refOf } from '../../../domain/objects.ts';
import { listOf } from '../../../domain/text.ts';
import type { Lapse } from '../check.ts';
import { isSystem } from './inventory.ts';
import type { TenantNamespace } from './isolation-tenants.ts';
import { citeGrant, describeSubject, type Grant, reachOf, type Subject } from './rbac-grants.ts';
import { isPowerful } from './rbac-powers.ts';

/** Any workload that checks its callers' tokens needs these, and they show nothing of a tenant. */
const harmlessRole =
  /^(system:(auth-delegator|discovery|service-account-issuer-discovery)|extension-apiserver-authentication-reader)$/;
const GROUP_ENDING = /[-:](admin|dev|developer|editor|member|owner|user|viewer)s?$/;

export function crossingLapses(grants: Grant[], namespaces: ReadonlyMap<string, TenantNamespace>): Lapse[] {
  const tenants = new Set([...namespaces.values()].map(({ tenant }) => tenant));
  /** A cluster does not record whose a group is, so only one that is named after a tenant counts. */
  function tenantOf({ kind, name, namespace }: Subject): string | undefined {
    if (namespace || kind !== 'Group' || name.startsWith('system:')) return namespaces.get(namespace)?.tenant;
    const stems = [name, name.replace(GROUP_ENDING, '')].map((each) => each.split(':').at(-1) ?? '');
    return stems.map((stem) => (tenants.has(stem) ? stem : namespaces.get(stem)?.tenant)).find(Boolean);
  }

  return grants.flatMap((grant): Lapse[] => {
    const host = namespaces.get(grant.namespace)?.tenant;
    if ((grant.namespace && !host && !isSystem(grant.namespace)) || harmlessRole.test(grant.roleRef.name)) return [];
    const guests = grant.subjects.filter((subject) => (tenantOf(subject) ?? host) !== host);
    if (guests.length === 0) return [];
    const object = refOf(grant.binding);
    const whose = listOf([...new Set(guests.map((subject) => tenantOf(subject) ?? ''))]);
    return [
      {
        cause: 'tenant-crossing-binding',
        object,
        severity: isPowerful(grant) ? 'critical' : 'warning',
        title: `${describeRef(object)} gives tenant ${whose} rights ${host ? `in a namespace of tenant ${host}` : reachOf(grant)}`,
        explanation: `It binds ${describeRef(grant.roleRef)} to ${listOf(guests.map(describeSubject))} ${reachOf(grant)}, beyond the tenant's own namespaces.`,
        evidence: [citeGrant(grant, guests)],
        remedy: {
          summary: "Remove these subjects, and bind them with a RoleBinding in the tenant's own namespaces.",
          commands: [kubectlOn(object, 'edit')],
        },
      },
    ];
  });
}
