// lane: side
import { execFileSync, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import { botUser, shownText, startSlack } from '../../src/channels/slack/testing/fake-slack.ts';
import { firing, resolved } from '../../src/incidents/testing/pipeline.ts';
import { temporaryFolder } from '../../src/store/testing/temporary.ts';
import { cliPath } from './testing/lookout.ts';

const until = (check) => vi.waitFor(check, { timeout: 40_000, interval: 50 });

const image = 'registry.example.com/api:2';
const waiting = { reason: 'ImagePullBackOff', message: `Back-off pulling image "${image}": not found <!channel>` };
const pod = {
  apiVersion: 'v1',
  kind: 'Pod',
  metadata: { name: 'api', namespace: 'shop', uid: 'u1', creationTimestamp: '2026-01-01T09:00:00Z' },
  spec: { nodeName: 'node-1', containers: [{ name: 'api', image }] },
  status: {
    phase: 'Pending',
    containerStatuses: [{ name: 'api', image, ready: false, restartCount: 0, state: { waiting } }],
  },
};
const alert = { ...firing(), labels: { alertname: 'PodNotReady <!channel> @here', namespace: 'shop', pod: 'api' } };

function certificateIn(folder) {
  const key = '-newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -keyout key.pem';
  const command = `req -x509 ${key} -subj /CN=test -out ca.pem -addext subjectAltName=IP:127.0.0.1`;
  execFileSync('openssl', command.split(' '), { cwd: folder, stdio: 'ignore' });
  return { key: readFileSync(join(folder, 'key.pem')), cert: readFileSync(join(folder, 'ca.pem')) };
}

it('takes an alert through a thread, a question and its recovery, with a private authority', async () => {
  const cwd = temporaryFolder();
  const slack = await startSlack({ tls: certificateIn(cwd), now: Date.now });
  const { url, token, appToken } = slack;
  const server = { listen: '127.0.0.1:0', webhookToken: randomUUID(), apiToken: randomUUID() };
  const notify = [{ type: 'slack', url, token, appToken, caFile: 'ca.pem', channel: 'C1', users: [{ id: 'U1' }] }];
  writeFileSync(join(cwd, 'lookout.yaml'), JSON.stringify({ server, notify }));
  writeFileSync(join(cwd, 'pod.json'), JSON.stringify(pod));
  const flags = ['serve', '--config', 'lookout.yaml', '--from', 'pod.json'];
  const child = spawn(process.execPath, [cliPath(), ...flags], { cwd, env: { HOME: cwd } });
  onTestFinished(() => void child.kill('SIGKILL'));
  let log = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (log += chunk));
  const address = await until(() => /Listening on ([^"]+)/.exec(log)?.[1] ?? expect.fail(log));
  // As Alertmanager does, it tries again: the server may close an idle connection just as it is reused.
  const send = (...alerts) =>
    until(async () => {
      const headers = { authorization: `Bearer ${server.webhookToken}` };
      const request = { method: 'POST', headers, body: JSON.stringify({ alerts }) };
      expect((await fetch(`${address}/webhook/alertmanager`, request)).status).toBe(202);
    });
  await until(() => expect(slack.sockets, log).toHaveLength(1));

  slack.faults.push({ method: 'chat.postMessage', after: true, drop: true });
  await send(alert);
  await until(() => expect(slack.calls, log).toContain('conversations.history'));
  const [root] = slack.messages;
  await until(() => expect(shownText(root), log).toContain(image));

  const text = `<@${botUser}> why pod api in shop?`;
  const question = { channel: 'C1', user: 'U1', text, ts: slack.stamp(), thread_ts: root.ts };
  const envelopes = ['message', 'app_mention'].map((type) => slack.event({ ...question, type }));
  await until(() => expect(slack.acks, log).toEqual(envelopes));
  await until(() => expect(slack.messages.slice(1).map(shownText).join(), log).toContain(image));

  await send(resolved(alert));
  await until(() => expect(shownText(root), log).toMatch(/^🟢/));
  await until(() => expect(shownText(slack.messages.at(-1)), log).toMatch(/^🟢/));
  child.kill('SIGTERM');
  expect(await once(child, 'close')).toEqual([0, null]);
  expect(slack.messages.map(({ thread_ts }) => thread_ts)).toEqual([undefined, root.ts, root.ts]);
  expect(slack.messages.flatMap(({ effects }) => effects)).toEqual([]);
  for (const secret of [token, appToken]) expect(log).not.toContain(secret);
});
