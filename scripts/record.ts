import { statSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { LookoutError, messageOf } from '../src/domain/errors.ts';
import { didYouMean } from '../src/domain/near.ts';
import { score } from '../src/incidents/scenarios/score.ts';
import { readScenario, recordingFile, replay, scenarioNames, scenariosDirectory } from './record/folders.ts';
import { requireLab } from './record/lab.ts';
import { recordScenario } from './record/stage.ts';

const usage = 'Usage: npx tsx scripts/record.ts NAME...|--all [--jobs N] [--keep] [--no-score] [--replay] [--dir DIR]';

function readOptions() {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      all: { type: 'boolean' },
      jobs: { type: 'string', default: '6' },
      keep: { type: 'boolean' },
      'no-score': { type: 'boolean' },
      replay: { type: 'boolean' },
      dir: { type: 'string', default: scenariosDirectory },
    },
  });
  const known = scenarioNames(values.dir);
  const names = values.all ? known : [...new Set(positionals)];
  if (names.length === 0 || !/^[1-9]\d*$/.test(values.jobs)) throw new LookoutError('input', { message: usage });
  const stranger = names.find((name) => !known.includes(name));
  if (stranger !== undefined) {
    const message = `There is no scenario "${stranger}" in ${values.dir}.`;
    throw new LookoutError('input', { message, hint: didYouMean(stranger, known) });
  }
  return { ...values, jobs: Number(values.jobs), names };
}

type Options = ReturnType<typeof readOptions>;

/** Prints the outcome, and says whether it is a good one. */
async function runOne(name: string, options: Options): Promise<boolean> {
  const folder = join(options.dir, name);
  try {
    const scenario = await readScenario(folder);
    let line = name;
    if (!options.replay && !scenario.written) {
      const start = Date.now();
      await recordScenario(folder, options);
      const size = statSync(join(folder, recordingFile)).size;
      line += ` (${Math.round((Date.now() - start) / 1000)} s, ${Math.round(size / 1024)} KB)`;
    }
    if (options['no-score']) {
      console.log(`done  ${line}`);
      return true;
    }
    const { passed, misses } = score(await replay(folder), scenario.expect);
    console.log([`${passed ? 'pass' : 'MISS'}  ${line}`, ...misses].join('\n      '));
    return passed;
  } catch (error) {
    console.log(`ERROR ${name}: ${messageOf(error)}`);
    return false;
  }
}

async function main(): Promise<number> {
  const options = readOptions();
  if (!options.replay) await requireLab();
  const queue = options.names.values();
  let good = 0;
  async function work(): Promise<void> {
    for (const name of queue) if (await runOne(name, options)) good++;
  }
  await Promise.all(Array.from({ length: options.jobs }, work));
  console.log(`${good} of ${options.names.length} ${options['no-score'] ? 'done' : 'pass'}`);
  return good === options.names.length ? 0 : 1;
}

process.exitCode = await main().catch((error: unknown) => {
  console.error(messageOf(error));
  return 2;
});
