import { apiVersionOf, builtIn } from '../../domain/kinds.ts';
import { investigate } from '../../incidents/investigate.ts';
import { sourceOf } from '../../sources/files/objects.ts';

export const NOW = Date.parse('2026-03-01T12:00:00Z');

/** The time that many seconds before NOW. */
export const ago = (seconds) => new Date(NOW - seconds * 1000).toISOString().replace('.000', '');

/** An object of a built-in kind in namespace `shop`, a day old. */
export function object(kind, name, { metadata = {}, ...rest } = {}) {
  const namespace = builtIn[kind].namespaced ? { namespace: 'shop' } : {};
  return {
    apiVersion: apiVersionOf(builtIn[kind]),
    kind,
    metadata: { name, ...namespace, uid: `uid-${kind}-${name}`, creationTimestamp: ago(86_400), ...metadata },
    ...rest,
  };
}

export const ownedBy = (owner) => [
  {
    apiVersion: owner.apiVersion,
    kind: owner.kind,
    name: owner.metadata.name,
    uid: owner.metadata.uid,
    controller: true,
  },
];

/** Container statuses. */
export const running = (more = {}) => ({
  ready: true,
  started: true,
  restartCount: 0,
  state: { running: { startedAt: ago(600) } },
  ...more,
});
export const waiting = (reason, message?) => ({
  ready: false,
  restartCount: 0,
  state: { waiting: { reason, message } },
});
export const exited = (exitCode, reason = 'Error', lived = 1, endedAgo = 20) => ({
  terminated: { exitCode, reason, startedAt: ago(endedAgo + lived), finishedAt: ago(endedAgo) },
});
export const crashing = (...exit: Parameters<typeof exited>) => ({
  ...waiting('CrashLoopBackOff'),
  restartCount: 5,
  lastState: exited(...exit),
});

/** A pod whose containers have these statuses, by name; the others are running. */
export function pod(name, spec, statuses = {}, { metadata = {}, status = {} } = {}) {
  const of = (containers) => containers?.map((each) => ({ name: each.name, ...(statuses[each.name] ?? running()) }));
  const containerStatuses = of(spec.containers);
  const ready = containerStatuses.every((each) => each.ready);
  return object('Pod', name, {
    metadata: { creationTimestamp: ago(600), ...metadata },
    spec: { nodeName: 'node-1', ...spec },
    status: {
      phase: containerStatuses.some((each) => each.state?.waiting && !each.lastState) ? 'Pending' : 'Running',
      conditions: [{ type: 'Ready', status: ready ? 'True' : 'False', lastTransitionTime: ago(600) }],
      containerStatuses,
      initContainerStatuses: of(spec.initContainers),
      ...status,
    },
  });
}

/**
 * A Deployment with its ReplicaSets and pods. Each revision is `{spec, age, pods}`, oldest first, where `pods` lists
 * each pod's container statuses. Pods are named `NAME-rREVISION-INDEX`.
 */
export function deployment(name, ...revisions) {
  const labels = { app: name };
  const template = (spec, more = {}) => ({ metadata: { labels: { ...labels, ...more } }, spec });
  const replicas = Math.max(...revisions.map(({ pods = [] }) => pods.length));
  const owner = object('Deployment', name, {
    spec: { replicas, selector: { matchLabels: labels }, template: template(revisions.at(-1).spec) },
    status: { replicas },
  });
  const history = revisions.flatMap(({ spec, age = 600, pods = [], annotations = {} }, index) => {
    const hash = { 'pod-template-hash': `r${index + 1}` };
    const metadata = { labels: { ...labels, ...hash }, creationTimestamp: ago(age) };
    const set = object('ReplicaSet', `${name}-r${index + 1}`, {
      metadata: {
        ...metadata,
        ownerReferences: ownedBy(owner),
        annotations: { 'deployment.kubernetes.io/revision': `${index + 1}`, ...annotations },
      },
      spec: { template: template(spec, hash) },
    });
    const inSet = { metadata: { ...metadata, ownerReferences: ownedBy(set) } };
    return [set, ...pods.map((statuses, n) => pod(`${set.metadata.name}-${n}`, spec, statuses, inSet))];
  });
  const ready = history.filter(({ status }) => status?.conditions[0].status === 'True').length;
  return [{ ...owner, status: { replicas, readyReplicas: ready } }, ...history];
}

/** A pod spec with one container, `app`. */
export const app = (container = {}, spec = {}) => ({
  containers: [{ name: 'app', image: 'shop/app:1', ...container }],
  ...spec,
});

export function service(name, selector, spec = {}) {
  return object('Service', name, { spec: { selector, ports: [{ port: 80 }], ...spec } });
}

let events = 0;

/** An event about `Kind/name`. */
export function event(about, reason, message, more = {}) {
  const [kind, name] = about.split('/');
  events += 1;
  return object('Event', `${name}.${events}`, {
    involvedObject: { kind, name, namespace: 'shop' },
    type: 'Warning',
    reason,
    message,
    count: 9,
    firstTimestamp: ago(500),
    lastTimestamp: ago(21),
    ...more,
  });
}

/** The log of `pod/container`, one line a second up to 20 s before NOW. */
export function log(of, texts, previous = false) {
  const [name, container = 'app'] = of.split('/');
  const query = { type: 'logs', namespace: 'shop', pod: name, container, previous };
  return { query, lines: texts.map((text, index) => ({ at: ago(20 + texts.length - index), text })) };
}

/**
 * Runs the whole pipeline over these objects and logs. What is not given is absent, unless `complete` is false.
 * `target` is `kind/name`; by default it is namespace `shop`.
 */
export async function reportOn(items, { target = '', alerts = [], complete = true, wrap = (source) => source } = {}) {
  const all = items.flat();
  const objects = [object('Namespace', 'shop'), ...all.filter((item) => !item.query)];
  const cluster = wrap(sourceOf(objects, { name: 'test', logs: all.filter((item) => item.query), complete, now: NOW }));
  const [kind, name] = target.split('/');
  const asked = name
    ? { type: 'object', kind, name, namespace: 'shop' }
    : { type: kind || 'namespace', namespace: 'shop' };
  return (await investigate({ targets: alerts.length ? [] : [asked], alerts }, { cluster })).report;
}

/** The warnings and worse, each as `cause Kind/name`. */
export function problems(report) {
  return report.findings
    .filter(({ severity }) => severity !== 'info')
    .map(({ cause, object }) => `${cause} ${object.kind}/${object.name}`);
}

/** For `wrap`: makes every read of these kinds unknown. */
export function blocking(obstacle, ...kinds) {
  const refusal = (query) => ({ state: 'unknown', obstacle, reason: `Cannot read ${query.kind}.` });
  return (source) =>
    new Proxy(source, {
      get: (target, key) => {
        const value = target[key];
        if (typeof value !== 'function') return value;
        return (query, ...rest) =>
          kinds.includes(query?.kind) ? Promise.resolve(refusal(query)) : value.call(target, query, ...rest);
      },
    });
}
