import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Report } from '../../src/domain/report.ts';
import type { Request } from '../../src/domain/request.ts';
import { investigate } from '../../src/incidents/investigate.ts';
import { parseScenario, requestOf, type Scenario } from '../../src/incidents/scenarios/schema.ts';
import { parseWebhook } from '../../src/incidents/webhook-body.ts';
import { openFiles } from '../../src/sources/files/open.ts';

export const scenariosDirectory = fileURLToPath(new URL('../../scenarios', import.meta.url));
export const recordingFile = 'recording.json.gz';
export const alertFile = 'alert.json';

export function scenarioNames(directory = scenariosDirectory): string[] {
  return readdirSync(directory)
    .filter((name) => existsSync(join(directory, name, 'scenario.yaml')))
    .sort();
}

export function readScenario(folder: string): Scenario {
  const file = join(folder, 'scenario.yaml');
  return parseScenario(readFileSync(file, 'utf8'), file);
}

export function readRequest(folder: string, scenario: Scenario, now: number): Request {
  if (scenario.investigate !== 'alert') return requestOf(scenario, []);
  return requestOf(scenario, parseWebhook(JSON.parse(readFileSync(join(folder, alertFile), 'utf8')), now));
}

/** Investigates the folder's recording, or its written cluster. */
export async function replay(folder: string): Promise<Report> {
  const scenario = readScenario(folder);
  const { cluster } = await openFiles([join(folder, scenario.written ? 'cluster.yaml' : recordingFile)]);
  const { report } = await investigate(readRequest(folder, scenario, cluster.now()), { cluster });
  return report;
}
