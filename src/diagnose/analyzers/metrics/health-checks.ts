import type { Alert } from '../../../domain/alerts.ts';
import { nameOf, namespaceOf, qualifiedName, type Ref, refOf } from '../../../domain/objects.ts';
import type { HealthCheck } from '../../../domain/signals.ts';
import { clip, sentence } from '../../../domain/text.ts';
import { mentions } from '../../changes/touches.ts';
import type { Fault } from '../../fault.ts';
import { type Service, servicesOf } from '../../graph/services.ts';
import type { Workload } from '../../graph/workloads.ts';
import { shellWord } from '../../kubectl.ts';
import type { World } from '../../world.ts';
import { ask, toldOf } from './ask.ts';
import { workloadsBehind } from './subject.ts';

interface Failing extends HealthCheck {
  host: string;
  /** The Service that its address names, if that exists. */
  service?: Service;
}

function failing(world: World): Failing[] {
  return world.memo('failing health checks', () =>
    (ask(world, { type: 'health-checks' }) ?? [])
      .filter(({ ok, url }) => !ok && URL.canParse(url))
      .map((check) => {
        const { host, hostname } = new URL(check.url);
        const [, name, namespace] = /^([^.]+)\.([^.]+)(\.svc(\..*)?)?$/.exec(hostname) ?? [];
        const service =
          name && namespace ? world.optional(() => world.get('Service', namespace, name).value) : undefined;
        return { ...check, host, service };
      }),
  );
}

function faultOf({ name, url, outcome, service }: Failing, world: World): Fault {
  const object: Ref = service ? refOf(service) : { group: '', kind: 'HealthCheck', namespace: '', name };
  const behind = service ? [object, ...workloadsBehind(service, world).map(({ ref }) => ref)] : [];
  const result = /^\d/.test(outcome) ? `answered ${outcome}` : outcome;
  const accepts = ({ cause }: Fault): boolean => cause !== 'health-check-failing';
  return {
    cause: 'health-check-failing',
    object,
    part: name,
    severity: 'warning',
    confidence: 'medium',
    title: `${qualifiedName(object)} fails its health check: it ${clip(result, 100)}`,
    explanation: sentence(`The configured check "${name}" asked ${url}, which ${result}`),
    symptom: `fails the health check ${name}`,
    evidence: [{ source: 'health-checks', query: `curl -i ${shellWord(url)}`, excerpt: `${name}: ${outcome}` }],
    remedy: { summary: 'Check the service behind that address, and the network path to it.', commands: [] },
    leads: behind.map((to) => ({ link: 'is served by', to, accepts })),
  };
}

export function checksOfService(service: Service, world: World): Fault[] {
  return failing(world)
    .filter(
      (check) =>
        check.service &&
        nameOf(check.service) === nameOf(service) &&
        namespaceOf(check.service) === namespaceOf(service),
    )
    .map((check) => faultOf(check, world));
}

export function checksOfWorkload(workload: Workload, world: World): Fault[] {
  // That it lacks pods says more than a check does.
  if (workload.ready < workload.desired) return [];
  if (!failing(world).some(({ service }) => service && namespaceOf(service) === workload.ref.namespace)) return [];
  return servicesOf(world, workload).flatMap((service) => checksOfService(service, world));
}

export function checksOutside(world: World): Fault[] {
  return failing(world).flatMap((check) => (check.service ? [] : faultOf(check, world)));
}

export function checksNamedByAlert({ labels, annotations }: Alert, world: World): Fault[] {
  const text = [...Object.values(labels), ...Object.values(annotations)].join('\n');
  return failing(world)
    .filter(({ name, host }) => Object.values(labels).includes(name) || mentions(text, host))
    .map((check) => faultOf(check, world));
}

/** A pod that complains of an address outside the cluster, whose check fails too. */
export function explainByCheck(fault: Fault, world: World): Fault {
  if (!fault.site?.clues?.length) return fault;
  const leads = failing(world)
    .filter(({ service, host }) => !service && mentions(toldOf(fault), host))
    .map((check) => ({ link: `calls ${check.host}`, fault: faultOf(check, world) }));
  return leads.length ? { ...fault, leads: [...(fault.leads ?? []), ...leads] } : fault;
}
