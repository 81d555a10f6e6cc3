import { groupBy } from '../../diagnose/collections.ts';
import { messageOf } from '../../domain/errors.ts';
import { type Finding, type Gap, type Morning, severities } from '../../domain/report.ts';
import type { SweepScope } from '../../domain/sweeps.ts';
import { clip, compareText, sentence } from '../../domain/text.ts';
import type { Store } from '../../domain/work.ts';
import { Gate, type GateOptions } from '../../evidence/gate.ts';
import { flapsAfter } from '../flapping.ts';
import { reviewAlertRules } from '../review-rules.ts';
import { sweepAlertName } from '../special-alerts.ts';

type Fired = Morning['alerts'][number];

export const mostRules = 3;
/** Rules may share a name, as a warning and a critical one often do. */
const rulesPerName = 3;
const reviewMs = 20_000;

function isWithin(subject: string, namespace: string | null): boolean {
  return namespace === null || subject === `Namespace ${namespace}` || subject.includes(` ${namespace}/`);
}

/** What has fired in the scope since `from`, the gravest first, and then the most frequent. */
export async function firedSince(store: Store, { cluster, namespace }: SweepScope, from: number): Promise<Fired[]> {
  const rank = ({ severity }: Fired): number => severities.indexOf(severity);
  return (await store.history.since(cluster, from))
    .filter(({ alertname, subject }) => alertname !== sweepAlertName && isWithin(subject, namespace))
    .map(({ alertname: name, subject, severity, times, firingMs, incident }) => {
      return { name, subject, severity, times, firingMs, incident };
    })
    .sort((a, b) => rank(a) - rank(b) || b.times - a.times || compareText(a.name + a.subject, b.name + b.subject));
}

function fixIn(findings: readonly Finding[], rule: string): string | undefined {
  const finding = findings.find(
    ({ object, severity }) => object.kind === 'AlertRule' && object.name === rule && severity !== 'info',
  );
  return finding && `${sentence(finding.title.replace(`${rule} flaps: with`, 'With'))} ${finding.remedy.summary}`;
}

/** Having no Prometheus is no gap; having one that fails is. */
export async function reviewNamed(
  names: readonly string[],
  options: GateOptions,
): Promise<{ findings: Finding[]; gaps: Gap[] }> {
  const signal = AbortSignal.any([AbortSignal.timeout(reviewMs), ...(options.signal ? [options.signal] : [])]);
  const gate = new Gate({ ...options, signal });
  const failure = (reason: string): { findings: Finding[]; gaps: Gap[] } => ({
    findings: [],
    gaps: [{ source: 'prometheus', reason: sentence(`The noisy rules were not backtested: ${clip(reason)}`) }],
  });
  const read = await gate.read({ type: 'rules' });
  if (read.state === 'unknown' && !['not-configured', 'left-out'].includes(read.obstacle)) return failure(read.reason);
  const alerting = read.value?.filter(({ type }) => type === 'alerting') ?? [];
  const rules = names.flatMap((name) => alerting.filter((rule) => rule.name === name).slice(0, rulesPerName));
  if (rules.length === 0) return { findings: [], gaps: [] };
  return reviewAlertRules(rules, { ...options, signal }).catch((error: unknown) => failure(messageOf(error)));
}

/**
 * The rules that fired most often for one and the same subject. A fix comes from a backtest in Prometheus, or else
 * from the episodes that Lookout saw.
 */
export async function noisiest(
  fired: readonly Fired[],
  store: Store,
  options: GateOptions,
): Promise<{ noisy: Morning['noisy']; gaps: Gap[] }> {
  const rules = [...groupBy(fired, ({ name }) => name)]
    .map(([name, group]) => ({
      name,
      times: group.reduce((sum, { times }) => sum + times, 0),
      worst: group.reduce((most, each) => (each.times > most.times ? each : most)),
    }))
    .filter(({ worst }) => worst.times >= flapsAfter)
    .sort((a, b) => b.times - a.times || compareText(a.name, b.name))
    .slice(0, mostRules);
  if (rules.length === 0) return { noisy: [], gaps: [] };
  const { findings, gaps } = await reviewNamed(
    rules.map(({ name }) => name),
    options,
  );
  const noisy: Morning['noisy'] = [];
  for (const { name, times, worst } of rules) {
    const seen = (await store.incidents.get(worst.incident, 1))?.report?.findings ?? [];
    noisy.push({ name, times, fix: fixIn([...findings, ...seen], name) ?? null });
  }
  return { noisy, gaps };
}
