import { nearest } from '../../../domain/near.ts';
import { nameOf, namespaceOf, type Objects, qualifiedName, refOf } from '../../../domain/objects.ts';
import { listOf } from '../../../domain/text.ts';
import { touching } from '../../changes/touches.ts';
import { citeCommand, citeObject } from '../../cite.ts';
import { respelling } from '../../edits.ts';
import type { Fault, ObjectAnalyzer } from '../../fault.ts';
import { kubectl } from '../../kubectl.ts';
import type { World } from '../../world.ts';
import { backendAt } from '../workloads/backend.ts';
import { backendFaults, type RoutedBackend } from './backends.ts';

type Ingress = Objects['Ingress'];

/** Cloud controllers answer to these without an IngressClass object. */
const builtInClasses = /^(gce|gce-internal|gce-multi-cluster|gce-regional-external|alb|azure\/application-gateway)$/;

export const ingress: ObjectAnalyzer<Ingress> = {
  group: 'networking.k8s.io',
  kind: 'Ingress',
  analyze: (object, world) => [
    ...classFaults(object, world),
    ...backendFaults(
      object,
      ingressBackends(object),
      { service: 'ingress-service-missing', port: 'ingress-port-missing' },
      world,
    ),
  ],
};

/** Resource backends, and the AWS controller's actions, are no Services. */
export function ingressBackends(object: Ingress): RoutedBackend[] {
  const paths = (object.spec?.rules ?? []).flatMap(({ host = '', http }) =>
    (http?.paths ?? []).map(({ path = '/', backend }) => ({ traffic: `${host}${path}`, service: backend?.service })),
  );
  return [...paths, { traffic: 'its default route', service: object.spec?.defaultBackend?.service }].flatMap(
    ({ traffic, service }) =>
      service?.name && service.port?.name !== 'use-annotation'
        ? [{ traffic, ...backendAt(namespaceOf(object), service.name, service.port?.number ?? service.port?.name) }]
        : [],
  );
}

function classFaults(object: Ingress, world: World): Fault[] {
  const wanted = object.spec?.ingressClassName;
  // Controllers match the old annotation against their own flags, not against IngressClasses.
  const annotated = object.metadata?.annotations?.['kubernetes.io/ingress.class'];
  if (annotated || builtInClasses.test(wanted ?? '')) return [];
  const hasAddress = Boolean(object.status?.loadBalancer?.ingress?.length);
  if (hasAddress && !wanted) return [];
  const classes = (hasAddress ? world.optional(() => world.list('IngressClass')) : world.list('IngressClass')).value;
  if (!classes) return [];
  const names = classes.map(nameOf);
  const hasDefault = classes.some(
    ({ metadata }) => metadata?.annotations?.['ingressclass.kubernetes.io/is-default-class'] === 'true',
  );
  // With no classes at all, a controller may well take every Ingress.
  if (wanted ? names.includes(wanted) : hasDefault || names.length === 0) return [];
  if (hasAddress && names.length === 0) return [];
  const ref = refOf(object);
  const near = wanted && nearest(wanted, names);
  const problem = wanted ? `IngressClass ${wanted} does not exist` : 'it names no class, and none is the default';
  const existing = names.length ? `The cluster has ${listOf(names)}.` : 'The cluster has no IngressClass.';
  return [
    {
      cause: 'ingress-class-missing',
      object: ref,
      severity: 'warning',
      confidence: wanted && names.length && !hasAddress ? 'high' : 'medium',
      title: `Ingress ${qualifiedName(ref)} has no controller: ${problem}`,
      explanation: `No controller takes it${hasAddress ? ', though it still shows an address' : ' and it has no address'}: ${problem}. ${near ? `There is ${near}.` : existing}`,
      symptom: 'has no controller',
      evidence: [
        citeObject(object, { ingressClassName: wanted ?? '(not set)' }),
        citeCommand('', ['get', 'ingressclasses'], names.join('\n') || 'None'),
      ],
      remedy: {
        summary: `Set ingressClassName to ${near || 'the class of an installed controller'}.`,
        commands: [kubectl('', 'get', 'ingressclasses')],
        ...(wanted && respelling(object, wanted, names, (path) => path === 'spec.ingressClassName')),
      },
      touches: touching([/ingressClassName/, 3]),
    },
  ];
}
