import type { Finding, ModelPart, Report } from '../domain/report.ts';
import type { Answer, Trajectory } from '../domain/runs.ts';
import { clip, sentence } from '../domain/text.ts';
import { Annex } from './claims/annex.ts';
import { Checker } from './claims/check.ts';
import { findingOf } from './claims/finding.ts';

type Amended = Report & { model: ModelPart };

function annexed(finding: Finding, annex: Annex): Finding {
  const evidence = annex.cite(finding.evidence);
  const text = (said: string): string => annex.text(said, finding.evidence);
  return {
    ...finding,
    path: finding.path.map((step) => ({ ...step, evidence })),
    title: text(finding.title),
    explanation: text(finding.explanation),
    evidence,
    remedy: { ...finding.remedy, summary: text(finding.remedy.summary) },
  };
}

function summaryOf({ summary, status, model, gaps }: Amended, finding: Finding | undefined): string {
  if (model.question === undefined) {
    return finding && status !== 'concluded' ? `${summary} A model suggests: ${sentence(finding.title)}` : summary;
  }
  const verified = model.claims.filter((claim) => claim.verified).map(({ text }) => sentence(text));
  const missing = gaps.filter(({ source }) => source === 'question').map(({ reason }) => reason);
  return verified.length > 0
    ? [...missing.slice(0, 1), 'A model answers:', ...verified].join(' ')
    : `The model gave no answer that the evidence bears out. ${summary}`;
}

function answered(report: Amended, answer: Answer, trajectory: Trajectory, cluster: string, annex: Annex): Report {
  const checker = new Checker(report, trajectory);
  const kept = answer.claims.flatMap((claim) => checker.judge(claim) ?? []);
  const claims = kept.map(({ text, evidence, verified }) => ({
    evidence: annex.cite(evidence),
    text: annex.text(text, evidence),
    verified,
  }));
  const evidence = [...trajectory.brief.evidence, ...trajectory.evidence];
  const proposed = answer.cause && findingOf(answer.cause, { report, cluster, checker, claims: kept, evidence });
  const finding = proposed && annexed(proposed, annex);
  const amended = { ...report, model: { ...report.model, claims, dropped: answer.claims.length - kept.length } };
  return {
    ...amended,
    summary: summaryOf(amended, finding),
    findings: finding ? [...report.findings, finding] : report.findings,
    evidence: annex.evidence,
  };
}

/**
 * Code's report with what a run adds to it. `report` may be newer than the run's brief. Code's findings stay as they
 * are and come first, and the status changes only when the run failed.
 */
export function amend(report: Report, trajectory: Trajectory, cluster: string): Report {
  const { ending, usage, brief } = trajectory;
  const annex = new Annex(report, trajectory);
  const model: ModelPart = {
    run: trajectory.id,
    name: trajectory.model,
    state: ending.state === 'running' ? 'failed' : ending.state,
    ...(brief.question !== undefined && { question: annex.text(brief.question) }),
    claims: [],
    dropped: 0,
  };
  const cost = {
    ...report.cost,
    ms: Math.round(report.cost.ms + usage.ms),
    modelCalls: report.cost.modelCalls + usage.modelCalls,
    inputTokens: report.cost.inputTokens + usage.inputTokens,
    outputTokens: report.cost.outputTokens + usage.outputTokens,
  };
  const base = { ...report, model, cost };
  if (ending.state === 'answered') return answered(base, ending.answer, trajectory, cluster, annex);
  if (ending.state === 'waiting') {
    const { id, name, arguments: input } = ending.call;
    return {
      ...base,
      final: false,
      summary: `${report.summary} The model waits for approval to call ${clip(name, 80)}.`,
      model: { ...model, waitingFor: { call: id, tool: name, arguments: annex.text(input) } },
    };
  }
  const reason = ending.state === 'failed' ? annex.text(clip(ending.reason, 500)) : 'The run did not finish.';
  return {
    ...base,
    status: 'degraded',
    summary: model.question === undefined ? report.summary : `The model gave no answer. ${report.summary}`,
    gaps: [...report.gaps, { source: 'model', reason }],
  };
}
