import type { Workload } from '../../diagnose/graph/workloads.ts';
import { narrow } from '../../diagnose/promql/narrow.ts';
import { type Expr, parsePromql, type Selector } from '../../diagnose/promql/parse.ts';
import { formatSelector, oneLine, selectorsOf } from '../../diagnose/promql/selectors.ts';
import { nameOf } from '../../domain/objects.ts';

const unitMs: Record<string, number> = { ms: 1, s: 1e3, m: 6e4, h: 36e5, d: 864e5, w: 6048e5, y: 31536e6 };
/** Labels whose value changes when a pod is replaced. */
const ofOnePod =
  /^(exported_)?(uid|id|name|container_id|image(_id|_spec)?|instance|node|(pod|host)_ip|replicaset|pod_template_hash|controller_revision_hash)$/;
const namesPod = /(^|_)pod(_name)?$/;
/** Labels that pick a bad state, which has no series while all is well. */
const ofOneState = /^(reason|phase|condition|state|result|outcome|level|error|(\w+_)?(status|code)(_class)?)$/;
/** kube-state-metrics has these only while the state lasts. */
const sparse = /^kube_(pod|job)_(\w+_reason|status_unschedulable|failed)$/;
const witnesses = { pod: ['kube_pod_info', 'kube_pod_status_phase'], job: ['kube_job_info'] };
const freshSeconds = 180;
const mostNames = 50;

/** `10m` or `1h30m`. */
export function durationMs(text: string): number {
  const parts = [...text.matchAll(/(\d+)(ms|[smhdwy])/g)];
  return parts.reduce((sum, [, amount, unit = '']) => sum + Number(amount) * (unitMs[unit] ?? 0), 0);
}

/** How far back the expression looks: its ranges, subqueries and offsets, which add up when they are nested. */
export function windowMs(expr: Expr): number {
  if (expr.type === 'selector') return 0;
  const [inner] = expr.args;
  const after = expr.type === 'other' && inner ? expr.text.slice(inner.to - expr.from) : '';
  return durationMs(after.split(':')[0] ?? '') + Math.max(0, ...expr.args.map(windowMs));
}

function namesIn({ ref, pods }: Workload, label: string): string {
  const all = pods.map((pod) => (label === 'job_name' ? (pod.metadata?.labels?.['job-name'] ?? '') : nameOf(pod)));
  const names = [...new Set(all.filter(Boolean))];
  return names.length > 0 && names.length <= mostNames ? names.join('|') : `${ref.name}-.+`;
}

/** The expression for what the alert was about, with the workload's present pods in place of the one that it named. */
export function forSubject(expr: Expr, labels: Record<string, string>, workloads: readonly Workload[]): string {
  const owners = Object.entries(labels).flatMap(([label, value]) => {
    const [owner] = workloads
      .filter(({ ref }) => (namesPod.test(label) || label === 'job_name') && value.startsWith(`${ref.name}-`))
      .sort((a, b) => b.ref.name.length - a.ref.name.length);
    return owner ? [{ label, owner, token: `lookout_${label}_names` }] : [];
  });
  const lasting = Object.entries(labels).filter(([label]) => {
    if (owners.length > 0) return !ofOnePod.test(label);
    return label !== 'instance' || workloads.length === 0 || !(labels.job ?? labels.namespace);
  });
  const tokens = owners.map(({ label, token }) => [label, token]);
  const text = oneLine(narrow(expr, Object.fromEntries([...lasting, ...tokens])));
  return owners.reduce((query, { label, owner, token }) => query.replaceAll(token, namesIn(owner, label)), text);
}

function freshness({ metric, matchers }: Selector): string {
  const kind = sparse.exec(metric ?? '')?.[1] as keyof typeof witnesses | undefined;
  const identity = matchers.filter(({ label }) => /^(job|cluster|namespace|pod|job_name)$/.test(label));
  const sources = [
    { metric, matchers: metric ? matchers.filter(({ label }) => !ofOneState.test(label)) : matchers },
    ...(kind ? witnesses[kind] : []).map((witness) => ({ metric: witness, matchers: identity })),
  ];
  return sources.map((each) => `count(time() - timestamp(${formatSelector(each)}) < ${freshSeconds})`).join(' or ');
}

/** Queries that each have a result only while a part of the query's data is still arriving. */
export function freshnessChecks(query: string): { metric: string; query: string }[] {
  const expr = parsePromql(query);
  const uses = expr ? selectorsOf(expr) : [];
  const checks = uses.map(({ selector, guarded }) => ({
    metric: selector.metric ?? 'its series',
    query: freshness(selector),
    guarded,
  }));
  const required = checks.filter(({ guarded }) => !guarded);
  if (required.length > 0) return required;
  return checks.slice(0, 1).map(({ metric }) => ({ metric, query: checks.map((each) => each.query).join(' or ') }));
}
