import { inline } from '../../diagnose/cite.ts';
import { compact } from '../../diagnose/collections.ts';
import type { Condition } from '../../diagnose/conditions.ts';
import { ageOf } from '../../diagnose/time.ts';
import { type KubeObject, type Pod, qualifiedName, refOf } from '../../domain/objects.ts';
import { fieldAt } from '../../domain/queries.ts';
import { clip, compareText, count, duration } from '../../domain/text.ts';
import type { Gate } from '../../evidence/gate.ts';

const MAX_ROWS = 200;

const noise = new Set([
  'managedFields',
  'uid',
  'resourceVersion',
  'selfLink',
  'generateName',
  'blockOwnerDeletion',
  'containerID',
  'imageID',
  'lastProbeTime',
  'lastHeartbeatTime',
  'hostIPs',
  'podIPs',
  'terminationMessagePath',
]);
const defaults: Record<string, unknown> = {
  terminationMessagePolicy: 'File',
  schedulerName: 'default-scheduler',
  dnsPolicy: 'ClusterFirst',
  enableServiceLinks: true,
  preemptionPolicy: 'PreemptLowerPriority',
  revisionHistoryLimit: 10,
  successThreshold: 1,
  priority: 0,
  protocol: 'TCP',
};
/** Their keys are the user's, and may be called anything. */
const verbatim = new Set(['data', 'labels', 'annotations', 'matchLabels']);

/** What Kubernetes adds to every pod. */
function isInjected(item: unknown): boolean {
  const { name, key, tolerationSeconds } = (item ?? {}) as Record<string, unknown>;
  return (
    String(name).startsWith('kube-api-access-') ||
    (tolerationSeconds === 300 && String(key).startsWith('node.kubernetes.io/'))
  );
}

/** Without bookkeeping and the defaults that never explain a fault. Empty values stay: `podSelector: {}` means all. */
export function withoutNoise(value: unknown): unknown {
  if (Array.isArray(value)) return value.filter((item) => !isInjected(item)).map(withoutNoise);
  if (typeof value !== 'object' || value === null) return value;
  const kept = Object.entries(value).filter(([key, item]) => !noise.has(key) && defaults[key] !== item);
  return Object.fromEntries(kept.map(([key, item]) => [key, verbatim.has(key) ? item : withoutNoise(item)]));
}

type Column = (object: KubeObject) => unknown;

function at(path: string, otherwise?: unknown): Column {
  return (object) => fieldAt(object, path) ?? otherwise;
}

function podStatus({ metadata, status }: Pod): unknown {
  if (metadata?.deletionTimestamp) return 'Terminating';
  const containers = [...(status?.initContainerStatuses ?? []), ...(status?.containerStatuses ?? [])];
  const reasons = containers.map(
    ({ state }) => state?.waiting?.reason ?? (state?.terminated?.exitCode ? state.terminated.reason : ''),
  );
  return status?.reason ?? reasons.find(Boolean) ?? status?.phase;
}

function conditions(object: KubeObject): unknown {
  const all = fieldAt(object, 'status.conditions');
  if (!Array.isArray(all)) return undefined;
  return (all as Condition[]).map((each) => `${each?.type}=${each?.status}`).join(',');
}

function images(object: KubeObject): unknown {
  const containers = fieldAt(object, 'spec.template.spec.containers') as { image?: string }[] | undefined;
  return containers?.map(({ image }) => image).join(',');
}

const statusesOf = (object: KubeObject) => (object as Pod).status?.containerStatuses ?? [];
const replicated = { READY: at('status.readyReplicas', 0), DESIRED: at('spec.replicas'), IMAGES: images };

const columns: Record<string, Record<string, Column>> = {
  Pod: {
    READY: (pod) =>
      `${statusesOf(pod).filter(({ ready }) => ready).length}/${(pod as Pod).spec?.containers?.length ?? 0}`,
    STATUS: (pod) => podStatus(pod as Pod),
    RESTARTS: (pod) => statusesOf(pod).reduce((sum, { restartCount = 0 }) => sum + restartCount, 0),
    NODE: at('spec.nodeName'),
  },
  Deployment: replicated,
  StatefulSet: replicated,
  ReplicaSet: replicated,
  DaemonSet: { READY: at('status.numberReady'), DESIRED: at('status.desiredNumberScheduled'), IMAGES: images },
  CronJob: { SCHEDULE: at('spec.schedule'), SUSPEND: at('spec.suspend'), SUCCEEDED: at('status.lastSuccessfulTime') },
  Service: { TYPE: at('spec.type'), PORTS: at('spec.ports'), SELECTOR: at('spec.selector') },
  ConfigMap: { KEYS: (object) => Object.keys(fieldAt(object, 'data') ?? {}).join(',') },
  Event: { OBJECT: at('involvedObject.name'), REASON: at('reason'), MESSAGE: at('message') },
};
const anyKind: Record<string, Column> = {
  PHASE: at('status.phase'),
  HEALTH: at('status.health.status'),
  CONDITIONS: conditions,
};

export function tableOf(objects: readonly KubeObject[], { now, redactor }: Gate): string {
  const kind = objects[0]?.kind;
  if (!kind) return 'There are none.';
  const nameOf = (object: KubeObject): string => qualifiedName(refOf(object));
  const shown = objects.toSorted((a, b) => compareText(nameOf(a), nameOf(b))).slice(0, MAX_ROWS);
  const age: Column = ({ metadata }) => metadata?.creationTimestamp && duration(ageOf(metadata.creationTimestamp, now));
  const used = Object.entries({ NAME: nameOf, ...(columns[kind] ?? anyKind), AGE: age }).filter(([, read]) =>
    shown.some((object) => read(object) !== undefined),
  );
  const cell = (value: unknown): string => clip(redactor.text(inline(withoutNoise(value) ?? '-')));
  return compact([
    count(objects.length, `${kind} object`),
    used.map(([title]) => title).join(' | '),
    ...shown.map((object) => used.map(([, read]) => cell(read(object))).join(' | ')),
    objects.length > MAX_ROWS && `[${objects.length - MAX_ROWS} more: give a namespace or labels]`,
  ]).join('\n');
}
