import { randomUUID } from 'node:crypto';
import type { Report } from '../domain/report.ts';
import type { Request } from '../domain/request.ts';
import type { Brief, Engine, EngineTask, Trajectory } from '../domain/runs.ts';
import type { OutsideTools, Tool } from '../domain/tools.ts';
import { amend } from '../engines/amend.ts';
import { briefOf } from '../engines/brief.ts';
import type { Gate } from '../evidence/gate.ts';
import { survey } from './survey.ts';
import { toolsFor } from './tools/registry.ts';

/** A configured model. */
export interface Consultant {
  engine: Engine;
  use: 'auto' | 'always' | 'never';
  deadlineMs: number;
  outsideTools?: OutsideTools | undefined;
  /** The same model as each agent but the investigator has it. */
  agents?: ReadonlyMap<string, Consultant>;
}

export interface Consultation extends Pick<EngineTask, 'onStep' | 'checkpoint' | 'decision'> {
  /** What code found for `request`, through the same gate, so that the secrets it learnt stay hidden. */
  report: Report;
  request: Request;
  question?: string | undefined;
  /** The new run's id, or the run to go on with. */
  run?: string | Trajectory | undefined;
  signal?: AbortSignal | undefined;
  /** Beside those that read the sources. */
  tools?: readonly Tool[] | undefined;
}

/** For an investigation. A question goes to the model unless `use` is `never`. */
export function wantsModel({ use }: Pick<Consultant, 'use'>, { status, findings }: Report): boolean {
  if (findings.some(({ origin }) => origin === 'runbook')) return false;
  if (use !== 'auto') return use === 'always';
  return status === 'inconclusive' || (status === 'degraded' && findings[0]?.confidence === 'low');
}

export function newTrajectory(engine: Engine, id: string, brief: Brief): Trajectory {
  return {
    format: 'lookout-run',
    version: 1,
    id,
    at: new Date().toISOString(),
    engine: engine.kind,
    model: engine.model,
    brief,
    steps: [],
    evidence: [],
    usage: { modelCalls: 0, toolCalls: 0, inputTokens: 0, outputTokens: 0, ms: 0 },
    ending: { state: 'running' },
  };
}

async function begin(
  { engine }: Consultant,
  consultation: Consultation,
  gate: Gate,
  signal: AbortSignal,
): Promise<Trajectory> {
  const { report, request, question, run } = consultation;
  if (typeof run === 'object') return run;
  const [best] = report.runbooks;
  const brief = briefOf(report, {
    runbook: best && (await gate.read({ type: 'runbook-text', path: best.path })).value,
    question: question && gate.redactor.text(question),
    maxTokens: engine.briefTokens,
    // A question that code has answered names nothing to look around, and may need no cluster.
    survey:
      question && request.targets.length + request.alerts.length === 0
        ? []
        : await survey(gate, request, report, signal),
  });
  return newTrajectory(engine, run ?? randomUUID(), brief);
}

/** An engine takes every abort for its deadline. */
export function asInterrupted(run: Trajectory, signal: AbortSignal): Trajectory {
  if (run.ending.state !== 'failed' || !signal.aborted || signal.reason?.name === 'TimeoutError') return run;
  const reason = 'The run was interrupted.';
  const steps = run.steps.map((step) =>
    step.type === 'model' && step.reply.outcome === 'failed' ? { ...step, reply: { ...step.reply, reason } } : step,
  );
  return { ...run, steps, ending: { state: 'failed', reason } };
}

/** Lets the model add to a report. It never throws: a failed run leaves the code's findings, marked degraded. */
export async function consult(
  consultant: Consultant,
  gate: Gate,
  consultation: Consultation,
): Promise<{ report: Report; trajectory: Trajectory }> {
  const { report, request, decision, onStep, checkpoint } = consultation;
  const endsAt = Date.now() + consultant.deadlineMs;
  const deadline = AbortSignal.timeout(consultant.deadlineMs);
  const signal = consultation.signal ? AbortSignal.any([consultation.signal, deadline]) : deadline;
  const outside = (await consultant.outsideTools?.(signal)) ?? { tools: [], gaps: [] };
  const own = consultation.tools ?? [];
  const others = outside.tools.filter(({ spec }) => !own.some((tool) => tool.spec.name === spec.name));
  const ran = await consultant.engine.run({
    trajectory: await begin(consultant, consultation, gate, signal),
    tools: toolsFor(gate, { request, outside: [...own, ...others] }),
    redact: (value) => gate.redactor.value(value),
    signal,
    endsAt,
    decision,
    onStep,
    checkpoint,
  });
  const trajectory = asInterrupted(ran, signal);
  const gaps = [...report.gaps, ...gate.redactor.value(outside.gaps)];
  const cost = { ...report.cost, apiCalls: gate.calls };
  return { report: amend({ ...report, gaps, cost }, trajectory, gate.cluster.name), trajectory };
}
