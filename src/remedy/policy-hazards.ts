import { describeRef } from '../domain/objects.ts';
import type { Effect } from '../domain/proposals.ts';
import type { FieldChange } from '../domain/report.ts';

const workloads = new Set(['Deployment', 'StatefulSet', 'DaemonSet', 'ReplicaSet', 'Job', 'CronJob', 'Pod', 'Rollout']);
const storage = /^(PersistentVolume(Claim)?|StorageClass|VolumeSnapshot\w*)$/;
const access = /^((Cluster)?Role(Binding)?|Secret)$/;
/** One of these acts on a whole namespace, or on whatever it selects or deploys. */
const shared = /^(ResourceQuota|LimitRange|NetworkPolicy|Application(Set)?|Kustomization)$/;

/** By kind, the fields whose change the API server refuses, so that the object must be deleted and made again. */
const immutable: Record<string, RegExp> = {
  Deployment: /^spec\.selector\b/,
  DaemonSet: /^spec\.selector\b/,
  ReplicaSet: /^spec\.selector\b/,
  StatefulSet: /^spec\.(selector|serviceName|podManagementPolicy)\b/,
  Job: /^spec\.(selector|template|completions|completionMode)\b/,
  Pod: /^spec\.(?!(containers|initContainers)\[[^\]]*\]\.image$|tolerations|activeDeadlineSeconds)/,
  Service: /^spec\.(clusterIPs?|loadBalancerClass)\b/,
  ConfigMap: /^immutable$/,
};

function fieldHazard(kind: string, { path, from, to }: FieldChange): string | undefined {
  if (immutable[kind]?.test(path)) return 'changes an immutable field of';
  if (/^spec\.(replicas|maxReplicas|parallelism)$/.test(path) && to === '0') return 'scales to zero';
  if (path === 'spec.suspend' && to === 'true') return 'suspends';
  if (/^metadata\.(finalizers|ownerReferences)\b/.test(path)) return 'changes what deletes';
  const claims = /\b(volumeClaimTemplates|persistentVolumeClaim(RetentionPolicy)?)\b/.test(path);
  const wholeVolume = /\bvolumes(\[[^\]]*\])?$/.test(path) && /persistentVolumeClaim/.test(`${from} ${to}`);
  return claims || wholeVolume ? 'changes the storage of' : undefined;
}

function objectHazard({ object, action, fields }: Effect): string | undefined {
  const { kind, namespace } = object;
  if (action === 'delete') return 'deletes';
  if (storage.test(kind)) return 'changes storage, in';
  if (access.test(kind)) return 'changes access, in';
  const newNamespace = kind === 'Namespace' && action === 'create';
  if (shared.test(kind) || (!namespace && !newNamespace)) return 'can reach more than one service, through';
  if (action === 'create') return undefined;
  return fields.map((field) => fieldHazard(kind, field)).find(Boolean);
}

/** An object belongs to a service that has its name, or whose name begins or ends its own: `api`, `api-config`. */
function belongsTo(name: string, service: string): boolean {
  return name === service || name.startsWith(`${service}-`) || name.endsWith(`-${service}`);
}

function isOneService(effects: readonly Effect[]): boolean {
  const objects = effects.map(({ object }) => object);
  const places = new Set(objects.map(({ kind, name, namespace }) => (kind === 'Namespace' ? name : namespace)));
  const running = objects.filter(({ kind }) => workloads.has(kind));
  if (places.size > 1 || running.length > 1) return false;
  const [workload] = running;
  // A workload's own ConfigMap may have any name, if the patch shows the workload to refer to it.
  const changed = effects.find(({ object }) => object === workload)?.fields ?? [];
  const named = new Set(changed.flatMap(({ from, to }) => `${from} ${to}`.split(/[^\w.-]+/)));
  const parts = objects.filter(({ kind }) => kind !== 'Namespace');
  const owns = (service: string): boolean => parts.every(({ name }) => belongsTo(name, service) || named.has(name));
  return parts.length === 0 || (workload ? [workload] : parts).some(({ name }) => owns(name));
}

/** Why the effects are destructive, irreversible or for more than one service, as a clause. Undefined if none is so. */
export function hazardOf(effects: readonly Effect[]): string | undefined {
  for (const effect of effects) {
    const hazard = objectHazard(effect);
    if (hazard) return `it ${hazard} ${describeRef(effect.object)}`;
  }
  return isOneService(effects) ? undefined : 'it touches more than one service';
}
