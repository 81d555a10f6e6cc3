import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readScenario, replay, scenarioNames, scenariosDirectory } from '../scripts/record/folders.ts';
import { score } from '../src/incidents/scenarios/score.ts';

test.for(scenarioNames())('%s', async (name) => {
  const folder = join(scenariosDirectory, name);
  expect(score(await replay(folder), readScenario(folder).expect).misses).toEqual([]);
});
