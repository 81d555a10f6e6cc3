import { describeRef } from '../../domain/objects.ts';
import type { Report } from '../../domain/report.ts';
import type { Answer, Trajectory } from '../../domain/runs.ts';
import { type Expected, splitObjectName } from './schema.ts';

export interface ModelScore {
  /** False when the expected answer is that nothing is wrong. */
  fault: boolean;
  /** `unproven`: the right object, but the checks kept it out of the report. `none`: it named no cause for a fault. */
  answer: 'right' | 'unproven' | 'wrong' | 'none' | 'failed';
  /** The cause that it named, unchecked, or why the run failed. */
  said: string | null;
  /** Where the model could see the decisive evidence. Null when the scenario quotes none. */
  evidence: 'brief' | 'tool' | 'missed' | null;
  verified: number;
  unverified: number;
  dropped: number;
  modelCalls: number;
  toolCalls: number;
  inputTokens: number;
  outputTokens: number;
  ms: number;
}

/** The evidence without what code made of it, so that a model cannot score by repeating a finding. */
export function withoutConclusions(report: Report): Report {
  const summary = `It is not yet known whether anything is wrong with ${report.subject}.`;
  return { ...report, status: 'inconclusive', summary, findings: [], ruledOut: [] };
}

function isExpected(cause: NonNullable<Answer['cause']>, { findings: [root] }: Expected): boolean {
  return (root?.object ?? []).some((written) => {
    const { namespace = cause.namespace, kind, name } = splitObjectName(written);
    return cause.namespace === namespace && cause.kind.toLowerCase() === kind.toLowerCase() && cause.name === name;
  });
}

function judge(report: Report, { ending }: Trajectory, expected: Expected): Pick<ModelScore, 'answer' | 'said'> {
  if (ending.state !== 'answered') return { answer: 'failed', said: 'reason' in ending ? ending.reason : ending.state };
  const { cause } = ending.answer;
  if (!cause) return { answer: expected.status.includes('healthy') ? 'right' : 'none', said: null };
  const finding = report.findings.find(({ origin }) => origin === 'model');
  const named = { ...cause, group: '', ...finding?.object };
  const said = `${describeRef(named)}: ${cause.title}`;
  if (!isExpected(named, expected)) return { answer: 'wrong', said };
  return { answer: finding ? 'right' : 'unproven', said };
}

/** An expected text that no evidence holds is an analyzer's wording, so it does not count. */
function whereDecisive({ brief, steps }: Trajectory, { findings: [root] }: Expected): ModelScore['evidence'] {
  const holds = (text: string) => (texts: string[]) =>
    texts.some((each) => text.toLowerCase().includes(each.toLowerCase()));
  const pulled = steps
    .flatMap((step) => (step.type === 'tool' && step.outcome !== 'refused' ? step.told : []))
    .join('\n');
  const known = [...brief.evidence.map(({ excerpt }) => excerpt), pulled].join('\n');
  const decisive = [...(root?.mentions ?? []), ...(root?.change?.to ? [[root.change.to]] : [])].filter(holds(known));
  if (decisive.length === 0) return null;
  if (decisive.every(holds(brief.text))) return 'brief';
  return decisive.every(holds(`${brief.text}\n${pulled}`)) ? 'tool' : 'missed';
}

/** `report` is the one that the run amended. */
export function scoreModel(report: Report, trajectory: Trajectory, expected: Expected): ModelScore {
  const { claims = [], dropped = 0 } = report.model ?? {};
  const verified = claims.filter((claim) => claim.verified).length;
  return {
    fault: !expected.status.includes('healthy'),
    ...judge(report, trajectory, expected),
    evidence: whereDecisive(trajectory, expected),
    verified,
    unverified: claims.length - verified,
    dropped,
    ...trajectory.usage,
  };
}
