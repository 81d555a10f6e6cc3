import { objectAnalyzers } from '../diagnose/analyzers/registry.ts';
import { groupBy } from '../diagnose/collections.ts';
import { isWorkload, workloadKinds } from '../diagnose/graph/workloads.ts';
import type { Blindspot } from '../diagnose/world.ts';
import type { Alert } from '../domain/alerts.ts';
import { findBuiltIn } from '../domain/kinds.ts';
import { type KubeObject, refOf } from '../domain/objects.ts';
import type { Finding, Report } from '../domain/report.ts';
import { restatesTheApi } from '../domain/subject.ts';
import { count, listOf, sentence } from '../domain/text.ts';

export interface Outcome {
  subject: string;
  findings: readonly Finding[];
  blindspots: readonly Blindspot[];
  objects: readonly KubeObject[];
  firing: readonly Alert[];
  live: boolean;
}

const restated = new Set<string>(['Pod', 'Node', ...workloadKinds]);

/** A report's status and summary. */
export function verdictOf(outcome: Outcome): Pick<Report, 'status' | 'summary'> {
  const { subject, findings, blindspots, objects } = outcome;
  const problems = findings.filter(({ severity }) => severity !== 'info');
  const failure = blindspots.find(({ read }) => read.obstacle === 'failed');
  const [first] = problems;
  if (first) {
    const others = problems.length > 1 ? ` ${count(problems.length - 1, 'other problem')} found.` : '';
    const summary = `${sentence(first.title)}${first.change ? ` ${sentence(first.change.summary)}` : ''}${others}`;
    return { status: failure ? 'degraded' : first.confidence === 'low' ? 'inconclusive' : 'concluded', summary };
  }
  if (failure)
    return {
      status: 'degraded',
      summary: `Could not finish investigating ${subject}. ${sentence(failure.read.reason)}`,
    };
  const doubt = doubtOf(outcome);
  if (doubt) return { status: 'inconclusive', summary: `No cause found in ${subject}, but ${doubt}.` };
  const recovery = findings.find(({ cause }) => cause === 'alert-recovered');
  if (recovery) return { status: 'healthy', summary: `${sentence(recovery.title)} There is nothing to do.` };
  const partly = blindspots.length ? ' in what could be read' : '';
  const size = objects.length === 1 ? '' : ` (${count(objects.length, 'object')} checked)`;
  const note = objects.length === 1 ? findings.find(({ object }) => object.kind !== 'AlertRule') : undefined;
  if (note) return { status: 'healthy', summary: `No fault found in ${subject}${partly}. ${sentence(note.title)}` };
  const over = outcome.firing.length ? ' What the alert describes is over.' : '';
  return { status: 'healthy', summary: `Nothing is wrong with ${subject}${partly}${size}.${over}` };
}

function isChecked(object: KubeObject): boolean {
  const ref = refOf(object);
  return !findBuiltIn(ref) || isWorkload(ref) || objectAnalyzers.some(({ kind }) => kind === ref.kind);
}

function doubtOf({ findings, blindspots, objects, firing, live }: Outcome): string | undefined {
  if (blindspots.some(({ essential, read }) => essential && !['left-out', 'not-configured'].includes(read.obstacle))) {
    return 'not all of it could be read';
  }
  const hasState = objects.some(({ kind, status }) => kind !== 'Service' && Object.keys(status ?? {}).length > 0);
  if (!live && !hasState && blindspots.length) return 'the input says nothing of how it is running';
  if (objects.length > 0 && !objects.some(isChecked)) return 'Lookout has no check for that kind';
  const ofRule = (name: string): Finding[] =>
    findings.filter(({ object }) => object.kind === 'AlertRule' && object.name === name);
  // Only a subject that was seen to be well can show that an alert is over.
  const seen =
    objects.some(({ kind }) => restated.has(kind ?? '')) && !findings.some(({ cause }) => cause === 'starting');
  const unexplained = [...groupBy(firing, ({ labels }) => labels.alertname ?? 'an alert')]
    .filter(([name, alerts]) => {
      const recovered = ofRule(name).filter(({ cause }) => cause === 'alert-recovered');
      return recovered.length < alerts.length && !(seen && alerts.every(restatesTheApi));
    })
    .map(([name]) => name);
  return unexplained.length ? `${listOf(unexplained)} is firing` : undefined;
}
