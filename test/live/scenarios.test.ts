import { cpSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { beforeAll, test } from 'vitest';
import { readScenario, recordingFile, replay, scenariosDirectory } from '../../scripts/record/folders.ts';
import { requireLab } from '../../scripts/record/lab.ts';
import { recordScenario } from '../../scripts/record/stage.ts';
import { score } from '../../src/incidents/scenarios/score.ts';

const names = ['crash-python-trace', 'oom-limit-lowered', 'image-tag-absent', 'secret-key-missing', 'healthy-plain'];

let scratch;

beforeAll(async () => {
  await requireLab();
  scratch = mkdtempSync(join(tmpdir(), 'lookout-scenarios-'));
  return () => rmSync(scratch, { recursive: true });
});

test.concurrent.for(names)('%s, staged afresh', async (name, { expect }) => {
  const folder = join(scratch, name);
  cpSync(join(scenariosDirectory, name), folder, { recursive: true, filter: (file) => !file.endsWith(recordingFile) });
  await recordScenario(folder);
  const scenario = await readScenario(folder);
  expect(score(await replay(folder), scenario.expect).misses).toEqual([]);
});
