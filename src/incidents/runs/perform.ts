import { LookoutError, messageOf } from '../../domain/errors.ts';
import type { Incident } from '../../domain/incidents.ts';
import type { Report } from '../../domain/report.ts';
import type { Request } from '../../domain/request.ts';
import type { StoredRun } from '../../domain/run-queue.ts';
import type { RunStep, Trajectory } from '../../domain/runs.ts';
import { clip, sentence } from '../../domain/text.ts';
import type { Store } from '../../domain/work.ts';
import { Gate } from '../../evidence/gate.ts';
import { createRedactor } from '../../evidence/redact/redactor.ts';
import { createMemoryDesk } from '../../knowledge/memory/curate.ts';
import type { Activity } from '../activity.ts';
import { type AttemptOptions, alertsPerInvestigation, attemptReport, clusterNamed, requestFor } from '../attempt.ts';
import { digestOf } from '../conclude.ts';
import { type Consultant, type Consultation, consult, wantsModel } from '../consult.ts';
import { investigateThrough } from '../investigate.ts';
import { overview } from '../morning/overview.ts';
import { ask } from '../question.ts';
import { noteTool } from '../tools/note.ts';
import { runAgent } from './agent.ts';

export interface PerformOptions extends Omit<AttemptOptions, 'investigate'> {
  store: Store;
  /** `concurrency` holds for all replicas together. */
  model?: { consultant: Consultant; concurrency: number } | undefined;
  /** How an incident's run looks again. */
  investigateThrough?: typeof investigateThrough;
}

export type RunResult =
  | { type: 'reported'; report: Report; trajectory?: Trajectory | undefined; basis?: Report | undefined }
  /** Code has settled the incident in the meantime. */
  | { type: 'settled'; report: Report }
  | { type: 'failed' | 'skipped'; reason: string };

interface Work {
  run: StoredRun;
  incident: Incident | undefined;
  hooks: Pick<Consultation, 'run' | 'decision' | 'onStep' | 'checkpoint'> & { signal: AbortSignal };
}

const attemptsAfterCrashes = 3;

function modelCall({ reply, promptTokens }: Extract<RunStep, { type: 'model' }>): Activity {
  if (reply.outcome !== 'answered') return { type: 'model-called', finish: 'error', input: 0, output: 0 };
  const { finish, inputTokens: input = promptTokens, outputTokens: output = 0 } = reply;
  return { type: 'model-called', finish, input, output };
}

async function act(agent: string, { run, hooks }: Work, { model, redact }: PerformOptions): Promise<RunResult> {
  const consultant = model?.consultant.agents?.get(agent);
  const reason = `The agent ${agent} needs its profile under agents, and a model other than HolmesGPT.`;
  if (!consultant) return { type: 'failed', reason };
  return runAgent(consultant, { ...hooks, agent, redact, request: run.question ?? '', run: run.trajectory ?? run.id });
}

async function answer(question: string, { run, incident, hooks }: Work, options: PerformOptions): Promise<RunResult> {
  const { clusters, redact, deadlines, model } = options;
  const cluster = clusterNamed(clusters, run.cluster);
  if (!cluster) return { type: 'failed', reason: `The cluster "${run.cluster}" is no longer configured.` };
  if (run.trajectory && !model) return { type: 'failed', reason: 'The model is no longer configured.' };
  const deadline = AbortSignal.timeout(deadlines.investigation + (model?.consultant.deadlineMs ?? 0));
  const gate = new Gate({ cluster, redact, signal: AbortSignal.any([hooks.signal, deadline]) });
  const asked = { question, namespace: run.namespace ?? undefined, request: incident && requestFor(incident) };
  const tools = [noteTool(createMemoryDesk(options), gate, run.id)];
  const { report, trajectory } = await ask(asked, gate, model?.consultant, { ...hooks, tools });
  return { type: 'reported', report, trajectory };
}

/** The investigation is made anew even for a run that goes on, so that the gate learns which secrets to hide. */
async function diagnose({ run, incident, hooks }: Work, options: PerformOptions): Promise<RunResult> {
  const { store, model, investigateThrough: look = investigateThrough } = options;
  if (!model) return { type: 'skipped', reason: 'The model was not asked: it is no longer configured.' };
  const head = incident && (await store.incidents.head(incident.id));
  if (!incident || !head) return { type: 'skipped', reason: 'The incident is no longer stored.' };
  if (incident.report?.morning) {
    const task = { ...hooks, run: run.id, incident: incident.id, cluster: run.cluster, redact: options.redact };
    const written = await overview(model.consultant, incident.report, incident.report.morning, task);
    return { type: 'reported', ...written, basis: incident.report };
  }
  let seen: { gate: Gate; request: Request } | undefined;
  const { report: fresh, investigated } = await attemptReport(incident, 1, hooks.signal, {
    ...options,
    async investigate(request, { signal, ...rest }) {
      seen = { request, gate: new Gate({ ...rest, signal: AbortSignal.any([signal, hooks.signal]) }) };
      return { report: await look(seen.gate, request) };
    },
  });
  const changed = fresh !== undefined && digestOf(fresh) !== head.digest;
  const blinded = changed && fresh.status === 'degraded' && head.retries === 0;
  if (!seen || !fresh || !investigated || blinded) {
    const why = fresh?.gaps[0]?.reason ?? '';
    return { type: 'failed', reason: `The model was not asked: the evidence could not be read again. ${why}`.trim() };
  }
  if (changed && !run.trajectory && !wantsModel(model.consultant, fresh)) return { type: 'settled', report: fresh };
  const basis = run.basis ?? fresh;
  const result = await consult(model.consultant, seen.gate, { ...hooks, report: basis, request: seen.request });
  return { type: 'reported', ...result, basis };
}

/** One attempt at a claimed run. It throws only when the database fails. */
export async function perform(
  run: StoredRun,
  { signal, checkpoint }: Pick<Work['hooks'], 'signal' | 'checkpoint'>,
  options: PerformOptions,
): Promise<RunResult> {
  if (run.attempts > attemptsAfterCrashes) {
    return { type: 'failed', reason: `Lookout stopped ${attemptsAfterCrashes} times during this run.` };
  }
  const incident = run.incident ? await options.store.incidents.get(run.incident, alertsPerInvestigation) : undefined;
  const over = new AbortController();
  const hooks: Work['hooks'] = {
    run: run.trajectory ?? run.id,
    decision: run.decision ?? undefined,
    signal: AbortSignal.any([signal, over.signal]),
    checkpoint,
    onStep(step) {
      if (step.type === 'model') options.observe(modelCall(step));
    },
  };
  try {
    const work = { run, incident, hooks };
    if (run.agent) return await act(run.agent, work, options);
    return await (run.question === null ? diagnose(work, options) : answer(run.question, work, options));
  } catch (error) {
    const message = clip(createRedactor(options.redact).text(messageOf(error)));
    return { type: 'failed', reason: error instanceof LookoutError ? message : sentence(`The run failed: ${message}`) };
  } finally {
    over.abort();
  }
}
