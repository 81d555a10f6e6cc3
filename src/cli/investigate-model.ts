import { plainLine } from '../channels/render/plain.ts';
import type { Report } from '../domain/report.ts';
import type { Request } from '../domain/request.ts';
import type { Gate } from '../evidence/gate.ts';
import { consult, wantsModel } from '../incidents/consult.ts';
import type { Config } from './config/schema.ts';
import { openConsultant } from './consultant.ts';
import { atTerminal, attend } from './runs-attend.ts';

/** The report as the model leaves it, or as it was if code needs no help. */
export async function withModel(
  config: Config,
  gate: Gate,
  found: { report: Report; request: Request },
): Promise<{ report: Report; interrupted?: boolean }> {
  const consultant = config.model && wantsModel(config.model, found.report) && (await openConsultant(config));
  if (!consultant) return found;
  try {
    const person = atTerminal();
    const watched = process.stderr.isTTY;
    if (watched) {
      person.tell(`So far: ${plainLine(found.report.summary)}`);
      person.tell(`Asking ${plainLine(consultant.engine.model)}. Ctrl-C prints the report without its answer.`);
    }
    const { report } = await attend(person, gate, async (hooks) => ({
      request: found.request,
      ...(await consult(consultant, gate, { ...hooks, ...found, onStep: watched ? hooks.onStep : undefined })),
    }));
    return { report, interrupted: person.signal.aborted };
  } finally {
    await consultant.close();
  }
}
