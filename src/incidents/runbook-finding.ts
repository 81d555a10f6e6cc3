import { createHash } from 'node:crypto';
import type { World } from '../diagnose/world.ts';
import { type Ref, refKey } from '../domain/objects.ts';
import { atLeast, type Finding, type Report } from '../domain/report.ts';
import type { Conclusion, Runbook } from '../domain/runbooks.ts';
import { clip, sentence } from '../domain/text.ts';
import type { Occasion } from '../knowledge/runbooks/match.ts';
import { fillProse } from '../knowledge/runbooks/template.ts';
import { scopesOfAlerts } from './targets-of-alerts.ts';

/** A runbook whose checks all held. */
export interface Proof {
  runbook: Runbook;
  conclusion: Conclusion;
  occasion: Occasion;
  claims: string[];
  /** What the checks read. */
  objects: Ref[];
  evidence: string[];
}

/** What the checks looked at, else what the finding or the alert is about. A pod's name would not outlast the pod. */
function objectOf({ objects, occasion: { alert, finding } }: Proof, world: World): Ref {
  const checked = objects.find(({ kind }) => kind !== 'Pod') ?? finding?.object;
  if (checked) return checked;
  const [scope] = alert ? scopesOfAlerts(world, [alert]) : [];
  const subject = scope?.objects.length === 1 ? scope.subjects[0] : undefined;
  return subject ?? { namespace: '', group: '', kind: 'AlertRule', name: alert?.labels.alertname ?? 'unnamed' };
}

export function findingOf(proof: Proof, cluster: string, world: World): Finding {
  const { runbook, conclusion, occasion, claims, evidence } = proof;
  const fill = (text: string, limit: number): string =>
    clip(
      fillProse(text, (name) => occasion.labels.get(name)),
      limit,
    );
  const { namespace, group, kind, name } = objectOf(proof, world);
  const object = { cluster, namespace, group, kind, name };
  const host = kind === 'AlertRule' ? (occasion.labels.get('instance') ?? '') : '';
  const urgent = (occasion.finding?.severity ?? occasion.labels.get('severity')?.toLowerCase()) === 'critical';
  const held = `Every check of the runbook ${runbook.path} holds: ${sentence(claims.map((each) => clip(each).replace(/\.$/, '')).join('; '))}`;
  return {
    fingerprint: createHash('sha256')
      .update(`${cluster} ${refKey(object)} ${runbook.path} ${host}`)
      .digest('hex')
      .slice(0, 16),
    severity: conclusion.severity ?? (urgent ? 'critical' : 'warning'),
    cause: conclusion.cause ?? 'runbook-conclusion',
    confidence: 'high',
    origin: 'runbook',
    object,
    affected: [],
    path: [{ object, link: `meets the checks of ${runbook.path}`, evidence }],
    title: fill(conclusion.title, 300),
    explanation: conclusion.explanation ? `${sentence(fill(conclusion.explanation, 900))} ${held}` : held,
    change: null,
    evidence,
    remedy: {
      summary: conclusion.fix ? fill(conclusion.fix, 600) : `Follow the runbook ${runbook.path}.`,
      commands: [],
    },
  };
}

function isProven({ severity, confidence }: Finding): boolean {
  return severity !== 'info' && confidence !== 'low';
}

/** A conclusion leads, unless code proved something more severe. Code's findings all stay, and the summary names both. */
export function concluded(
  { findings, summary }: Pick<Report, 'findings' | 'summary'>,
  conclusions: readonly [Finding, ...Finding[]],
): Pick<Report, 'findings' | 'summary' | 'status'> {
  const [first] = conclusions;
  const ahead = findings.findLastIndex((each) => isProven(each) && !atLeast(first.severity, each.severity)) + 1;
  const answer = sentence(first.title);
  const both = ahead > 0 ? `${summary} A runbook concludes: ${answer}` : `${answer} Also found: ${summary}`;
  return {
    status: 'concluded',
    summary: findings.some(isProven) ? both : answer,
    findings: findings.toSpliced(ahead, 0, ...conclusions),
  };
}
