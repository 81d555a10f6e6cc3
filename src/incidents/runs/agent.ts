import { mapRead, unknown } from '../../domain/reads.ts';
import type { Gap, Report } from '../../domain/report.ts';
import type { Trajectory } from '../../domain/runs.ts';
import { sentence } from '../../domain/text.ts';
import type { Tool } from '../../domain/tools.ts';
import { amend } from '../../engines/amend.ts';
import { capText } from '../../evidence/book.ts';
import { createRedactor, type Redactor } from '../../evidence/redact/redactor.ts';
import { asInterrupted, type Consultant, type Consultation, newTrajectory } from '../consult.ts';
import type { RunResult } from './perform.ts';
import { accountOf, writesOf } from './writes.ts';

interface Job extends Pick<Consultation, 'decision' | 'onStep' | 'checkpoint'> {
  agent: string;
  request: string;
  /** The new run's id, or the run to go on with. */
  run: string | Trajectory;
  redact: readonly RegExp[];
  signal: AbortSignal;
}

/** Redaction comes before any cut: half a secret would get past it. */
function guarded(tool: Tool, redactor: Redactor): Tool {
  const clean = (text: string): string => capText(redactor.text(text));
  return {
    ...tool,
    admit(input) {
      const admission = tool.admit(input);
      if (!admission.admitted) return admission;
      return {
        ...admission,
        async run(signal) {
          const seen = await admission.run(signal);
          if (seen.state === 'unknown') return unknown(seen.obstacle, clean(seen.reason));
          return mapRead(seen, (all) => all.map((each) => ({ ...each, excerpt: clean(each.excerpt) })));
        },
      };
    },
  };
}

/** A model that was refused its write may still say that it made it, so its words then count for nothing. */
function reportOf(trajectory: Trajectory, gaps: Gap[]): Report {
  const { id, at, agent, ending } = trajectory;
  const writes = writesOf(trajectory);
  const trusted = writes.length === 0 || (writes.at(-1)?.fate === 'made' && writes.every((w) => w.fate !== 'unsure'));
  const blank: Report = {
    ...{ schema: 1, id, at, revision: 1, final: true, subject: `agent ${agent}`, summary: '', status: 'concluded' },
    ...{ alerts: [], findings: [], evidence: [], runbooks: [], recalled: [], ruledOut: [], gaps },
    cost: { ms: 0, apiCalls: 0, modelCalls: 0, inputTokens: 0, outputTokens: 0 },
  };
  const kept = ending.state === 'answered' && { ...ending, answer: { claims: trusted ? ending.answer.claims : [] } };
  const report = amend(blank, { ...trajectory, ending: kept || ending }, '');
  const claims = report.model?.claims.filter(({ verified }) => verified).map(({ text }) => sentence(text)) ?? [];
  const parts = [
    accountOf(writes),
    ...(ending.state === 'waiting' ? [`A call to ${ending.call.name} waits for approval.`] : []),
    ...gaps.slice(0, 3).map(({ reason }) => reason),
    ...(claims.length > 0 ? ['The model adds:', ...claims] : []),
  ];
  return { ...report, summary: parts.join(' ') };
}

/** One attempt at the run of an agent that has only its MCP servers' tools: it is given nothing of any cluster. */
export async function runAgent(consultant: Consultant, job: Job): Promise<RunResult> {
  const { engine, deadlineMs } = consultant;
  const { agent, request: question, run, decision, onStep, checkpoint } = job;
  const endsAt = Date.now() + deadlineMs;
  const signal = AbortSignal.any([job.signal, AbortSignal.timeout(deadlineMs)]);
  const redactor = createRedactor(job.redact);
  const { tools, gaps: unredacted } = (await consultant.outsideTools?.(signal)) ?? { tools: [], gaps: [] };
  const gaps = redactor.value(unredacted);
  if (tools.length === 0 && typeof run === 'string') {
    return { type: 'failed', reason: `The agent ${agent} has no tools. ${gaps[0]?.reason ?? ''}`.trim() };
  }
  const brief = { question, text: gaps.map(({ reason }) => reason).join('\n'), evidence: [] };
  const begun = typeof run === 'string' ? newTrajectory(engine, run, brief) : run;
  const writers = [...(begun.writers ?? []), ...tools.filter(({ writes }) => writes).map(({ spec }) => spec.name)];
  const ran = await engine.run({
    trajectory: { ...begun, agent, writers: [...new Set(writers)] },
    tools: tools.map((tool) => guarded(tool, redactor)),
    redact: (value) => redactor.value(value),
    ...{ signal, endsAt, decision, onStep, checkpoint },
  });
  const trajectory = asInterrupted(ran, signal);
  return { type: 'reported', report: reportOf(trajectory, gaps), trajectory };
}
