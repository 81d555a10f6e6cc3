import { nameOf, namespaceOf, refKey } from '../../../domain/objects.ts';
import { mentions } from '../../changes/touches.ts';
import { uniqueBy } from '../../collections.ts';
import type { Fault, Lead } from '../../fault.ts';
import { ownerOf } from '../../graph/owners.ts';
import { podsBehind } from '../../graph/services.ts';
import { isReady } from '../../graph/workloads.ts';
import { headline } from '../../logs/telling.ts';
import { formatAddress } from '../../reach/addresses.ts';
import { configuredAddresses } from '../../reach/configured.ts';
import { resolveHost } from '../../reach/resolve.ts';
import type { World } from '../../world.ts';
import { isGeneral } from '../errors/general.ts';
import { failureOf } from './complaint.ts';

const PHRASE = 5;
/** What goes wrong inside a server, and so reaches its clients as an error message. */
const serversOwn =
  /^(volume-full|heap-exhausted|connection-pool-exhausted|descriptors-exhausted|read-only-filesystem)$/;

function phrasesOf(clue: string): string[] {
  const words =
    headline({ line: 0, text: clue })
      .toLowerCase()
      .match(/[a-z]+/g) ?? [];
  return words.slice(PHRASE - 1).map((_, at) => words.slice(at, at + PHRASE).join(' '));
}

/** A client passes on its server's error: in the server's words, or by the server's name. */
export function relayedErrors(fault: Fault, world: World): Fault {
  const { site } = fault;
  const clue = site?.clues?.[0];
  // An error about a path of its own, or about reaching the server at all, is not the server's word.
  if (!site || !clue || failureOf(clue) || fault.leads?.some((lead) => 'fault' in lead)) return fault;
  if (!isGeneral(fault) && (fault.severity === 'info' || !serversOwn.test(fault.cause))) return fault;
  const phrases = phrasesOf(clue);
  const leads = world.optional(() =>
    configuredAddresses(world, site.pod, site.container).flatMap((address) => {
      const destination = resolveHost(world, namespaceOf(site.pod), address.host);
      if (destination.type !== 'service') return [];
      const named = mentions(clue, nameOf(destination.service));
      const accepts = (far: Fault): boolean =>
        (named && serversOwn.test(far.cause)) ||
        (far.site?.clues ?? []).flatMap(phrasesOf).some((phrase) => phrases.includes(phrase));
      const servers = (podsBehind(world, destination.service)?.value ?? [])
        .filter(isReady)
        .map((pod) => ownerOf(world, pod));
      return uniqueBy(servers, refKey)
        .filter((to) => refKey(to) !== refKey(fault.object))
        .map((to): Lead => ({ to, link: `calls ${formatAddress(address)}`, accepts }));
    }),
  );
  return leads.length ? { ...fault, leads: [...(fault.leads ?? []), ...leads] } : fault;
}
