import { LookoutError } from '../domain/errors.ts';
import { amend } from '../engines/amend.ts';
import type { Gate } from '../evidence/gate.ts';
import { type Consultant, consult } from '../incidents/consult.ts';
import { investigateThrough } from '../incidents/investigate.ts';
import { scopeOfQuestion } from '../incidents/question-scope.ts';
import { attend, type Outcome, type Person } from './runs-attend.ts';
import { readRun } from './runs-file.ts';
import { findRun, type StoredRun } from './runs-store.ts';

function refusal(message: string, hint: string): LookoutError {
  return new LookoutError('input', { message, hint });
}

export async function waitingRun(id: string, { env, decide }: Person): Promise<StoredRun> {
  const { trajectory, cluster, request } = await readRun(await findRun(id, env));
  const { state } = trajectory.ending;
  if (state !== 'waiting') {
    const why = state === 'running' ? 'its call was already decided' : 'it has ended';
    throw refusal(`Run ${trajectory.id} waits for nothing: ${why}.`, `See "lookout ask --replay ${trajectory.id}".`);
  }
  if (cluster === undefined || !request) {
    throw refusal(`Run ${trajectory.id} does not say what it was about.`, 'Ask the question again.');
  }
  if (!decide) throw refusal('--resume asks a person to approve a call, so it needs a terminal.', 'Run it on one.');
  return { trajectory, cluster, request };
}

/** Code investigates again first, so that the gate knows the secrets that it must hide from the model. */
export async function resume(
  run: StoredRun,
  gate: Gate,
  consultant: Consultant | undefined,
  person: Person,
): Promise<Outcome> {
  const { trajectory, cluster } = run;
  const hint = 'Give the --config, --context or --from that the run began with.';
  if (consultant?.engine.kind !== trajectory.engine)
    throw refusal(`The model of run ${trajectory.id} is not configured.`, hint);
  if (cluster !== gate.cluster.name) {
    throw refusal(`Run ${trajectory.id} is about the cluster "${cluster}", not "${gate.cluster.name}".`, hint);
  }
  const { request } = await scopeOfQuestion(gate, '', { request: run.request });
  const report = await investigateThrough(gate, request);
  const outage = gate.outage();
  if (outage) throw new LookoutError('unreachable', outage);
  return attend(
    person,
    gate,
    async (hooks) => ({ request, ...(await consult(consultant, gate, { ...hooks, report, request })) }),
    { report: amend(report, trajectory, cluster), request, trajectory },
  );
}
