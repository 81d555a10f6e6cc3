import { onTestFinished } from 'vitest';
import { app, crashing, deployment, NOW, object } from '../../../diagnose/testing/cluster.ts';
import { sourceOf } from '../../../sources/files/objects.ts';
import { openStore } from '../../../store/store.ts';
import { digestOf } from '../../conclude.ts';
import { admitAlerts } from '../../intake.ts';
import { investigate } from '../../investigate.ts';
import { defaultPolicy } from '../../policy.ts';
import { perform } from '../../runs/perform.ts';
import { settle } from '../../runs/settle.ts';
import { firing } from '../../testing/pipeline.ts';
import { handle } from '../handle.ts';
import { keep, wishesIn } from '../hear.ts';

const limited = (memory) => app({ resources: { limits: { memory } } });
const objects = deployment(
  'api',
  { spec: limited('256Mi'), age: 86_400, pods: [] },
  { spec: limited('64Mi'), age: 300, pods: [{ app: crashing(137, 'OOMKilled') }] },
);
export const cluster = sourceOf([object('Namespace', 'shop'), ...objects], {
  name: 'prod',
  logs: [],
  complete: true,
  now: NOW,
});

export const users = [
  { id: 'ada', can: ['ask', 'curate'] },
  { id: 'ops', can: ['approve'] },
];

let serial = 0;
export function said(text, rest = {}) {
  return { type: 'message', id: `e${++serial}`, user: 'ada', thread: 'root', text, mentionsLookout: false, ...rest };
}

export function pressed(action, rest = {}) {
  return { type: 'action', id: `e${++serial}`, user: 'ada', message: 'root', action, ...rest };
}

export const claim = () => ({ limit: 100, now: Date.now(), until: Date.now() + 3_600_000 });
const running = new AbortController().signal;

/** A reported incident whose thread begins with the message `root`, and each step of a conversation by itself. */
export async function openTalk({ url = 'sqlite::memory:', model = undefined } = {}) {
  const { report } = await investigate({ targets: [], alerts: [firing()] }, { cluster });
  const occasion = () => ({ channels: [], policy: defaultPolicy, now: Date.now() });
  const options = () => ({
    ...{ store: talk.store, clusters: [cluster], investigate, redact: [], users, model, hasModel: Boolean(model) },
    deadlines: { investigation: 60_000 },
    observe: (activity) => talk.activities.push(activity),
  });
  const talk = {
    store: await openStore(url),
    report,
    incident: '',
    activities: [],
    async restart() {
      await talk.store.close();
      talk.store = await openStore(url);
      await talk.store.recover(Date.now());
    },
    hear: (...events) => talk.store.transact((tx) => keep(tx, 'chat', wishesIn(events, users, []), Date.now())),
    claim: () => talk.store.transact(({ chatEvents }) => chatEvents.claim('chat', claim())),
    handle: (event) => handle(event, running, options()),
    async work() {
      for (const event of await talk.claim()) await talk.handle(event);
    },
    async run() {
      for (const claimed of await talk.store.transact(({ runs }) => runs.claim(claim(), 4))) {
        const result = await perform(await talk.store.runs.get(claimed.id), { signal: running }, options());
        await talk.store.transact((tx) => settle(tx, { claimed, result, stopping: false }, occasion()));
      }
    },
    /** Empties the outbox. */
    replies: () =>
      talk.store.transact(async ({ outbox }) => {
        const cards = [];
        for (let [next] = await outbox.claim('chat', claim()); next; [next] = await outbox.claim('chat', claim())) {
          cards.push(next.notification.card);
          await outbox.complete(next);
        }
        return cards;
      }),
    async say(...events) {
      await talk.hear(...events);
      await talk.work();
      await talk.run();
      await talk.work();
      return talk.replies();
    },
    headlines: async (...events) => (await talk.say(...events)).map(({ headline }) => headline),
    revise: (next) =>
      talk.store.transact(async ({ incidents }) => {
        const head = await incidents.head(talk.incident);
        await incidents.putReport(head.id, next, Date.now());
        await incidents.save({ ...head, revision: next.revision, digest: digestOf(next), told: 'open' }, Date.now());
      }),
  };
  onTestFinished(() => talk.store.close());
  await talk.store.transact((tx) => admitAlerts(tx, [firing()], { ...occasion(), clusters: [{ name: 'prod' }] }));
  talk.incident = (await talk.store.incidents.list({ limit: 1 })).items[0].id;
  await talk.revise(report);
  await talk.store.transact(async ({ threads, queue }) => {
    await queue.drop(talk.incident);
    await threads.putMessage('chat', 'root', { incidentId: talk.incident, revision: 1 });
  });
  return talk;
}
