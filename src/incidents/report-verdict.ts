import type { Blindspot } from '../diagnose/world.ts';
import type { Alert } from '../domain/alerts.ts';
import type { KubeObject } from '../domain/objects.ts';
import type { Finding, Report } from '../domain/report.ts';
import { count, listOf, sentence } from '../domain/text.ts';

export interface Outcome {
  subject: string;
  findings: readonly Finding[];
  blindspots: readonly Blindspot[];
  objects: readonly KubeObject[];
  firing: readonly Alert[];
  live: boolean;
}

/** These alerts restate what the Kubernetes API says, so the API alone can show that they are over. */
const restatesTheApi =
  /^Kube(Pod(CrashLooping|NotReady)|ContainerWaiting|(Deployment|StatefulSet|DaemonSet)\w+|JobFailed|NodeNotReady)$/;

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
  const partly = blindspots.length ? ' in what could be read' : '';
  const size = objects.length === 1 ? '' : ` (${count(objects.length, 'object')} checked)`;
  const over = outcome.firing.length ? ' What the alert describes is over.' : '';
  return { status: 'healthy', summary: `Nothing is wrong with ${subject}${partly}${size}.${over}` };
}

function doubtOf({ blindspots, objects, firing, live }: Outcome): string | undefined {
  if (blindspots.some(({ essential, read }) => essential && !['left-out', 'not-configured'].includes(read.obstacle))) {
    return 'not all of it could be read';
  }
  const hasState = objects.some(({ kind, status }) => kind !== 'Service' && Object.keys(status ?? {}).length > 0);
  if (!live && !hasState && blindspots.length) return 'the input says nothing of how it is running';
  const unexplained = firing
    .map(({ labels }) => labels.alertname ?? 'an alert')
    .filter((name) => !restatesTheApi.test(name));
  return unexplained.length ? `${listOf([...new Set(unexplained)])} is firing` : undefined;
}
