import { valueAt } from '../../../domain/field-paths.ts';
import { nearest } from '../../../domain/near.ts';
import { nameOf, namespaceOf, type Pod } from '../../../domain/objects.ts';
import { listOf } from '../../../domain/text.ts';
import type { Citation } from '../../../evidence/book.ts';
import { mentions } from '../../changes/touches.ts';
import { citeCommand, citeEvents, citeObject } from '../../cite.ts';
import { compact, uniqueBy } from '../../collections.ts';
import { respelling } from '../../edits.ts';
import { eventsOf } from '../../events.ts';
import type { Fault } from '../../fault.ts';
import { type ConfigReference, configReferences } from '../../graph/config-references.ts';
import { citeStatus, containersOf } from '../../graph/containers.ts';
import type { Workload } from '../../graph/workloads.ts';
import { kubectl } from '../../kubectl.ts';
import type { World } from '../../world.ts';
import { inPod } from './in-pod.ts';

interface Missing extends Pick<ConfigReference, 'kind' | 'name' | 'key'> {
  evidence: Citation[];
}

/** A ConfigMap, Secret or key that the pod needs and that does not exist. Secrets are never read: the kubelet says so. */
export function missingConfig(pod: Pod, workload: Workload, world: World): Fault[] {
  const waiting = containersOf(pod).filter(({ status }) =>
    ['CreateContainerConfigError', 'ContainerCreating', 'PodInitializing'].includes(
      status.state?.waiting?.reason ?? '',
    ),
  );
  if (waiting.length === 0) return [];
  // Volumes are mounted before any container starts, so a mount error from before that is over.
  const mounted = containersOf(pod).some(
    ({ status }) => !/^(ContainerCreating|PodInitializing)$/.test(status.state?.waiting?.reason ?? ''),
  );
  const mountErrors = mounted ? [] : eventsOf(world, pod, 'FailedMount');
  const reported = [
    ...waiting.map((container) => parse(pod, container.status.state?.waiting?.message, [citeStatus(container)])),
    ...mountErrors.map((event) => parse(pod, event.message, citeEvents(event))),
  ];
  const told = compact<Missing>(reported).filter((missing) => !existsNow(world, pod, missing));
  const missing = told.length || mounted ? told : absentVolumes(world, pod);
  return uniqueBy(missing, ({ kind, name, key }) => `${kind}/${name}/${key}`).map((each) =>
    explain(each, pod, workload, world),
  );
}

function parse(pod: Pod, message: string | undefined, evidence: Citation[]): Missing | undefined {
  const kindOf = (word = ''): Missing['kind'] => (word.toLowerCase() === 'secret' ? 'Secret' : 'ConfigMap');
  const whole = /\b(configmap|secret)s? "([^"]+)" not found/i.exec(message ?? '');
  if (whole) return { kind: kindOf(whole[1]), name: whole[2] ?? '', evidence };
  const inEnv = /couldn't find key (\S+) in (ConfigMap|Secret) [^/]+\/(\S+)/.exec(message ?? '');
  if (inEnv) return { kind: kindOf(inEnv[2]), name: inEnv[3] ?? '', key: inEnv[1], evidence };
  const inVolume = /volume "([^"]+)".*non-existent (config|secret) key: (\S+)/.exec(message ?? '');
  const used =
    inVolume &&
    configReferences(pod.spec).find(({ use, key }) => use === `volume ${inVolume[1]}` && key === inVolume[3]);
  return used ? { kind: used.kind, name: used.name, key: used.key, evidence } : undefined;
}

function keysOf(world: World, namespace: string, name: string): string[] | undefined {
  const configMap = world.get('ConfigMap', namespace, name).value;
  return configMap && Object.keys({ ...configMap.data, ...configMap.binaryData }).sort();
}

/** The kubelet retries slowly, so its message may outlive the fault. */
function existsNow(world: World, pod: Pod, { kind, name, key }: Missing): boolean {
  const keys = kind === 'ConfigMap' ? keysOf(world, namespaceOf(pod), name) : undefined;
  return keys !== undefined && (key === undefined || keys.includes(key));
}

