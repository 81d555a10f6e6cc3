import { pino } from 'pino';
import { expect, onTestFinished, vi } from 'vitest';
import { reportAlerts } from '../../incidents/testing/pipeline.ts';
import { temporaryStore } from '../../store/testing/temporary.ts';
import { startServer } from '../server.ts';

export const bearer = (token) => ({ authorization: `Bearer ${token}` });
export const until = (check) => vi.waitFor(check, { timeout: 10_000, interval: 5 });

/** The real server and database on a free port, with a stand-in for the investigation. */
export async function testServer({ access = { apiToken: () => 'api' }, ...options } = {}) {
  const { store, path } = await temporaryStore();
  const { url, stop } = await startServer({
    listen: { host: '127.0.0.1', port: 0 },
    access: { webhookToken: () => 'hook', users: [], ...access },
    store,
    clusters: [{ name: 'prod' }],
    channels: new Map(),
    investigate: reportAlerts,
    deadlines: { investigation: 120_000 },
    redact: [],
    log: pino({ enabled: false }),
    ...options,
  });
  onTestFinished(stop);
  const answer = async (response) => ({ status: response.status, ...(await response.json()) });
  const post = (body, headers = {}, sender = 'alertmanager') =>
    fetch(`${url}/webhook/${sender}`, { method: 'POST', body, headers: { ...bearer('hook'), ...headers } }).then(
      answer,
    );
  const get = (route, token = 'api') => fetch(url + route, { headers: bearer(token) }).then(answer);
  const admitted = () => until(async () => expect((await store.inbox.backlog()).waiting).toBe(0));
  async function incidents() {
    await admitted();
    return (await get('/api/v1/incidents')).items;
  }
  const metrics = async () => (await (await fetch(`${url}/metrics`)).text()).split('\n');
  return { url, path, store, stop, post, get, admitted, incidents, metrics };
}
