import { app, crashing, deployment, NOW, object, running, waiting } from '../../diagnose/testing/cluster.ts';
import { createRecall } from '../../knowledge/memory/recall.ts';
import { sourceOf } from '../../sources/files/objects.ts';
import { investigate } from '../investigate.ts';
import { learnDue } from '../learning/learner.ts';
import { withRecall } from '../recalled.ts';
import { MINUTE, openDesk } from './desk.ts';
import { firing } from './pipeline.ts';

export const DAY = 1440 * MINUTE;

const age = (at) => (NOW - at) / 1000;

function statusOf(fault) {
  if (fault === 'oom') return crashing(137, 'OOMKilled', 1, age(Date.now() - 5000));
  if (fault === 'pull') return waiting('ImagePullBackOff', 'Back-off pulling image: manifest unknown: not found');
  return running({ state: { running: { startedAt: new Date(Date.now() - DAY).toISOString() } } });
}

function objectsOf(name, { revisions, fault }) {
  const pods = [{ app: statusOf(fault) }];
  return deployment(
    name,
    ...revisions.map(({ at, memory, image, env }, index) => ({
      spec: app({ image, env, resources: { limits: { memory } } }),
      age: age(at),
      pods: index === revisions.length - 1 ? pods : [],
    })),
  );
}

/**
 * A desk whose investigations, recall and learning are the real ones, over Deployments that a test rolls out and
 * breaks. `estate.obstacle` makes reads of ReplicaSets unknown.
 */
export async function openEstate({ live = true, url = undefined } = {}) {
  const desk = await openDesk({ url });
  const apps = new Map();
  const firings = new Map();
  let source;
  let alter = (objects) => objects;

  function current() {
    const objects = [...apps].flatMap(([name, state]) => objectsOf(name, state));
    source ??= sourceOf([object('Namespace', 'shop'), ...alter(objects)], {
      name: 'prod',
      logs: [],
      complete: true,
      now: NOW,
    });
    return source;
  }

  const cluster = {
    name: 'prod',
    live,
    now: () => Date.now(),
    outage: () => undefined,
    get: (...args) => current().get(...args),
    logs: (...args) => current().logs(...args),
    kinds: (...args) => current().kinds(...args),
    list: async (query, ...rest) =>
      estate.obstacle && query.kind === 'ReplicaSet'
        ? { state: 'unknown', obstacle: estate.obstacle, reason: 'Cannot list replicasets.' }
        : current().list(query, ...rest),
  };
  const recalling = withRecall(cluster, createRecall({ store: desk.store, now: () => Date.now() }));
  desk.found = async (request) => (await investigate(request, { cluster: recalling })).report;

  function observe({ reason }) {
    throw new Error(reason);
  }

  function stateOf(name) {
    const first = { at: Date.now() - 90 * DAY, memory: '256Mi', image: 'shop/app:1' };
    if (!apps.has(name)) apps.set(name, { revisions: [first] });
    source = undefined;
    return apps.get(name);
  }

  const learning = { store: desk.store, clusters: [cluster], redact: [], expireAfter: 180 * DAY, observe };
  const estate = {
    desk,
    cluster,
    obstacle: undefined,
    learn: () => learnDue(learning, new AbortController().signal),
    entries: async () => (await desk.store.memory.list({ limit: 1000 })).items,
    /** `fault` is `oom`, `pull` or nothing. */
    suffer(name, fault?) {
      stateOf(name).fault = fault;
    },
    rollOut(name, change, fault?) {
      const state = stateOf(name);
      state.revisions = [...state.revisions.slice(-5), { ...state.revisions.at(-1), ...change, at: Date.now() }];
      state.fault = fault;
    },
    /** From now on the cluster holds what `change` makes of the Deployments' objects. */
    alter(change) {
      alter = change;
      source = undefined;
    },
    remove(name) {
      stateOf(name);
      apps.delete(name);
    },
    async pass(ms) {
      await desk.pass(ms);
      await estate.learn();
    },
    async fire(name, alertname = 'KubeDeploymentReplicasMismatch') {
      const alert = desk.begin(firing({ deployment: name, alertname }));
      stateOf(name);
      firings.set(name, [...(firings.get(name) ?? []), alert]);
      await desk.send(alert);
      await estate.learn();
    },
    async resolve(name, { learn = true } = {}) {
      await desk.send(...firings.get(name).map(desk.end));
      firings.delete(name);
      if (learn) await estate.learn();
    },
    /** Lowers the memory limit too far, and fires a minute later. */
    async starve(name) {
      estate.rollOut(name, { memory: '64Mi' }, 'oom');
      await estate.pass(MINUTE);
      await estate.fire(name);
      await estate.pass(2 * MINUTE);
    },
    /** Resolves 40 s after the change. */
    async mend(name, change = { memory: '256Mi' }, options = {}) {
      estate.rollOut(name, change);
      await estate.pass(40_000);
      await estate.resolve(name, options);
    },
  };
  return estate;
}
