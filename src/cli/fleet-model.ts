import { plainLine } from '../channels/render/plain.ts';
import type { Report } from '../domain/report.ts';
import { Turns } from '../domain/turns.ts';
import type { Gate } from '../evidence/gate.ts';
import type { Consultant } from '../incidents/consult.ts';
import type { Config } from './config/schema.ts';
import { openConsultant } from './consultant.ts';
import { attend, type Person } from './runs-attend.ts';

type Hooks = Parameters<Parameters<typeof attend>[2]>[0];
type Attempt = (consultant: Consultant, hooks: Hooks) => ReturnType<typeof attend>;

export interface FleetModel {
  /** Waits for a turn, so that no cluster spends its deadline behind the others. */
  run(gate: Gate, attempt: Attempt): Promise<Report>;
  close(): Promise<void>;
}

/** Undefined when no model is to be used. Runs go on side by side, so one that needs approval waits for `--resume`. */
export async function openFleetModel(config: Config, person: Person): Promise<FleetModel | undefined> {
  const consultant = await openConsultant(config);
  if (!consultant || !config.model) return undefined;
  const turns = new Turns(config.model.budget.concurrency);
  return {
    async run(gate, attempt) {
      const tell = (line: string): void => person.tell(`${plainLine(gate.cluster.name)}: ${line}`);
      await turns.take(new AbortController().signal);
      try {
        return (await attend({ ...person, tell, decide: undefined }, gate, (hooks) => attempt(consultant, hooks)))
          .report;
      } finally {
        turns.release();
      }
    },
    close: () => consultant.close(),
  };
}
