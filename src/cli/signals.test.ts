import { expect, it } from 'vitest';
import { startReceiver } from '../sources/testing/receiver.ts';
import { configSchema } from './config/schema.ts';
import { prometheusFlag } from './flags.ts';
import { openCluster, openSignals } from './wiring.ts';

const up = { type: 'promql', expr: 'up' };
const context = () => ({ signal: new AbortController().signal, onCall: () => {} });
const configOf = (url) => configSchema('.').parse({ clusters: [{ name: 'prod', prometheus: { url, token: 'own' } }] });

it('sends configured credentials to the configured Prometheus, and never to that of the flag', async () => {
  const { url, requests } = await startReceiver();
  for (const flags of [{}, { prometheus: `${url}/flag` }]) {
    const { signals, close } = await openSignals(configOf(url), flags);
    await signals(up, 0, context());
    close();
  }
  expect(requests.map(({ url, headers }) => [url.split('?')[0], headers.authorization])).toEqual([
    ['/api/v1/query', 'Bearer own'],
    ['/flag/api/v1/query', undefined],
  ]);
});

it('asks about a file only with the flag', async () => {
  const { url, requests } = await startReceiver();
  const from = ['scenarios/memory-leak-in-log/recording.json.gz'];
  for (const flags of [{ from }, { from, prometheus: `${url}/flag` }]) {
    const { cluster } = await openCluster(configOf(url), flags);
    await cluster.signals?.(up, cluster.now(), context());
    cluster.close();
  }
  expect(requests.map(({ url }) => url.split('?')[0])).toEqual(['/flag/api/v1/query']);
});

it('refuses an address without a scheme', () => {
  expect(() => prometheusFlag().parseArg('localhost:9090', '')).toThrow('must be a URL that starts with http(s)://');
});
