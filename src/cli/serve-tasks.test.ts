import { expect, onTestFinished, test } from 'vitest';
import { handle } from '../incidents/chat/handle.ts';
import { keep, wishesIn } from '../incidents/chat/hear.ts';
import { said, users } from '../incidents/chat/testing/talk.ts';
import { admitAlerts } from '../incidents/intake.ts';
import { defaultPolicy } from '../incidents/policy.ts';
import { sweepAlertName } from '../incidents/special-alerts.ts';
import { firing } from '../incidents/testing/pipeline.ts';
import { openStore } from '../store/store.ts';
import { defaultConfig } from './config/defaults.ts';
import { openBoard } from './serve-tasks.ts';

const clusters = [{ name: 'eu' }, { name: 'us' }];
const notify = [
  { type: 'slack', name: 'sre', channel: 'C1' },
  { type: 'slack', name: 'flows', channel: 'C2' },
  { type: 'webhook', name: 'hook' },
];
const agents = { investigator: { channel: 'sre' }, automation: { channel: 'flows' }, robot: { channel: 'hook' } };
const routes = new Map([
  ['slack:C1', { chat: true }],
  ['slack:C2', { chat: true }],
  ['webhook-1', { chat: false }],
]);

async function board() {
  const store = await openStore('sqlite::memory:');
  onTestFinished(() => store.close());
  const parts = { store, clusters, routes, channels: [], telemetry: { observe() {} } };
  return openBoard({ ...defaultConfig('.'), notify, agents }, parts);
}

test.each([
  [{}, 'investigator', { channel: 'slack:C1' }],
  [{ agent: 'automation' }, 'automation', { channel: 'slack:C2' }],
  [{ agent: 'robot' }, 'robot', null],
  [{ chat: { channel: 'slack:C2', thread: 't' } }, 'automation', { channel: 'slack:C2', thread: 't' }],
])('%j goes to %s, and is shown in %j', async (asked, agent, chat) => {
  const { desk, store } = await board();
  const { id } = await desk.add({ request: 'Go on.', ...asked }, { name: 'ops', can: ['ask'] });
  expect(await store.tasks.record(id)).toMatchObject({ task: { agent }, chat });
});

test("words in the thread of a fleet's morning report are a question to all clusters", async () => {
  const { desk, store } = await board();
  const [channel, now] = ['slack:C2', Date.now()];
  const sweep = { ...firing(), labels: { alertname: sweepAlertName } };
  await store.transact((tx) => admitAlerts(tx, [sweep], { clusters, channels: [], policy: defaultPolicy, now }));
  const whole = (await store.incidents.list({ limit: 9 })).items.find(({ cluster }) => cluster === '');
  const [event] = await store.transact(async (tx) => {
    await tx.threads.putMessage(channel, 'root', { incidentId: whole.id, revision: 1 });
    await keep(tx, channel, wishesIn([said('could you open a PR for it?')], users, []), now);
    return tx.chatEvents.claim(channel, { limit: 1, now, until: now + 60_000 });
  });
  await handle(event, new AbortController().signal, { store, users, tasks: desk, clusters, redact: [], observe() {} });
  const [{ id }] = (await desk.list({ limit: 1 })).items;
  expect(await store.tasks.record(id)).toMatchObject({
    task: { kind: 'question', agent: 'investigator', clusters: ['eu', 'us'] },
    chat: { channel, thread: 'root' },
  });
});
