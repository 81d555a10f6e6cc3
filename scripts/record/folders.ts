import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Report } from '../../src/domain/report.ts';
import type { Request } from '../../src/domain/request.ts';
import { investigate } from '../../src/incidents/investigate.ts';
import { parseScenario, requestOf, type Scenario } from '../../src/incidents/scenarios/schema.ts';
import { parseWebhook } from '../../src/incidents/webhook-body.ts';
import { openFiles } from '../../src/sources/files/open.ts';
import { readText } from '../../src/sources/files/text.ts';

export const scenariosDirectory = fileURLToPath(new URL('../../scenarios', import.meta.url));
export const recordingFile = 'recording.json.gz';
export const alertFile = 'alert.json';
const maxBytes = 1 << 20;

export function scenarioNames(directory = scenariosDirectory): string[] {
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
  const body = await readText(join(folder, alertFile), { what: 'alert', maxBytes });
  return requestOf(scenario, parseWebhook(JSON.parse(body), now));
}

/** Investigates the folder's recording, or its written cluster. */
export async function replay(folder: string): Promise<Report> {
  const scenario = await readScenario(folder);
  const { cluster } = await openFiles([join(folder, scenario.written ? 'cluster.yaml' : recordingFile)]);
  const { report } = await investigate(await readRequest(folder, scenario, cluster.now()), { cluster });
  return report;
}
