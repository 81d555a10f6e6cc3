import { createHash } from 'node:crypto';
import type { World } from '../../../diagnose/world.ts';
import { inline } from '../../../domain/field-paths.ts';
import {
  type Container,
  type KubeObject,
  nameOf,
  type Objects,
  type PodSpec,
  refKey,
  refOf,
} from '../../../domain/objects.ts';
import { formatQuantity, parseQuantity } from '../../../domain/quantity.ts';
import { fieldAt } from '../../../domain/queries.ts';
import { compareText } from '../../../domain/text.ts';
import { withoutHash } from '../../../remedy/locate/candidates.ts';
import type { AuditScope } from '../check.ts';
import { serverVersion } from '../checks/versions-upgrade.ts';

/** A value, or a value and how it reads without the cluster's own name. */
export type Trait = string | [plain: string, nameless: string];

/** What is compared of one cluster. */
export interface Likeness {
  /** As `1.34.1`. */
  version?: string;
  /** The kinds that were read in full, so that an object that is not here does not exist. */
  whole: string[];
  /** By `refKey`, and then by the trait's name. */
  objects: Record<string, Record<string, Trait>>;
}

const KINDS = ['Deployment', 'StatefulSet', 'DaemonSet', 'CronJob', 'ConfigMap'] as const;
const MAX_SHOWN = 80;
const MAX_KEYS = 200;
/** Each cluster's own certificates, identities and state. */
const OWN_MAPS =
  /^(kube-root-ca\.crt|openshift-service-ca\.crt|istio-ca-(root-cert|crl)|cluster-info|aws-auth|extension-apiserver-authentication|kube-apiserver-legacy-service-account-token-tracking|cluster-autoscaler-status)$|(leader|election|lock)$/;

const PER_CLUSTER: [RegExp, string][] = [
  [/\[redacted-\d+\]/g, '(secret)'],
  [/-----BEGIN [A-Z ]+-----[^-]*-----END [A-Z ]+-----\s*/g, '(certificate)'],
  [/(\(certificate\))+|\bLS0tLS1CRUdJTi[\w+/=]+/g, '(certificate)'],
  [/\barn:aws[\w:/.+=@-]+|\b[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}\b/g, '(id)'],
  [/\b\d{1,3}(\.\d{1,3}){3}(\/\d{1,2})?\b|\b[\da-f]{1,4}(:[\da-f]{1,4}){0,6}::[\da-f:]*(\/\d{1,3})?/g, '(address)'],
  [
    /(?<![\w.-])([a-z\d-]{1,63}\.){1,8}(com|net|org|io|dev|cloud|internal|example|corp|lan|eu|de|uk)(?![\w.-])/g,
    '(address)',
  ],
  [/\b(us|eu|ap|sa|ca|me|af|europe|asia|australia)-(north|south|east|west|central){1,2}-?\d(-?[a-f])?\b/g, '(region)'],
];

function shortened(text: string): string {
  if (text.length <= MAX_SHOWN && !text.includes('\n')) return text;
  return `(text ${createHash('sha256').update(text).digest('hex').slice(0, 8)})`;
}

/** A long value is kept as a digest of its redacted text. */
function traitOf(value: string, ownName: RegExp): Trait {
  const general = (text: string): string =>
    shortened(PER_CLUSTER.reduce((rest, [pattern, word]) => rest.replace(pattern, word), text).trim());
  const [plain, nameless] = [general(value), general(value.replace(ownName, 'CLUSTER'))];
  return plain === nameless ? plain : [plain, nameless];
}

/** Without the registry and any mirror's prefix. A tag stands for its digest. */
function imageName(image: string): string {
  return image.slice(image.lastIndexOf('/') + 1).replace(/(:[^@]+)@.*$/, '$1');
}

