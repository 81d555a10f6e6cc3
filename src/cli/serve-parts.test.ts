import { randomUUID } from 'node:crypto';
import { expect, it, onTestFinished, vi } from 'vitest';
import { startReceiver } from '../sources/testing/receiver.ts';
import { openAlertmanagers } from './serve-parts.ts';

function open(sources, url) {
  const telemetry = { called: vi.fn(), sourceChanged: vi.fn() };
  const config = { clusters: [{ name: 'prod', alertmanager: { url, timeout: 10_000 } }], redact: { patterns: [] } };
  const { alertmanagers, close } = openAlertmanagers(sources, config, telemetry);
  onTestFinished(close);
  return { alertmanagers, ...telemetry };
}

it("tells of an Alertmanager's calls and its failure, without its URL", async () => {
  const { url } = await startReceiver((response) => response.writeHead(503).end('starting'));
  const { alertmanagers, called, sourceChanged } = open([{ name: 'prod', live: true }], `${url}/${randomUUID()}`);
  await alertmanagers.get('prod')(new AbortController().signal);
  expect(called.mock.calls).toEqual([
    [
      { source: 'alertmanager', method: 'GET', path: '/api/v2/status', status: 503, ms: expect.any(Number) },
      { cluster: 'prod' },
    ],
  ]);
  expect(sourceChanged.mock.calls).toEqual([['prod', 'alertmanager', 'Alertmanager answered 503: starting']]);
});

it("never asks one cluster's Alertmanager about another", () => {
  expect(open([{ name: 'staging', live: true }], 'http://alertmanager.test').alertmanagers.size).toBe(0);
});
