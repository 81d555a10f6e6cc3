import { refTo } from '../../../domain/kinds.ts';
import { nearest } from '../../../domain/near.ts';
import {
  describeRef,
  type KubeObject,
  nameOf,
  namespaceOf,
  qualifiedName,
  refKey,
  refOf,
} from '../../../domain/objects.ts';
import { listOf } from '../../../domain/text.ts';
import type { Citation } from '../../../evidence/book.ts';
import { managerOf } from '../../changes/managers.ts';
import { mentions } from '../../changes/touches.ts';
import { citeCommand, citeObject } from '../../cite.ts';
import { compact } from '../../collections.ts';
import type { Fault, Site } from '../../fault.ts';
import { containerSpecs } from '../../graph/containers.ts';
import { type Service, servicesOf } from '../../graph/services.ts';
import { workloadAt } from '../../graph/workloads.ts';
import { kubectlOn } from '../../kubectl.ts';
import { formatAddress } from '../../reach/addresses.ts';
import { SECOND, timeOf } from '../../time.ts';
import type { World } from '../../world.ts';
import type { Call } from './call.ts';

/** The fault restated, when the address that it calls can lead nowhere. */
export function wrongAddress(world: World, fault: Fault, site: Site, call: Call): Fault | undefined {
  const { destination, failure } = call;
  if (destination.type === 'missing' && failure !== undefined && failure !== 'upstream')
    return noSuchService(world, fault, site, call, destination);
  if (destination.type === 'service' && failure !== 'name' && failure !== 'resolver' && failure !== 'upstream')
    return noSuchPort(fault, site, call, destination.service);
  return destination.type === 'loopback' && call.certain && failure === 'refused'
    ? nobodyHere(world, fault, site, call)
    : undefined;
}

function restate(
  fault: Fault,
  site: Site,
  { address, where }: Call,
  why: string,
  fix: string,
  evidence: Citation[],
): Fault {
  const called = formatAddress(address);
  return {
    ...fault,
    cause: 'dependency-address-wrong',
    confidence: 'high',
    title: `${qualifiedName(fault.object)} ${fault.symptom}: it calls ${called}, but ${why}`,
    explanation: `${fault.explanation} The address ${called}${where ? `, from ${where},` : ''} cannot work: ${why}.`,
    evidence: [...fault.evidence, ...evidence],
    remedy: { ...fault.remedy, summary: fix },
    site: { ...site, clues: [...(site.clues ?? []), called] },
    touches: ({ path, to }) => {
      const holds =
        mentions(to ?? '', address.host) ||
        mentions(to ?? '', String(address.port ?? '')) ||
        (where?.startsWith('env ') && path.includes(`env[${where.slice(4)}]`));
      return holds && /\.(env|args|command|volumes)/.test(path)
        ? 3
        : !where && /\.(image|env|envFrom)\b/.test(path)
          ? 1
          : 0;
    },
  };
}

function through(fault: Fault, { address }: Call, root: Fault): Fault {
  return { ...fault, leads: [...(fault.leads ?? []), { fault: root, link: `calls ${formatAddress(address)}` }] };
}

