import { existsSync, statSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import type { Format } from '../channels/render/render.ts';
import { LookoutError } from '../domain/errors.ts';
import { type Score, score, unanswered } from '../incidents/scenarios/score.ts';
import { type NamedScore, renderScorecard } from '../incidents/scenarios/scorecard.ts';
import { readScenario, replay, scenarioNames } from './eval-folders.ts';
import { exitCodes } from './exit.ts';
import { print } from './output.ts';

function foldersIn(directory: string): string[] {
  if (existsSync(join(directory, 'scenario.yaml'))) return [directory];
  const isFolder = existsSync(directory) && statSync(directory).isDirectory();
  const names = isFolder ? scenarioNames(directory) : [];
  if (names.length > 0) return names.map((name) => join(directory, name));
  throw new LookoutError('input', {
    message: isFolder ? `"${directory}" holds no scenario.` : `There is no folder "${directory}".`,
    hint: 'Name a folder that holds a scenario.yaml, or a folder of such folders.',
  });
}

/** A scenario that cannot be replayed fails alone, so that the others are still scored. */
async function scoreOf(folder: string): Promise<Score> {
  const { expect } = await readScenario(folder);
  try {
    return score(await replay(folder), expect);
  } catch (error) {
    if (!(error instanceof LookoutError)) throw error;
    return unanswered(expect, error.message);
  }
}

/** Yields the exit code, which does not depend on the scores. */
export async function runEval(
  directory: string,
  flags: { format: Format; model?: boolean; config?: string },
): Promise<number> {
  if (flags.model) {
    await (await import('./eval-model.ts')).evalModel(foldersIn(directory), flags);
    return exitCodes.ran;
  }
  const scores: NamedScore[] = [];
  for (const folder of foldersIn(directory))
    scores.push({ name: basename(resolve(folder)), ...(await scoreOf(folder)) });
  await print(renderScorecard(scores, flags.format));
  return exitCodes.ran;
}
