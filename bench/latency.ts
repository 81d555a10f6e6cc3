// Lookout against the kubectl commands that a person would run, on one broken rollout. See docs/performance.md.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../src/domain/errors.ts';
import type { Report } from '../src/domain/report.ts';
import { createNamespace, deleteNamespace, labPath } from '../test/live/testing/lab.ts';
import { type RunningServer, startServer } from '../test/live/testing/lookout.ts';
import { breakWebLiveness, deployWeb, untilWaiting } from '../test/live/testing/workloads.ts';
import { diagnoseByHand } from './lib/by-hand.ts';
import { type CliRun, measureCli } from './lib/cli.ts';
import { percentile, publish, timed } from './lib/figures.ts';

interface Round {
  byHandMs: number;
  cli: CliRun;
  webhook: { ms: number; apiCalls: number };
}

const roundCount = 30;

/** A fast wrong answer must not count. */
function assertDiagnosed({ findings: [finding], summary }: Report): void {
  const right = finding?.cause === 'liveness-probe-failing' && finding.change?.fields[0]?.to === '/healthz';
  assert.ok(right, `The report does not name the probe and its change: ${summary}`);
}

async function investigate(namespace: string): Promise<CliRun> {
  const identity = ['--kubeconfig', labPath('LAB_READONLY_KUBECONFIG')];
  const run = await measureCli('investigate', 'deploy/web', '-n', namespace, '-o', 'json', ...identity);
  assertDiagnosed(JSON.parse(run.stdout));
  return run;
}

async function send(server: RunningServer, alert: object): Promise<void> {
  const response = await fetch(`${server.url}/webhook/alertmanager`, {
    method: 'POST',
    headers: { authorization: `Bearer ${server.webhookToken}`, 'content-type': 'application/json' },
    body: JSON.stringify({ version: '4', alerts: [alert] }),
  });
  assert.equal(response.status, 202, await response.text());
}

/** Each call opens an incident and then resolves it, so that the next alert is not taken for a repeat. */
async function alertToReport(server: RunningServer, namespace: string, pod: string): Promise<Round['webhook']> {
  const alert = { labels: { alertname: 'KubePodCrashLooping', namespace, pod }, startsAt: new Date().toISOString() };
  const start = performance.now();
  await send(server, { ...alert, status: 'firing' });
  const { at, report } = await server.delivery((sent) => sent.event === 'report' && sent.at > start, 30);
  assertDiagnosed(report);
  await send(server, { ...alert, status: 'resolved', endsAt: new Date().toISOString() });
  await server.delivery((sent) => sent.event === 'resolved' && sent.at > start, 30);
  return { ms: at - start, apiCalls: report.cost.apiCalls };
}

async function measure(server: RunningServer, namespace: string): Promise<Round[]> {
  await deployWeb(namespace);
  await breakWebLiveness(namespace);
  const pod = await untilWaiting(namespace, 'web', 'CrashLoopBackOff');
  // Fills kubectl's discovery cache and the file cache. The server's first alert is measured like any other.
  await diagnoseByHand(namespace, 'web', pod);
  await investigate(namespace);
  const rounds: Round[] = [];
  while (rounds.length < roundCount) {
    // The server shares its reads for two seconds, and each alert must pay for its own.
    await sleep(2000);
    rounds.push({
      byHandMs: await timed(() => diagnoseByHand(namespace, 'web', pod)),
      cli: await investigate(namespace),
      webhook: await alertToReport(server, namespace, pod),
    });
  }
  return rounds;
}

function summarise(rounds: readonly Round[]): void {
  const at = (rank: number, pick: (round: Round) => number): number => percentile(rounds.map(pick), rank);
  const byHand = at(50, (round) => round.byHandMs);
  const cli = at(50, (round) => round.cli.ms);
  const webhook = at(95, (round) => round.webhook.ms);
  publish([
    { name: 'kubectl sequence, median (ms)', value: byHand },
    { name: '`lookout investigate`, median (ms)', value: cli },
    { name: '`lookout investigate` / kubectl sequence', value: cli / byHand, atMost: 0.75 },
    { name: '`lookout investigate`, peak RSS (MB)', value: at(100, (round) => round.cli.peakMb), atMost: 120 },
    { name: 'Webhook to report, median (ms)', value: at(50, (round) => round.webhook.ms) },
    { name: 'Webhook to report, p95 (ms)', value: webhook, atMost: 1000 },
    { name: 'Webhook to report p95 / kubectl sequence', value: webhook / byHand, atMost: 0.5 },
    { name: 'API calls per alert, median', value: at(50, (round) => round.webhook.apiCalls) },
  ]);
}

let server: RunningServer | undefined;
let namespace: string | undefined;
try {
  server = await startServer({ alerts: { reopenWithin: '0s' } });
  namespace = await createNamespace('bench');
  summarise(await measure(server, namespace));
} catch (error) {
  console.error(messageOf(error));
  process.exitCode = 2;
} finally {
  await server?.stop();
  await deleteNamespace(namespace);
}
