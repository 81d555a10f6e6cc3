import { formatPath, segmentOf } from '../../../domain/field-paths.ts';
import { nearest, onlyNear } from '../../../domain/near.ts';
import { describeRef, namespaceOf, type Pod, qualifiedName, refKey, refOf } from '../../../domain/objects.ts';
import { listOf } from '../../../domain/text.ts';
import { touching } from '../../changes/touches.ts';
import { citeLog, citeObject, inline } from '../../cite.ts';
import { compact, uniqueBy } from '../../collections.ts';
import { logQuery } from '../../container-logs.ts';
import { swapping } from '../../edits.ts';
import type { Fault, ObjectAnalyzer } from '../../fault.ts';
import { containersOf } from '../../graph/containers.ts';
import { ownerOf } from '../../graph/owners.ts';
import { podsBehind, type Service } from '../../graph/services.ts';
import { isReady } from '../../graph/workloads.ts';
import { kubectlOn } from '../../kubectl.ts';
import { type ServicePort, targetOf } from '../../reach/ports.ts';
import type { World } from '../../world.ts';
import { listeningIn } from '../containers/listening.ts';
import { probedPort } from '../containers/probe-failure.ts';

/** A Service whose pods are ready, and that sends traffic to a port where they do not listen. */
export const targetPort: ObjectAnalyzer<Service> = {
  group: '',
  kind: 'Service',
  analyze(service, world) {
    const ready = podsBehind(world, service)?.value?.filter(isReady) ?? [];
    const backends = uniqueBy(ready, (pod) => refKey(ownerOf(world, pod))).slice(0, 3);
    return (service.spec?.ports ?? []).flatMap((port) =>
      compact(backends.map((pod) => world.optional(() => check(world, service, port, pod, backends)))),
    );
  },
};

/** The ports that a pod declares or is probed on. */
function statedPorts(pod: Pod): number[] {
  const ports = containersOf(pod).flatMap((container) => [
    ...(container.spec.ports ?? []).map(({ containerPort }) => containerPort),
    ...[container.spec.readinessProbe, container.spec.livenessProbe].map((probe) =>
      Number(probedPort(container, probe)),
    ),
  ]);
  return [...new Set(compact(ports))];
}

function isProbedOn(pod: Pod, port: number): boolean {
  return containersOf(pod).some((container) => probedPort(container, container.spec.readinessProbe) === port);
}

/** A port need not be declared, so a number anywhere in the pod's settings may be the one it listens on. */
function isConfigured(world: World, pod: Pod, port: number): boolean {
  const files = (pod.spec?.volumes ?? []).map(
    ({ configMap }) => world.get('ConfigMap', namespaceOf(pod), configMap?.name ?? '').value?.data,
  );
  const settings = containersOf(pod).map(({ spec }) => [spec.command, spec.args, spec.env]);
  return new RegExp(`\\b${port}\\b`).test(inline([settings, files, pod.metadata?.annotations]));
}

