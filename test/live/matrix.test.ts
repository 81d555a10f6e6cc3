import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { hostile } from '../../src/channels/matrix/testing/cards.ts';
import { apply, createNamespace, deleteNamespace, kubectl, lab, until } from './testing/lab.ts';
import { startServer } from './testing/lookout.ts';
import { startSynapse } from './testing/synapse.ts';
import { deployment } from './testing/workloads.ts';

const folder = mkdtempSync(join(tmpdir(), 'lookout-matrix-'));
let namespace;
let synapse;
let server;
let ops;
let room;
let posted;
let control;

/** Passes requests on to Synapse, and keeps back its answers to sends: Lookout cannot know that they arrived. */
const forgetful = createServer((incoming, outgoing) => {
  const { method, headers } = incoming;
  const onward = request(synapse.url + incoming.url, { method, headers }, (answer) =>
    method === 'PUT' ? answer.resume() : answer.pipe(outgoing.writeHead(answer.statusCode, answer.headers)),
  );
  incoming.pipe(onward.on('error', () => outgoing.destroy()));
});

async function loadRules(...rules) {
  const file = join(folder, 'matrix.yaml');
  writeFileSync(file, stringify({ groups: [{ name: 'matrix', interval: '2s', rules }] }));
  await lab('rules', file);
}

async function serve(url, token) {
  const match = { labels: { namespace } };
  server = await startServer({
    // The lab's own rules wait longer, and would keep the incident open.
    alerts: {
      ignore: ['KubePodCrashLooping', 'KubePodNotReady', 'KubeDeploymentReplicasMismatch'].map((alertname) => ({
        alertname,
      })),
    },
    storage: { url: `sqlite:${join(folder, 'lookout.db')}` },
    notify: [{ type: 'matrix', url, token, room, match, prefix: '[SRE-Agent]', users: [{ id: ops.id }] }],
  });
  await lab('webhook', `${server.url}/webhook/alertmanager`, server.webhookToken);
}

const relation = ({ content }) => content['m.relates_to'];
const fromLookout = async () => (await ops.messages(room)).filter(({ sender }) => sender !== ops.id);

function message(what, matches) {
  return until(what, async () => (await fromLookout()).find(matches), 90).catch((cause) => {
    throw new Error(`Did not get ${what}. lookout serve said:\n${server.log().slice(-4000)}`, { cause });
  });
}

async function deployHealthy() {
  const failed = `kube_pod_container_status_last_terminated_reason{namespace="${namespace}",reason="Error"}`;
  const labels = { severity: 'critical', deployment: 'api' };
  await Promise.all([
    loadRules({ alert: 'ContainerExits', expr: `sum by (namespace) (${failed}) > 0`, labels }),
    apply(namespace, deployment('api', { command: ['sleep', '3600'] })),
  ]);
  await kubectl(namespace, 'rollout', 'status', 'deploy/api', '--timeout=120s');
}

beforeAll(async () => {
  namespace = await createNamespace('matrix');
  [synapse] = await Promise.all([startSynapse(), deployHealthy()]);
  const bot = await synapse.register('lookout');
  ops = await synapse.register('ops');
  room = await ops.createRoom({ invite: [bot.id], power_level_content_override: { notifications: { room: 0 } } });
  await once(forgetful.listen(0, '127.0.0.1'), 'listening');
  await serve(`http://127.0.0.1:${forgetful.address().port}`, bot.token);

  await apply(namespace, deployment('api', { command: ['sh', '-c', `echo 'FATAL: ${hostile}'; exit 1`] }));
  const root = await message('the first report', () => true);
  server.kill();
  await server.stop();
  const thread = { rel_type: 'm.thread', event_id: root.event_id };
  await ops.send(room, { msgtype: 'm.text', body: 'Why does api keep crashing?', 'm.relates_to': thread });

  // With a new login, the homeserver no longer knows the first send's transaction.
  await serve(synapse.url, (await bot.logInAgain()).token);
  await message('the answer', (each) => relation(each)?.rel_type === 'm.thread');
  await kubectl(namespace, 'rollout', 'undo', 'deploy/api');
  await message(
    'the recovery',
    (each) => relation(each)?.rel_type === 'm.thread' && /Resolved/.test(each.content.body),
  );
  await message('the edit', ({ content }) => /Resolved/.test(content['m.new_content']?.body));
  posted = await fromLookout();
  control = await bot.send(room, { msgtype: 'm.text', body: '@room', 'm.mentions': { room: true } });
});

afterAll(async () => {
  await server?.stop();
  forgetful.close().closeAllConnections();
  await Promise.all([synapse?.stop(), lab('webhook', 'off'), loadRules(), deleteNamespace(namespace)]);
  rmSync(folder, { recursive: true });
});

const inThread = () => posted.filter((each) => relation(each)?.rel_type === 'm.thread');

test('the alert makes one thread, though Lookout was killed before it knew that the post had arrived', () => {
  const [root] = posted;
  expect(root.content.body).toContain(`🔴 [SRE-Agent] ${namespace}/api is restarting`);
  expect(posted.filter((each) => !relation(each))).toEqual([root]);
  expect(inThread().map((each) => relation(each).event_id)).toEqual([root.event_id, root.event_id]);
  expect(server.log()).toMatch(/"attempt":2,"delivery":\{"outcome":"sent"/);
});

test('a question asked while Lookout was down gets one cited answer, and the recovery follows it', () => {
  expect(inThread().map(({ content }) => content.body)).toEqual([
    expect.stringMatching(/\[(e\d+)[^\]]*\].*\n\1: kubectl /is),
    expect.stringMatching(/^🟢 \[SRE-Agent\] Resolved/),
  ]);
});

test('the hostile log line is shown as text, and highlights nobody', async () => {
  const { formatted_body } = posted[0].content;
  expect(formatted_body).toContain('&lt;!channel&gt; &lt;img src=x&gt; **bold**');
  expect(formatted_body).not.toMatch(/<img|href="https:\/\/evil/);
  expect(await ops.highlights()).toEqual([control]);
});
