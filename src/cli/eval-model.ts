import { basename, resolve } from 'node:path';
import { plainLine } from '../channels/render/plain.ts';
import type { Format } from '../channels/render/render.ts';
import { LookoutError } from '../domain/errors.ts';
import { Gate } from '../evidence/gate.ts';
import { type Consultant, consult } from '../incidents/consult.ts';
import { investigateThrough } from '../incidents/investigate.ts';
import { scoreModel, withoutConclusions } from '../incidents/scenarios/model-score.ts';
import { type NamedModelScore, renderModelScorecard } from '../incidents/scenarios/model-scorecard.ts';
import { loadConfig } from './config/load.ts';
import type { Config } from './config/schema.ts';
import { openScenario } from './eval-folders.ts';
import { print } from './output.ts';
import { storeRun } from './runs-store.ts';

async function scoreOf(folder: string, consultant: Consultant, config: Config): Promise<NamedModelScore> {
  const { scenario, cluster, request } = await openScenario(folder);
  const gate = new Gate({ cluster, redact: config.redact.patterns });
  const blind = withoutConclusions(await investigateThrough(gate, request));
  const { report, trajectory } = await consult(consultant, gate, { report: blind, request });
  await storeRun({ cluster: cluster.name, request: gate.redactor.value(request), trajectory }, process.env);
  return { name: basename(resolve(folder)), run: trajectory.id, ...scoreModel(report, trajectory, scenario.expect) };
}

export async function evalModel(folders: string[], flags: { format: Format; config?: string }): Promise<void> {
  const config = await loadConfig(flags.config, process.env);
  // MCP servers know the present, not the cluster that a scenario recorded.
  const consultant =
    config.model && (await (await import('./consultant.ts')).openConsultant({ ...config, mcp: [] }, {}));
  if (!consultant) {
    throw new LookoutError('input', {
      message: '--model needs a model, and none is configured or its "use" is "never".',
      hint: 'Give --config a file with a "model" section: see docs/models.md.',
    });
  }
  try {
    // A model takes minutes, so a broken scenario is refused before the first one starts.
    for (const folder of folders.slice(1)) await openScenario(folder);
    const scores: NamedModelScore[] = [];
    for (const folder of folders) {
      const score = await scoreOf(folder, consultant, config);
      scores.push(score);
      process.stderr.write(`${scores.length}/${folders.length} ${plainLine(score.name)}: ${score.answer}\n`);
    }
    await print(renderModelScorecard(consultant.engine.model, scores, flags.format));
  } finally {
    await consultant.close();
  }
}
