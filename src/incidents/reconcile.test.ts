import { expect, it } from 'vitest';
import { activeAlerts } from '../sources/alertmanager/alertmanager.ts';
import { openHttpService } from '../sources/http.ts';
import { startReceiver } from '../sources/testing/receiver.ts';
import { reconcile } from './reconcile.ts';
import { MINUTE, openDesk } from './testing/desk.ts';
import { firing } from './testing/pipeline.ts';

const generatorURL = 'http://prometheus.example:9090/graph?g0.expr=up';
const api = firing({}, { generatorURL });
const watchdog = firing({ alertname: 'Watchdog' }, { generatorURL });

async function withAlertmanager() {
  const desk = await openDesk();
  const held = { alerts: [], uptime: '2026-01-01T00:00:00.000Z', code: 200 };
  const receiver = await startReceiver((response) => {
    const body = response.req.url.includes('/status') ? { uptime: held.uptime } : held.alerts;
    response.writeHead(held.code).end(JSON.stringify(body));
  });
  const ask = activeAlerts(openHttpService({ url: receiver.url, timeout: 5000 }));
  const alertmanager = (signal) => ask({ signal, onCall() {} });
  async function statesAfter(changes, ms = MINUTE) {
    Object.assign(held, changes);
    await desk.pass(ms);
    await reconcile({ cluster: 'prod', alertmanager }, new AbortController().signal, desk.options);
    await desk.pass(0);
    return (await desk.incidents()).map(({ state }) => state).reverse();
  }
  return { desk, statesAfter };
}

it('ends an alert that Alertmanager has let go, and leaves those of other senders', async () => {
  const { desk, statesAfter } = await withAlertmanager();
  const grafanas = firing({ deployment: 'web' }, { generatorURL: 'http://grafana.example/alerting/grafana/x/view' });
  await desk.send(api, grafanas, firing({ deployment: 'db' }));
  expect(await statesAfter({ alerts: [api] })).toEqual(['open', 'open', 'open']);
  expect(await statesAfter({ alerts: [watchdog] })).toEqual(['resolved', 'open', 'open']);
  expect(desk.events().at(-1)).toBe('resolved');
});

it('knows an alert that it never saw listed by the Prometheus that it came from', async () => {
  const { desk, statesAfter } = await withAlertmanager();
  await desk.send(api);
  expect(await statesAfter({ alerts: [] })).toEqual(['open']);
  expect(await statesAfter({ alerts: [watchdog] })).toEqual(['resolved']);
});

it('believes no Alertmanager that fails or has just restarted', async () => {
  const { desk, statesAfter } = await withAlertmanager();
  await desk.send(api);
  await statesAfter({ alerts: [api] });
  expect(await statesAfter({ alerts: [], code: 503 })).toEqual(['open']);
  expect(await statesAfter({ alerts: { data: [] }, code: 200 })).toEqual(['open']);
  expect(await statesAfter({ alerts: [watchdog], uptime: new Date(Date.now()).toISOString() })).toEqual(['open']);
  expect(await statesAfter({}, 10 * MINUTE)).toEqual(['resolved']);
});

it('expires an alert of which there is no word, but not one that is repeated or listed', async () => {
  const { desk, statesAfter } = await withAlertmanager();
  const [repeated, forgotten] = [firing({ deployment: 'web' }), firing({ deployment: 'db' })];
  await desk.send(api, repeated, forgotten);
  await statesAfter({ alerts: [api] }, 23 * 60 * MINUTE);
  await desk.send(repeated);
  expect(await statesAfter({}, 120 * MINUTE)).toEqual(['open', 'open', 'resolved']);
  await desk.send(forgotten);
  expect(await statesAfter({})).toEqual(['open', 'open', 'open']);
});
