import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { z } from 'zod';
import { lab } from './lab.ts';
import { lock } from './locks.ts';

const Notification = z.object({ status: z.literal('firing'), commonLabels: z.record(z.string(), z.string()) });

/** The body that the lab's Alertmanager sends for that alert. The lab's webhook is off afterwards. */
export async function captureAlert(name: string, namespace: string): Promise<unknown> {
  const release = await lock('webhook');
  const server = createServer(async (request, response) => {
    const body = await json(request).catch(() => undefined);
    response.end();
    const labels = Notification.safeParse(body).data?.commonLabels;
    if (labels?.alertname === name && (labels.namespace ?? namespace) === namespace) server.emit('alert', body);
  });
  try {
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const arrival = once(server, 'alert', { signal: AbortSignal.timeout(240_000) }).catch(() => undefined);
    await lab(['webhook', `http://127.0.0.1:${(server.address() as AddressInfo).port}/`]);
    const [body] = (await arrival) ?? [];
    if (!body) throw new Error(`Alertmanager sent no ${name} for namespace ${namespace} within 4 minutes.`);
    return body;
  } finally {
    server.close().closeAllConnections();
    await lab(['webhook', 'off']).finally(release);
  }
}
