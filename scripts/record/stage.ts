import { join } from 'node:path';
import type { Scenario } from '../../src/incidents/scenarios/schema.ts';
import { writeRecording } from '../../src/sources/files/recording.ts';
import { connectCluster } from '../../src/sources/kubernetes/connect.ts';
import { openServices } from '../../src/sources/signals.ts';
import { capture } from './capture.ts';
import { readRequest, readScenario, recordingFile } from './folders.ts';
import { kubectl } from './lab.ts';
import { lock, lockCluster } from './locks.ts';
import { ownerLabel, runStep, type Stage } from './steps.ts';
import { viewOf } from './view.ts';
import { unmetered, waitForKubeletEvents } from './wait.ts';

/** Replaces what an earlier run left behind, and never touches a namespace that someone else made. */
async function createNamespace({ cluster, namespace: owner }: Stage, name: string): Promise<void> {
  const { value } = await cluster.get({ type: 'get', group: '', kind: 'Namespace', namespace: '', name }, unmetered());
  if (value && !value.metadata?.labels?.[ownerLabel]) {
    throw new Error(`Namespace ${name} exists, and no scenario made it. Delete it, or choose another name.`);
  }
  if (value) await kubectl(['delete', 'namespace', name, '--ignore-not-found', '--timeout=180s']);
  await kubectl(['create', 'namespace', name]);
  await kubectl(['label', 'namespace', name, `${ownerLabel}=${owner}`]);
  await kubectl(['-n', name, 'wait', 'serviceaccount/default', '--for=create', '--timeout=120s']);
}

/** Goes on past a failure, so that as little as possible is left. */
async function tearDown(stage: Stage, scenario: Scenario, namespaces: string[]): Promise<void> {
  const complain = (error: Error): void => console.error(`Cleanup of ${stage.folder} failed: ${error.message}`);
  for (const step of scenario.cleanup) await runStep(stage, step).catch(complain);
  const made = [...stage.clusterScoped, ...namespaces.map((name) => `namespace/${name}`)];
  if (made.length) await kubectl(['delete', ...made, '--ignore-not-found', '--wait=false']).catch(complain);
}

/** Stages the scenario in the lab, writes its recording (and its alert, if it captures one) and removes it again. */
export async function recordScenario(folder: string, { keep = false } = {}): Promise<void> {
  const scenario = await readScenario(folder);
  // A connection remembers discovery, so a shared one would miss the custom resources that this scenario adds.
  const cluster = await connectCluster({ name: 'lab' });
  const stage: Stage = { cluster, folder, namespace: scenario.namespace[0] ?? '', clusterScoped: new Set() };
  const url = process.env.PROMETHEUS_URL;
  const services = openServices(scenario.prometheus && url ? { prometheus: { url, timeout: 30_000 } } : {});
  const releases = [services.close];
  const created: string[] = [];
  try {
    if (scenario.prometheus && !url) throw new Error('PROMETHEUS_URL is not set. Run: eval "$(lab/lab env)"');
    for (const name of scenario.namespace.toSorted()) releases.push(await lock(`namespace-${name}`));
    releases.push(await lockCluster(scenario.exclusive));
    const view = { ...viewOf(cluster, scenario, Date.now()), signals: services.signals };
    for (const name of scenario.namespace) {
      await createNamespace(stage, name);
      created.push(name);
    }
    for (const step of scenario.steps) await runStep(stage, step);
    await waitForKubeletEvents(cluster);
    const request = await readRequest(folder, scenario, cluster.now());
    // A busy lab lets a read time out now and then, and staging again would cost far more than reading again.
    const recording = await capture(view, scenario, request).catch(() => capture(view, scenario, request));
    await writeRecording(join(folder, recordingFile), recording);
  } finally {
    if (created.length && (!keep || scenario.exclusive)) await tearDown(stage, scenario, created);
    for (const release of releases) release();
    cluster.close();
  }
}