function check(world: World, service: Service, port: ServicePort, pod: Pod, backends: Pod[]): Fault | undefined {
  const target = targetOf(port, pod);
  const owner = ownerOf(world, pod);
  const stated = statedPorts(pod);
  if (target !== undefined && (isProbedOn(pod, target) || service.spec?.clusterIP === 'None')) return undefined;
  const logs = world.skimmed.has(refKey(owner))
    ? []
    : containersOf(pod)
        .filter(({ role }) => role !== 'init')
        .map((container) => logQuery(container, false));
  const heard = logs.flatMap((query) =>
    listeningIn(world.peek(query).value)
      .filter((each) => each.port)
      .map((each) => ({ ...each, query })),
  );
  const onTarget = heard.filter((each) => each.port === target);
  const ref = refOf(service);
  const common = {
    symptom: `sends port ${port.port} where nothing listens`,
    severity: 'critical',
    confidence: 'high',
    evidence: [
      citeObject(service, { port, selector: service.spec?.selector }),
      citeObject(pod, { ports: containersOf(pod).flatMap(({ spec }) => spec.ports ?? []) }),
      ...heard.flatMap(({ query, entry }) => citeLog(query, [entry])),
    ],
  } satisfies Partial<Fault>;
  if (onTarget.length && onTarget.every(({ loopback }) => loopback) && logs.length === 1) {
    return {
      ...common,
      cause: 'listens-on-loopback',
      object: owner,
      title: `${qualifiedName(owner)} listens on 127.0.0.1:${target} only, so Service ${ref.name} cannot reach it`,
      explanation:
        'Its pods are ready, but a server that is bound to the loopback address refuses every connection from outside its pod.',
      remedy: { summary: 'Make the application listen on 0.0.0.0.', commands: [] },
      victims: [{ object: ref, symptom: 'refuses connections' }],
      touches: ({ path, to }) =>
        /127\.0\.0\.1|localhost/.test(to ?? '') ? 3 : Number(/\.(image|env|args|command)\b/.test(path)),
    };
  }
  const announced = [...new Set(compact(heard.map((each) => each.port)))];
  // A declared port proves nothing against the application's own word.
  const contradicted =
    announced.length > 0 &&
    logs.length === 1 &&
    stated.every((each) => each === target || announced.includes(each)) &&
    !announced.some((each) => stated.includes(each) && stated.includes(target ?? 0));
  if (
    target !== undefined &&
    (onTarget.length || (stated.includes(target) ? !contradicted : isConfigured(world, pod, target)))
  )
    return undefined;

  const served = announced.length ? announced : stated;
  const names = compact(
    containersOf(pod)
      .flatMap(({ spec }) => spec.ports ?? [])
      .map(({ name }) => name),
  );
  const near = target === undefined ? (nearest(String(port.targetPort), names) ?? names[0]) : undefined;
  const has =
    target === undefined
      ? `have no port of that name${names.length ? `, only ${listOf(names)}` : ''}`
      : served.length
        ? `${announced.length ? 'listen on' : 'declare only'} ${listOf(served.map(String))}`
        : 'show no sign of listening there';
  const sibling = (service.spec?.ports ?? []).some(
    (other) => other !== port && served.includes(targetOf(other, pod) ?? 0),
  );
  const sideline = /metric|admin|debug|prom|monitor/i.test(`${ref.name} ${port.name}`);
  // A server's own protocol port, such as DNS, often goes unsaid beside a separate port for its probe.
  const declares = containersOf(pod).some(({ spec }) => spec.ports?.length);
  if (!declares && announced.length === 0 && target === port.port && target !== 80) return undefined;
  const unproven = target !== undefined && (served.length === 0 || sibling || sideline || stated.includes(target));
  const proper = backends.find((other) => other !== pod && statedPorts(other).includes(targetOf(port, other) ?? 0));
  if (proper) {
    return {
      ...common,
      cause: 'service-selects-other-pods',
      object: ref,
      onlySymptom: target === undefined || served.length === 0,
      title: `Service ${qualifiedName(ref)} also selects the pods of ${owner.name}, which ${has}`,
      explanation: `Its selector ${inline(service.spec?.selector)} matches ${describeRef(owner)} as well as ${describeRef(ownerOf(world, proper))}, so some connections go to pods that do not serve port ${target ?? port.targetPort}.`,
      remedy: {
        summary: 'Narrow the selector, or change the labels of the other pods.',
        commands: [kubectlOn(ref, 'edit')],
      },
      touches: touching([/selector/, 2]),
    };
  }
  if (
    served.length === 0 &&
    target !== undefined &&
    !/\b\d{4,5}\b/.test(inline(containersOf(pod).map(({ spec }) => [spec.command, spec.args])))
  )
    return undefined;
  const only = served.length === 1 && !sibling && !sideline ? served[0] : undefined;
  const named = target === undefined ? onlyNear(String(port.targetPort), names) : undefined;
  const proven = named ?? only;
  // A port that the pods name is still meant by name.
  const byName = target === undefined && names.length === 1 && stated.length === 1 && stated[0] === only;
  const right = unproven || backends.length > 1 ? undefined : byName ? names[0] : proven;
  const field = formatPath(['spec', 'ports', segmentOf({ ...port, name: port.name || undefined }, 0), 'targetPort']);
  const from = port.targetPort ?? port.port ?? 0;
  const basis = `The pods of ${describeRef(owner)} ${has}.`;
  return {
    ...common,
    cause: 'service-target-port-wrong',
    object: ref,
    part: String(port.port),
    confidence: target === undefined || announced.length ? 'high' : 'medium',
    onlySymptom: unproven,
    title: `Service ${qualifiedName(ref)} sends traffic to targetPort ${port.targetPort ?? port.port}, but its pods ${has}`,
    explanation: `Port ${port.port} of the Service goes to port ${port.targetPort ?? port.port} of the pods of ${describeRef(owner)}. They are ready, but ${has}, so connections are refused.`,
    remedy: {
      summary: `Set targetPort to ${right ?? near ?? served[0] ?? 'the port that the application listens on'}.`,
      commands: [kubectlOn(ref, 'edit')],
      ...(right && swapping(service, { from, to: right, basis, accepts: (path) => path === field })),
    },
    touches: touching([/ports/, 2]),
  };
}
