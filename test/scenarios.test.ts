import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readScenario, replay, scenarioNames, scenariosDirectory } from '../scripts/record/folders.ts';
import { score } from '../src/incidents/scenarios/score.ts';

test.for(scenarioNames())('%s', async (name) => {
  const folder = join(scenariosDirectory, name);
  const scenario = await readScenario(folder);
  expect(score(await replay(folder), scenario.expect).misses).toEqual([]);
});
