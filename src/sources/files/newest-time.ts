import type { KubeObject } from '../../domain/objects.ts';

type Tree = { [field: string]: Tree | true };

const run: Tree = { running: { startedAt: true }, terminated: { startedAt: true, finishedAt: true } };
const container: Tree = { state: run, lastState: run };

/** The fields that date something which has happened. Deadlines, expiries and schedules lie ahead, so are not here. */
const pastTimes: Tree = {
  metadata: { creationTimestamp: true, managedFields: { time: true } },
  firstTimestamp: true,
  lastTimestamp: true,
  eventTime: true,
  series: { lastObservedTime: true },
  spec: { renewTime: true, acquireTime: true },
  status: {
    conditions: { lastTransitionTime: true, lastUpdateTime: true, lastProbeTime: true, lastHeartbeatTime: true },
    containerStatuses: container,
    initContainerStatuses: container,
    ephemeralContainerStatuses: container,
    startTime: true,
    completionTime: true,
    lastScheduleTime: true,
    lastSuccessfulTime: true,
    lastScaleTime: true,
  },
};

function newestIn(value: unknown, tree: Tree | true): number {
  if (tree === true) return (typeof value === 'string' && Date.parse(value)) || 0;
  if (typeof value !== 'object' || value === null) return 0;
  let newest = 0;
  if (Array.isArray(value)) for (const item of value) newest = Math.max(newest, newestIn(item, tree));
  else for (const field in tree) newest = Math.max(newest, newestIn(Reflect.get(value, field), tree[field] ?? {}));
  return newest;
}

/** The closest that the objects come to the moment of their capture, or 0 when they hold no time. */
export function newestTime(objects: Iterable<KubeObject>): number {
  let newest = 0;
  for (const object of objects) newest = Math.max(newest, newestIn(object, pastTimes));
  return newest;
}
