import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { onTestFinished } from 'vitest';
import type { Notification } from '../../../src/domain/work.ts';
import { temporaryFolder } from '../../../src/store/testing/temporary.ts';
import { alertNumber, estate } from './crash-estate.ts';
import { cliPath } from './lookout.ts';

export interface Received {
  key: string;
  body: string;
  notification: Notification;
  /** False when the receiver never answered, so that the message is still owed. */
  taken: boolean;
}

/** One process, from its start to its end. */
export interface Life {
  /** Rejects if the process ends first. */
  url: Promise<string>;
  /** From now on the receiver answers none of its messages. */
  withhold(): void;
  /** Waits for `times` more 202s, 503s or unanswered messages. Rejects if the process ends first. */
  after(event: 'acknowledged' | 'refused' | 'withheld', times?: number): Promise<void>;
  /** Its senders stop after the request that they are making. */
  hush(): Promise<void>;
  /** Resolves with the exit code or the fatal signal. */
  end(signal: NodeJS.Signals): Promise<number | string>;
  log(): string;
}

export interface Fleet {
  /** Starts `lookout serve`, and senders that post to it without pause once it listens. */
  launch(senders?: number): Life;
  get(life: Life, route: string): Promise<Response>;
  /** The `serial` labels of the alerts that got a 202. */
  acknowledged: Set<string>;
  /** How many requests got each status. 0 stands for a broken connection. */
  answers: Map<number, number>;
  received: Received[];
}

/** Servers that share a database, with their senders and their receiver. All of it lasts for one test. */
export async function startFleet(storageUrl = 'sqlite:lookout.db'): Promise<Fleet> {
  const folder = temporaryFolder();
  const [webhookToken, apiToken] = [randomUUID(), randomUUID()];
  const acknowledged = new Set<string>();
  const answers = new Map<number, number>();
  const received: Received[] = [];
  const withheld = new Map<string, EventEmitter>();
  const unanswered: ReturnType<typeof alertNumber>[] = [];
  let serial = 0;

  const receiver = createServer(async (request, response) => {
    const body = await text(request).catch(() => undefined);
    if (!body) return;
    const sender = withheld.get(request.url ?? '');
    const key = String(request.headers['idempotency-key'] ?? '');
    received.push({ key, body, notification: JSON.parse(body), taken: !sender });
    if (sender) sender.emit('withheld');
    else response.end();
  });
  await once(receiver.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => receiver.close().closeAllConnections());
  const config = {
    server: { listen: '127.0.0.1:0', webhookToken, apiToken },
    storage: { url: storageUrl },
    notify: [{ type: 'webhook', url: `http://127.0.0.1:${(receiver.address() as AddressInfo).port}/\${LIFE}` }],
  };
  writeFileSync(join(folder, 'lookout.yaml'), JSON.stringify(config));
  writeFileSync(join(folder, 'estate.json'), JSON.stringify(estate()));

  /** As with Alertmanager, an alert is sent until it gets a 202, and each time to whichever server is up. */
  async function post(url: string, events: EventEmitter): Promise<void> {
    const alert = unanswered.shift() ?? alertNumber(++serial);
    const headers = { authorization: `Bearer ${webhookToken}` };
    const body = JSON.stringify({ alerts: [alert] });
    const response = await fetch(`${url}/webhook/alertmanager`, { method: 'POST', headers, body }).catch(() => null);
    await response?.text().catch(() => undefined);
    const status = response?.status ?? 0;
    answers.set(status, (answers.get(status) ?? 0) + 1);
    if (status === 202) {
      acknowledged.add(alert.labels.serial ?? '');
      events.emit('acknowledged');
      return;
    }
    unanswered.push(alert);
    if (status === 503) events.emit('refused');
    await sleep(50);
  }

  function launch(senders = 2): Life {
    const name = randomUUID();
    const args = [cliPath(), 'serve', '--config', 'lookout.yaml', '--from', 'estate.json'];
    const child = spawn(process.execPath, args, { cwd: folder, env: { HOME: folder, LIFE: name } });
    const events = new EventEmitter();
    const lines: string[] = [];
    const log = (): string => lines.slice(-15).join('\n');
    const ended = once(child, 'close').then(([code, signal]) => code ?? signal);
    const gone = ended.then((how) => Promise.reject(new Error(`lookout serve ended with ${how}:\n${log()}`)));
    const listening = new Promise<string>((resolve) => {
      createInterface(child.stderr).on('line', (line) => {
        lines.push(line);
        if (line.includes('"Listening on ')) resolve(JSON.parse(line).url);
      });
    });
    const url = Promise.race([listening, gone]);
    let sending = true;

    async function send(): Promise<void> {
      const target = await url;
      while (sending && child.exitCode === null && child.signalCode === null) await post(target, events);
    }

    function after(event: string, times = 1): Promise<void> {
      let left = times;
      return Promise.race([new Promise<void>((resolve) => events.on(event, () => --left === 0 && resolve())), gone]);
    }

    const sent = Promise.allSettled([url, ...Array.from({ length: senders }, send)]);
    async function end(signal: NodeJS.Signals): Promise<number | string> {
      child.kill(signal);
      await sent;
      return ended;
    }

    async function hush(): Promise<void> {
      sending = false;
      await sent;
    }

    onTestFinished(async () => void (await end('SIGKILL')));
    return { url, after, hush, end, log, withhold: () => withheld.set(`/${name}`, events) };
  }

  return {
    launch,
    get: async (life, route) => fetch((await life.url) + route, { headers: { authorization: `Bearer ${apiToken}` } }),
    acknowledged,
    answers,
    received,
  };
}
