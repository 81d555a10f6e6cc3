import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { ClusterSource } from '../domain/ports.ts';
import type { Report } from '../domain/report.ts';
import type { Request } from '../domain/request.ts';
import { investigate } from '../incidents/investigate.ts';
import { parseScenario, requestOf, type Scenario } from '../incidents/scenarios/schema.ts';
import { openFiles } from '../sources/files/open.ts';
import { readText } from '../sources/files/text.ts';
import { readAlerts } from './alert-file.ts';

export const recordingFile = 'recording.json.gz';
export const alertFile = 'alert.json';
const maxBytes = 1 << 20;

export function scenarioNames(directory: string): string[] {
  return readdirSync(directory)
    .filter((name) => existsSync(join(directory, name, 'scenario.yaml')))
    .sort();
}

export async function readScenario(folder: string): Promise<Scenario> {
  const file = join(folder, 'scenario.yaml');
  return parseScenario(await readText(file, { what: 'scenario', maxBytes }), file);
}

export async function readRequest(folder: string, scenario: Scenario, now: number): Promise<Request> {
  if (scenario.investigate !== 'alert') return requestOf(scenario, []);
  return requestOf(scenario, await readAlerts(join(folder, alertFile), now));
}

/** The folder's recording, or its written cluster, and what to ask of it. */
export async function openScenario(
  folder: string,
): Promise<{ scenario: Scenario; cluster: ClusterSource; request: Request }> {
  const scenario = await readScenario(folder);
  const { cluster } = await openFiles([join(folder, scenario.written ? 'cluster.yaml' : recordingFile)]);
  return { scenario, cluster, request: await readRequest(folder, scenario, cluster.now()) };
}

export async function replay(folder: string): Promise<Report> {
  const { cluster, request } = await openScenario(folder);
  return (await investigate(request, { cluster })).report;
}
