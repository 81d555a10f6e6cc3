import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import { startReceiver } from '../../src/sources/testing/receiver.ts';
import { temporaryFolder } from '../../src/store/testing/temporary.ts';
import { cliPath } from './testing/lookout.ts';

const token = randomUUID();
const until = (check) => vi.waitFor(check, { timeout: 60_000, interval: 25 });

async function freeAddress() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return `127.0.0.1:${port}`;
}

async function launch([program, ...args], cwd, readyUrl) {
  const child = spawn(program, args, { cwd, stdio: ['ignore', 'ignore', 'pipe'] });
  onTestFinished(() => child.kill('SIGKILL'));
  let log = '';
  child.stderr.on('data', (chunk) => (log += chunk));
  await until(async () => expect((await fetch(readyUrl).catch(() => undefined))?.ok, log).toBe(true));
}

/** Debian's build reads its templates from a fixed folder, which it gets in a mount namespace of its own. */
function alertmanagerCommand() {
  if (existsSync('/usr/share/prometheus/alertmanager')) return ['prometheus-alertmanager'];
  const { LAB_DIR } = process.env;
  if (!LAB_DIR) throw new Error('This needs the lab\'s Alertmanager: lab/lab up && eval "$(lab/lab env)"');
  const script = 'mount -t overlay overlay -o "lowerdir=$0/deb/usr/share:/usr/share" /usr/share && exec "$@"';
  return ['unshare', '--mount', 'sh', '-c', script, LAB_DIR, join(LAB_DIR, 'sbin/prometheus-alertmanager')];
}

function alertmanagerConfig(url) {
  const hook = { url, http_config: { authorization: { credentials: token } } };
  const routes = [{ matchers: ['alertname="EndsUnheard"'], receiver: 'no-ends' }];
  return {
    route: { receiver: 'all', group_by: ['alertname'], group_wait: '20ms', group_interval: '100ms', routes },
    receivers: [
      { name: 'all', webhook_configs: [hook] },
      { name: 'no-ends', webhook_configs: [{ ...hook, send_resolved: false }] },
    ],
  };
}

async function startBoth() {
  const folder = temporaryFolder();
  const receiver = await startReceiver();
  const [listen, alertmanager] = [await freeAddress(), await freeAddress()];
  const write = (name, value) => writeFileSync(join(folder, name), JSON.stringify(value));
  write('alertmanager.yml', alertmanagerConfig(`http://${listen}/webhook/alertmanager`));
  write('cluster.json', { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'shop' } });
  write('lookout.yaml', {
    server: { listen, webhookToken: token, apiToken: `api-${token}` },
    clusters: [{ name: 'prod', alertmanager: { url: `http://${alertmanager}` } }],
    alerts: { reopenWithin: '8s' },
    notify: [{ type: 'webhook', url: receiver.url }],
    telemetry: { auditLog: 'audit.log' },
  });
  const flags = ['--config.file=alertmanager.yml', '--storage.path=data', '--cluster.listen-address='];
  const serve = [process.execPath, cliPath(), 'serve', '--config', 'lookout.yaml', '--from', 'cluster.json'];
  await Promise.all([
    launch(
      [...alertmanagerCommand(), ...flags, `--web.listen-address=${alertmanager}`],
      folder,
      `http://${alertmanager}/-/ready`,
    ),
    launch(serve, folder, `http://${listen}/readyz`),
  ]);

  async function post(url, body, headers) {
    const request = { method: 'POST', headers: { 'content-type': 'application/json', ...headers } };
    expect((await fetch(url, { ...request, body: JSON.stringify(body) })).ok).toBe(true);
  }
  return {
    toAlertmanager: (path, body) => post(`http://${alertmanager}/api/v2/${path}`, body),
    toLookout: (alerts) =>
      post(`http://${listen}/webhook/alertmanager`, { alerts }, { authorization: `Bearer ${token}` }),
    async incidents(name) {
      const reply = await fetch(`http://${listen}/api/v1/incidents`, {
        headers: { authorization: `Bearer api-${token}` },
      });
      return (await reply.json()).items.filter(({ subject }) => subject === `Alert ${name}`);
    },
    sent: (name) =>
      receiver.requests.map(({ json }) => json).filter(({ incident }) => incident.subject === `Alert ${name}`),
    listings: () => readFileSync(join(folder, 'audit.log'), 'utf8').split('/api/v2/alerts').length - 1,
  };
}

const begun = (alertname) => ({ labels: { alertname }, startsAt: new Date().toISOString() });
const ended = (alert) => ({ ...alert, endsAt: new Date().toISOString() });

it('makes one incident and at most 3 messages of 36 cycles, and finds an end that was never sent', async () => {
  const { toAlertmanager, toLookout, incidents, sent, listings } = await startBoth();
  const reaches = (name, state) => until(async () => expect(await incidents(name)).toMatchObject([{ state }]));

  async function flap() {
    for (let cycle = 0; cycle < 36; cycle++) {
      const alert = begun('QueueDeep');
      await toAlertmanager('alerts', [alert]);
      await reaches('QueueDeep', 'open');
      await toAlertmanager('alerts', [ended(alert)]);
      await reaches('QueueDeep', 'resolved');
    }
    await until(() =>
      expect(sent('QueueDeep').at(-1)).toMatchObject({ event: 'resolved', incident: { episodes: 36 } }),
    );
  }

  async function endUnheard() {
    const [unheard, silenced] = [begun('EndsUnheard'), begun('Silenced')];
    await toAlertmanager('alerts', [unheard, silenced]);
    await toLookout([begun('FromAScript')]);
    for (const name of ['EndsUnheard', 'Silenced', 'FromAScript']) await reaches(name, 'open');
    const before = listings();
    await until(() => expect(listings()).toBeGreaterThan(before));
    await toAlertmanager('silences', {
      matchers: [{ name: 'alertname', value: 'Silenced', isRegex: false }],
      startsAt: silenced.startsAt,
      endsAt: new Date(Date.now() + 600_000).toISOString(),
      createdBy: 'test',
      comment: 'A silenced alert is still firing.',
    });
    await toAlertmanager('alerts', [ended(unheard)]);
    await until(() => expect(sent('EndsUnheard').map(({ event }) => event)).toEqual(['report', 'resolved']));
  }

  await Promise.all([flap(), endUnheard()]);
  expect(await incidents('QueueDeep')).toMatchObject([{ state: 'resolved', episodes: 36 }]);
  expect(sent('QueueDeep').length).toBeLessThanOrEqual(3);
  expect(sent('QueueDeep').at(-1).report.findings).toMatchObject([
    { cause: 'rule-flapping', title: 'QueueDeep flaps: with "keep_firing_for: 5m" it would have fired 1 time, not 36' },
  ]);
  for (const name of ['Silenced', 'FromAScript']) expect(await incidents(name)).toMatchObject([{ state: 'open' }]);
}, 180_000);
