import { existsSync } from 'node:fs';
import { plainLine } from '../channels/render/plain.ts';
import type { Format } from '../channels/render/render.ts';
import type { Report } from '../domain/report.ts';
import type { Trajectory } from '../domain/runs.ts';
import { amend } from '../engines/amend.ts';
import { replay } from '../engines/replay.ts';
import { printReport } from './output.ts';
import { readRun } from './runs-file.ts';
import { stepLines } from './runs-steps.ts';
import { findRun } from './runs-store.ts';

/** A trajectory holds the code's evidence, but its findings only as the text of the brief. */
function reportOfBrief({ id, at, brief }: Trajectory): Report {
  return {
    schema: 1,
    id,
    at,
    revision: 1,
    final: true,
    subject: `run ${id}`,
    alerts: [],
    summary: "A replay of the model's part, without the code's findings.",
    status: 'inconclusive',
    findings: [],
    evidence: brief.evidence,
    runbooks: [],
    recalled: [],
    ruledOut: [],
    gaps: [],
    cost: { ms: 0, apiCalls: 0, modelCalls: 0, inputTokens: 0, outputTokens: 0 },
  };
}

/** The answer is parsed and checked afresh, so an edited file cannot pass a claim as verified that its evidence lacks. */
export async function replayRun(idOrFile: string, format: Format): Promise<void> {
  const isFile = idOrFile === '-' || /[./\\]/.test(idOrFile) || existsSync(idOrFile);
  const { trajectory: stored, cluster = '' } = await readRun(isFile ? idOrFile : await findRun(idOrFile, process.env));
  const trajectory = await replay(stored);
  const lines = [
    plainLine(`Run ${stored.id} of ${stored.model}, at ${stored.at}`),
    ...trajectory.steps.flatMap(stepLines),
  ];
  process.stderr.write(`${lines.join('\n')}\n\n`);
  await printReport(amend(reportOfBrief(trajectory), trajectory, cluster), format);
}