function noSuchService(
  world: World,
  fault: Fault,
  site: Site,
  call: Call,
  { namespace, name }: { namespace: string; name: string },
): Fault {
  const own = servicesOf(world, site.workload).map(nameOf);
  const names = (world.list('Service', namespace).value ?? [])
    .map(nameOf)
    .filter((each) => !own.includes(each) || namespace !== namespaceOf(site.pod));
  const evidence = [
    citeCommand(namespace, ['get', 'services'], names.length ? listOf(names, 20) : 'No other Services'),
  ];
  const orphan = (['Deployment', 'StatefulSet'] as const)
    .flatMap((kind): KubeObject[] => world.list(kind, namespace).value ?? [])
    .map((object) => workloadAt(world, refOf(object)))
    .find((workload) => {
      const meant =
        workload.ref.name === name ||
        workload.template?.metadata?.labels?.app === name ||
        (workload.object?.spec as { serviceName?: string })?.serviceName === name;
      return meant && refKey(workload.ref) !== refKey(site.workload.ref) && servicesOf(world, workload).length === 0;
    });
  if (orphan) {
    const object = refTo('Service', namespace, name);
    return through(fault, call, {
      cause: 'service-missing',
      object,
      severity: 'critical',
      confidence: 'high',
      title: `Service ${qualifiedName(object)} does not exist, so ${describeRef(orphan.ref)} cannot be reached`,
      explanation: `Callers look up ${call.address.host}, and no Service has that name. ${describeRef(orphan.ref)} is there, but no Service selects its pods: it was deleted, or never created.`,
      symptom: 'does not exist',
      evidence: [...evidence, ...fault.evidence.slice(0, 1)],
      remedy: {
        summary: `Create Service ${name} again.`,
        commands: [kubectlOn(orphan.ref, 'expose', `--name=${name}`, '--dry-run=client', '-o', 'yaml')],
      },
      since: fault.since,
      touches: () => 2,
    });
  }
  const elsewhere = (
    world.peek({ type: 'list', group: '', kind: 'Service', namespace: '', fields: { 'metadata.name': name } }).value ??
    []
  ).map(namespaceOf);
  const near = nearest(name, names);
  const home = nearest(namespace, elsewhere) ?? (near ? undefined : elsewhere[0]);
  const meant = home ? `${name}.${home}` : near && call.address.host.replace(name, near);
  const why = home
    ? `Service ${name} is in namespace ${home}, not ${namespace}`
    : `there is no Service ${name} in ${namespace}${near ? `, only ${near}` : ''}`;
  const fix = meant
    ? `Call ${meant} instead${call.where ? `: change ${call.where}` : ''}.`
    : `Correct the address, or create Service ${name}.`;
  return restate(fault, site, call, why, fix, evidence);
}

function noSuchPort(fault: Fault, site: Site, call: Call, service: Service): Fault | undefined {
  const { port } = call.address;
  const offered = compact((service.spec?.ports ?? []).map((each) => each.port));
  // A headless or ExternalName Service only gives addresses; callers may use any port.
  const proxied = service.spec?.clusterIP !== 'None' && service.spec?.type !== 'ExternalName';
  if (!proxied || port === undefined || offered.length === 0 || offered.includes(port) || call.failure === undefined)
    return undefined;
  const ports = listOf(offered.map(String));
  const evidence = [citeObject(service, { ports: service.spec?.ports })];
  const edited = timeOf(managerOf(service, ['spec', 'ports', { key: 'port', value: offered[0] ?? 0 }])?.time) ?? 0;
  const before = Math.max(
    timeOf(site.pod.metadata?.creationTimestamp) ?? edited,
    timeOf(service.metadata?.creationTimestamp) ?? edited,
  );
  if (edited <= before + 2 * SECOND) {
    return restate(
      fault,
      site,
      call,
      `Service ${nameOf(service)} offers only port ${ports}`,
      `Call port ${ports}${call.where ? `: change ${call.where}` : ''}. Or add port ${port} to the Service.`,
      evidence,
    );
  }
  return through(fault, call, {
    cause: 'service-port-changed',
    object: refOf(service),
    severity: 'critical',
    confidence: 'high',
    title: `Service ${qualifiedName(refOf(service))} offers port ${ports}, but its callers use ${port}`,
    explanation: `The Service's ports were edited after its callers started, and it has no port ${port} now.`,
    symptom: `has no port ${port}`,
    evidence: [...evidence, ...fault.evidence.slice(0, 1)],
    remedy: {
      summary: `Offer port ${port} again, or move the callers to ${ports}.`,
      commands: [kubectlOn(refOf(service), 'edit')],
    },
    since: edited,
    touches: ({ path }) => (path.includes('ports') ? 2 : 0),
  });
}

/** A default of "localhost" that was never overridden, while a Service offers that very port. */
function nobodyHere(world: World, fault: Fault, site: Site, call: Call): Fault | undefined {
  const { port } = call.address;
  const namespace = namespaceOf(site.pod);
  const containers = containerSpecs(site.pod.spec);
  if (
    containers.length > 1 ||
    containers.some(({ ports }) => ports?.some(({ containerPort }) => containerPort === port))
  )
    return undefined;
  const own = servicesOf(world, site.workload);
  const service = world
    .list('Service', namespace)
    .value?.find((each) => !own.includes(each) && each.spec?.ports?.some((offer) => offer.port === port));
  const evidence = service && [citeObject(service, { ports: service.spec?.ports })];
  return (
    service &&
    restate(
      fault,
      site,
      call,
      `nothing in the pod listens there, and Service ${nameOf(service)} offers that port`,
      `Call ${nameOf(service)}:${port} instead.`,
      evidence ?? [],
    )
  );
}
