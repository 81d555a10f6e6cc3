import { fileURLToPath } from 'node:url';
import { scenarioNames as namesIn } from '../../src/cli/eval-folders.ts';

export { alertFile, readRequest, readScenario, recordingFile, replay } from '../../src/cli/eval-folders.ts';

export const scenariosDirectory = fileURLToPath(new URL('../../scenarios', import.meta.url));

export function scenarioNames(directory = scenariosDirectory): string[] {
  return namesIn(directory);
}
