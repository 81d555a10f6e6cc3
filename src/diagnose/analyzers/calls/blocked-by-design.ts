import { nameOf, refKey } from '../../../domain/objects.ts';
import { compact } from '../../collections.ts';
import { logQuery } from '../../container-logs.ts';
import type { Fault } from '../../fault.ts';
import { isReady, type Workload } from '../../graph/workloads.ts';
import { formatAddress } from '../../reach/addresses.ts';
import { policiesIn } from '../../reach/blocked.ts';
import { configuredAddresses } from '../../reach/configured.ts';
import { resolveHost } from '../../reach/resolve.ts';
import type { World } from '../../world.ts';
import { connectionTo, policyFault } from './policy-fault.ts';

/**
 * A workload that looks well, and is configured to call a Service that a policy keeps it from. When its log shows no
 * trouble, the call is unused or the network does not enforce policies, and this is only a note.
 */
export function blockedByDesign(workload: Workload, world: World, found: readonly Fault[]): Fault[] {
  if (found.length || world.skimmed.has(refKey(workload.ref))) return [];
  const pod = workload.pods.find(isReady);
  const { namespace } = workload.ref;
  return world.optional(() => {
    if (!pod || policiesIn(world, namespace).length === 0) return [];
    const blocks = configuredAddresses(world, pod).map((address) => {
      const destination = resolveHost(world, namespace, address.host);
      const service = destination.type === 'service' ? destination.service : undefined;
      const fault = service && policyFault(world, connectionTo(world, pod, service, address.port), nameOf(service));
      if (!fault) return undefined;
      const logged = world.peek(logQuery({ pod, name: pod.spec?.containers?.[0]?.name ?? '' }, false)).value?.lines;
      return {
        ...fault,
        severity: logged ? 'info' : 'warning',
        confidence: 'medium',
        explanation: `${fault.explanation} The caller is told ${formatAddress(address)} in ${address.where}; ${logged ? 'its log shows no failure' : 'no log shows whether the calls fail'}.`,
        victims: [{ object: workload.ref, symptom: `is not allowed to call ${formatAddress(address)}` }],
      } satisfies Fault;
    });
    return compact<Fault>(blocks);
  });
}
