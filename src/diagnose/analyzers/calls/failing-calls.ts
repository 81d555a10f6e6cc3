import { nameOf, type Ref, refKey, refOf } from '../../../domain/objects.ts';
import { compact, uniqueBy } from '../../collections.ts';
import type { Fault, Lead, Site } from '../../fault.ts';
import { ownerOf } from '../../graph/owners.ts';
import { podsBehind, type Service } from '../../graph/services.ts';
import { isActive, isReady } from '../../graph/workloads.ts';
import { formatAddress } from '../../reach/addresses.ts';
import type { World } from '../../world.ts';
import { isGeneral } from '../errors/general.ts';
import { type Call, callsOf } from './call.ts';
import { failureOf } from './complaint.ts';
import { lookupsFail } from './dns.ts';
import { connectionTo, policyFault } from './policy-fault.ts';
import { wrongAddress } from './wrong-address.ts';

/** Exact causes that a dependency can still lie behind. */
const mayBeDeeper = /^(connection-pool-exhausted|rate-limited|degrading-trend|slow-start-killed)$/;

/** A container that cannot reach something is the victim of whatever is wrong on the way there, or at the far end. */
export function failingCalls(fault: Fault, world: World): Fault {
  const { site } = fault;
  if (!site || fault.severity === 'info' || !(isGeneral(fault) || mayBeDeeper.test(fault.cause))) return fault;
  const calls = world.optional(() => callsOf(world, fault, site));
  const lookups = (site.clues ?? []).map(failureOf).find((failure) => failure === 'name' || failure === 'resolver');
  const certain = calls.filter((call) => call.certain || (lookups && call.destination.type === 'missing'));
  const restated = compact(certain.map((call) => wrongAddress(world, fault, site, call)))[0];
  const shouldResolve = calls.find(
    ({ destination, failure }) =>
      failure === lookups && destination.type === 'service' && hasAddress(world, destination.service),
  );
  if (lookups && (shouldResolve?.certain || (!restated && (shouldResolve || lookups === 'resolver')))) {
    return world.optional(() => lookupsFail(world, fault, site, shouldResolve?.address.host));
  }
  if (restated) return restated;
  const leads = world.optional(() => calls.flatMap((call) => leadsOf(world, fault, site, call)));
  return { ...(isGeneral(fault) ? unreachable(fault, calls) : fault), leads: [...(fault.leads ?? []), ...leads] };
}

/** A headless Service has no address while no pod is ready, and an ExternalName only that of its target. */
function hasAddress(world: World, service: Service): boolean {
  if (service.spec?.type === 'ExternalName') return false;
  return service.spec?.clusterIP !== 'None' || (podsBehind(world, service)?.value ?? []).some(isReady);
}

function leadsOf(world: World, fault: Fault, site: Site, call: Call): Lead[] {
  const { address, destination, failure, certain } = call;
  const link = `calls ${formatAddress(address)}`;
  // A dropped packet times out. A refusal or an answer came from something that was reached.
  const mayBeDropped = failure === 'timeout' || failure === 'unreachable' || failure === undefined;
  const blocked = (root: Fault | undefined): Lead[] =>
    root
      ? [
          {
            link,
            fault: {
              ...root,
              confidence: failure ? root.confidence : 'medium',
              since: fault.since,
              evidence: [...root.evidence, ...fault.evidence.slice(0, 1)],
            },
          },
        ]
      : [];
  if (destination.type === 'pod') return [{ to: ownerOf(world, destination.pod), link }];
  if (destination.type === 'outside' && certain && mayBeDropped) {
    return blocked(policyFault(world, { client: site.pod, port: address.port, protocol: 'TCP' }, address.host));
  }
  if (destination.type !== 'service') return [];
  const { service } = destination;
  const policy = mayBeDropped
    ? blocked(policyFault(world, connectionTo(world, site.pod, service, address.port), nameOf(service)))
    : [];
  const accepts = ({ cause, part, onlySymptom }: Fault): boolean => {
    if (cause !== 'service-target-port-wrong') return true;
    const samePort = address.port === undefined || part === String(address.port);
    return samePort && (!onlySymptom || (certain && (failure === 'refused' || failure === 'unreachable')));
  };
  const toService: Lead = { to: refOf(service), link, accepts };
  // While the Service has ready pods, only a fault in a pod that has served can reach its callers.
  const hasServed = ({ site: far }: Fault): boolean =>
    far !== undefined && far.pod.status?.phase === 'Running' && (isReady(far.pod) || failure !== 'upstream');
  const serving = (podsBehind(world, service)?.value ?? []).filter(isActive);
  const backends =
    failure && serving.some(isReady)
      ? uniqueBy<Ref>(
          serving.map((pod) => ownerOf(world, pod)),
          refKey,
        )
      : [];
  return [toService, ...policy, ...backends.map((to) => ({ to, link, accepts: hasServed }))];
}

/** Names the dependency, for when nothing turns out to be wrong with it that can be seen from here. */
function unreachable(fault: Fault, calls: Call[]): Fault {
  const call = calls.find(
    ({ certain, failure, destination }) => certain && failure !== 'upstream' && destination.type === 'outside',
  );
  if (!call) return fault;
  const called = formatAddress(call.address);
  return {
    ...fault,
    cause: 'dependency-unreachable',
    explanation: `${fault.explanation} ${called}${call.where ? `, from ${call.where},` : ''} is not in the cluster, so its side cannot be seen from here.`,
    remedy: {
      ...fault.remedy,
      summary: `Check that ${called} is the right address, that it is up, and that the cluster may reach it.`,
    },
    site: fault.site && { ...fault.site, clues: [...(fault.site.clues ?? []), called] },
  };
}