/** For when the events have expired or are not in the input. */
function absentVolumes(world: World, pod: Pod): Missing[] {
  const namespace = namespaceOf(pod);
  return configReferences(pod.spec)
    .filter(({ kind, optional, use }) => kind === 'ConfigMap' && !optional && !use.startsWith('volume kube-api-access'))
    .filter(({ name }) => world.get('ConfigMap', namespace, name).state === 'absent')
    .map(({ kind, name }) => ({
      kind,
      name,
      evidence: [citeCommand(namespace, ['get', 'configmap', name], 'not found')],
    }));
}

/** What exists and may have been meant. A Secret is known to exist only because a running pod uses it. */
function alternatives(world: World, namespace: string, { kind, name, key }: Missing): string[] {
  if (kind === 'ConfigMap') {
    if (key !== undefined) return keysOf(world, namespace, name) ?? [];
    return (world.list('ConfigMap', namespace).value ?? []).map(nameOf);
  }
  const inUse = (world.list('Pod', namespace).value ?? [])
    .filter(({ status }) => status?.phase === 'Running')
    .flatMap(({ spec }) => configReferences(spec))
    .filter((reference) => reference.kind === 'Secret' && !reference.optional);
  if (key === undefined) return inUse.map((reference) => reference.name);
  return compact(inUse.map((reference) => reference.name === name && reference.key));
}

/** Whether the field at `path`, which holds the missing name or key, is a reference to it. */
function refersTo({ kind, name, key }: Missing, object: unknown, path: string): boolean {
  const [, source = '', type = '', field] =
    /^(.*\.(configMap|secret)(?:Ref|KeyRef)?)\.(?:items\[.*\]\.)?(\w+)$/.exec(path) ?? [];
  if (type.toLowerCase() !== kind.toLowerCase()) return false;
  if (key === undefined) return field === 'name' || field === 'secretName';
  return field === 'key' && ['name', 'secretName'].some((each) => valueAt(object, `${source}.${each}`) === name);
}

function explain(missing: Missing, pod: Pod, workload: Workload, world: World): Fault {
  const { kind, name, key } = missing;
  const namespace = namespaceOf(pod);
  const uses = configReferences(pod.spec).filter(
    (each) => each.kind === kind && each.name === name && (!key || each.key === key),
  );
  const existing = world.optional(() => alternatives(world, namespace, missing));
  const near = nearest(key ?? name, existing);
  const configMap = kind === 'ConfigMap' && key ? world.get('ConfigMap', namespace, name).value : undefined;
  const keys = configMap && keysOf(world, namespace, name);
  const problem = key ? `${kind} ${name} has no key ${key}` : `${kind} ${name} does not exist`;
  const instead = near
    ? ` ${key ? 'It has' : 'There is'} ${near}.`
    : keys?.length
      ? ` Its keys are ${listOf(keys, 8)}.`
      : '';
  const add = key ? `Add key ${key} to ${kind} ${name}` : `Create ${kind} ${name} in namespace ${namespace}`;
  return inPod(pod, workload, {
    cause: `${kind.toLowerCase()}${key ? '-key' : ''}-missing`,
    part: `${name}/${key ?? ''}`,
    symptom: 'cannot start',
    problem,
    explanation: `${problem}, and the pod needs it for ${listOf([...new Set(uses.map(({ use }) => use))]) || 'its configuration'}.${instead}`,
    evidence: [...missing.evidence, ...(configMap ? [citeObject(configMap, { keys })] : [])],
    remedy: {
      summary: near ? `Refer to ${near} instead. Or: ${add}.` : `${add}, or correct the reference.`,
      commands: [
        kubectl(namespace, ...(key ? ['describe', kind.toLowerCase(), name] : ['get', `${kind.toLowerCase()}s`])),
      ],
      ...respelling(workload.object, key ?? name, existing, (path) => refersTo(missing, workload.object, path)),
    },
    touches: ({ path, to }) => {
      if (!/env|volumes|ontainers\[[^\]]+\]$/.test(path)) return 0;
      const madeRequired =
        path.endsWith('.optional') &&
        uses.some(({ use }) => use.startsWith('envFrom') || path.includes(`[${use.split(' ')[1]}]`));
      return madeRequired || mentions(to ?? '', key) || mentions(to ?? '', name) ? 2 : 0;
    },
  });
}