function containerTraits(container: Container): [string, string][] {
  const { name, image = '', resources = {}, env = [], envFrom = [], command = [], args = [] } = container;
  const amounts = (['requests', 'limits'] as const).flatMap((side) =>
    Object.entries(resources[side] ?? {}).map(([resource, amount]): [string, string] => [
      `resources.${side}.${resource}`,
      formatQuantity(resource, parseQuantity(amount)),
    ]),
  );
  const traits: [string, string | undefined][] = [
    ['image', imageName(image)],
    ...amounts,
    ...env.map(({ name, value = '', valueFrom }): [string, string] => [
      `env[${name}]`,
      valueFrom ? `from ${Object.keys(valueFrom).join()}` : String(value),
    ]),
    [
      'envFrom',
      envFrom.map((each) => withoutHash((each.configMapRef ?? each.secretRef)?.name ?? '')).join(' ') || undefined,
    ],
    ['command', [...command, ...args].join(' ') || undefined],
    ...Object.entries(container.securityContext ?? {})
      // OpenShift gives each namespace its own range of users.
      .filter(([key]) => !/^runAs(User|Group)$|^seLinux/.test(key))
      .map(([key, value]): [string, string] => [`securityContext.${key}`, inline(value)]),
  ];
  return traits.flatMap(([key, value]) => (value === undefined ? [] : [[`containers[${name}].${key}`, value]]));
}

function workloadTraits(workload: KubeObject): [string, string][] {
  const pod = (fieldAt(workload, 'spec.template.spec') ??
    fieldAt(workload, 'spec.jobTemplate.spec.template.spec') ??
    {}) as PodSpec;
  const settings = {
    suspend: fieldAt(workload, 'spec.suspend'),
    hostNetwork: pod.hostNetwork,
    priorityClassName: pod.priorityClassName,
  };
  return [
    ...[...(pod.initContainers ?? []), ...(pod.containers ?? [])].flatMap(containerTraits),
    ...Object.entries(settings).flatMap(([key, value]): [string, string][] => (value ? [[key, String(value)]] : [])),
  ];
}

/** The values in Kubernetes' own namespaces describe the cluster itself, so only their keys count. */
function mapTraits({ data, binaryData, metadata }: Objects['ConfigMap']): [string, string][] {
  const keysOnly = metadata?.namespace?.startsWith('kube-');
  return Object.entries({ ...binaryData, ...data })
    .sort(([a], [b]) => compareText(a, b))
    .slice(0, MAX_KEYS)
    .map(([key, value]) => [`data.${key}`, keysOnly ? 'set' : String(value)]);
}

function isComparable(object: KubeObject): boolean {
  if (object.kind !== 'ConfigMap') return true;
  return !OWN_MAPS.test(nameOf(object)) && !object.metadata?.ownerReferences?.length;
}

export function likenessOf(world: World, { cluster, namespace }: AuditScope): Likeness {
  const ownName = new RegExp(`(?<![a-z\\d])${cluster.replace(/[^\w-]/g, '\\$&')}(?![a-z\\d])`, 'gi');
  const server = namespace ? undefined : serverVersion(world);
  const likeness: Likeness = { version: /\d+\.\d+(\.\d+)?/.exec(server?.version ?? '')?.[0], whole: [], objects: {} };
  for (const kind of KINDS) {
    const objects: KubeObject[] | undefined = world.list(kind, namespace).value;
    if (objects && !(world.partial && !namespace)) likeness.whole.push(kind);
    // Of a generated ConfigMap's generations, the newest wins.
    const oldestFirst = (objects ?? [])
      .filter(isComparable)
      .sort((a, b) => compareText(a.metadata?.creationTimestamp ?? '', b.metadata?.creationTimestamp ?? ''));
    for (const object of oldestFirst) {
      const traits = kind === 'ConfigMap' ? mapTraits(object) : workloadTraits(object);
      const name = kind === 'ConfigMap' ? withoutHash(nameOf(object)) : nameOf(object);
      likeness.objects[refKey({ ...refOf(object), name })] = Object.fromEntries(
        traits.map(([key, value]) => [key, traitOf(value, ownName)]),
      );
    }
  }
  return likeness;
}
