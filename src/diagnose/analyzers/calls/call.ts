import { nameOf, namespaceOf } from '../../../domain/objects.ts';
import { mentions } from '../../changes/touches.ts';
import { compact, uniqueBy } from '../../collections.ts';
import type { Fault, Site } from '../../fault.ts';
import { servicesOf } from '../../graph/services.ts';
import { type Address, addressesIn, formatAddress, isIp } from '../../reach/addresses.ts';
import { type ConfiguredAddress, configuredAddresses } from '../../reach/configured.ts';
import { type Destination, resolveHost } from '../../reach/resolve.ts';
import type { World } from '../../world.ts';
import { type Failure, failureOf } from './complaint.ts';

/** A call that a failing container may be failing on. */
export interface Call {
  address: Address;
  destination: Destination;
  /** Where the container is told this address, if that can be seen. */
  where?: string;
  /** Undefined when the container says nothing about calls. */
  failure?: Failure;
  /** The container itself names this address, or it has only one. Otherwise the call is only a candidate. */
  certain: boolean;
}

const MAX_CALLS = 8;
/** Faults that an unreachable dependency can bring about without a word in the log. */
const mayBeSilent = /probe-failing|app-crash|init-container|sidecar-failing|job-failed|slow-start/;

/** The calls behind a fault: those that its clues name, or else those that it is configured to make. */
export function callsOf(world: World, fault: Fault, site: Site): Call[] {
  const clues = site.clues ?? [];
  const complaints = compact(clues.map((clue) => failureOf(clue) && { clue, failure: failureOf(clue) }));
  const silent = complaints.length === 0;
  if (
    silent &&
    (clues.length === 0
      ? fault.confidence === 'high' || !mayBeSilent.test(fault.cause)
      : !/fail|error/i.test(clues.join()))
  )
    return [];
  const namespace = namespaceOf(site.pod);
  const configured = configuredAddresses(world, site.pod, site.container);
  const own = servicesOf(world, site.workload).map(nameOf);
  const call = (address: Address | ConfiguredAddress, failure: Failure | undefined, certain: boolean): Call => {
    const destination = resolveHost(world, namespace, address.host);
    const told =
      'where' in address ? address : configured.find((each) => isSame(world, namespace, each, address, destination));
    return {
      address: { host: told && isIp(address.host) ? told.host : address.host, port: address.port ?? told?.port },
      destination,
      where: told?.where,
      failure,
      certain,
    };
  };
  const isOwn = ({ destination }: Call): boolean =>
    destination.type === 'service' &&
    namespaceOf(destination.service) === namespace &&
    own.includes(nameOf(destination.service));

  const named = complaints.flatMap(({ clue, failure }) =>
    addressesIn(clue)
      .slice(0, 4)
      .map((address) => call(address, failure, true)),
  );
  const believed = named.filter(
    (each) =>
      !isOwn(each) &&
      (each.destination.type !== 'missing' ||
        each.where ||
        each.failure === 'name' ||
        each.failure === 'resolver' ||
        each.address.host.includes('.')),
  );
  if (believed.length) return uniqueBy(believed, ({ address }) => formatAddress(address)).slice(0, MAX_CALLS);

  const said = (silent ? clues : complaints.map(({ clue }) => clue)).join('\n');
  const failure = complaints[0]?.failure;
  const local = (world.list('Service', namespace).value ?? []).map((service) => ({ host: nameOf(service) }));
  const isMentioned = (address: Address | ConfiguredAddress): boolean =>
    mentions(said, address.host.split('.')[0]) ||
    ('where' in address && mentions(said, /^env ([A-Z]{2,})_/.exec(address.where)?.[1]));
  const mentioned = uniqueBy([...configured, ...local].filter(isMentioned), ({ host }) => host.split('.')[0] ?? '')
    .map((address) => call(address, failure, !silent))
    .filter((each) => !isOwn(each));
  if (mentioned.length || (silent && clues.length)) return mentioned.slice(0, MAX_CALLS);
  const all = configured
    .map((address) => call(address, failure, false))
    .filter((each) => !isOwn(each) && each.destination.type !== 'loopback');
  // A bare "timeout" may be about anything; a failed connection or lookup is about one of these.
  const connects =
    failure !== undefined && (failure !== 'timeout' || /connect|dial|download|request|urlopen/i.test(said));
  return all.slice(0, MAX_CALLS).map((each) => ({ ...each, certain: all.length === 1 && connects }));
}

function isSame(world: World, namespace: string, told: Address, said: Address, destination: Destination): boolean {
  if (told.port && said.port && told.port !== said.port) return false;
  if (told.host === said.host || said.host.startsWith(`${told.host}.`)) return true;
  const other =
    destination.type === 'service' && isIp(said.host) ? resolveHost(world, namespace, told.host) : undefined;
  return other?.type === 'service' && other.service.spec?.clusterIP === said.host;
}
