import { groupBy, uniqueBy } from '../../diagnose/collections.ts';
import type { Firings } from '../../domain/history.ts';
import type { Finding } from '../../domain/report.ts';
import { compareText } from '../../domain/text.ts';
import type { NoisyRule, NoisyRules } from '../../domain/views.ts';
import type { Store } from '../../domain/work.ts';
import type { GateOptions } from '../../evidence/gate.ts';
import { flapsAfter } from '../flapping.ts';
import { reviewNamed } from '../morning/night.ts';
import { sweepAlertName } from '../special-alerts.ts';

const lookBackMs = 7 * 86_400_000;
const rulesPerCluster = 10;

function total(group: readonly Firings[], field: 'times' | 'firingMs'): number {
  return group.reduce((sum, each) => sum + each[field], 0);
}

function about(rule: string, findings: readonly Finding[]): NoisyRule['findings'] {
  const own = findings.filter(({ object }) => object.kind === 'AlertRule' && object.name === rule);
  return uniqueBy(own, ({ cause }) => cause).map(({ title, explanation, remedy }) => ({ title, explanation, remedy }));
}

/**
 * The rules that fired again and again for one subject in the last week. A fix comes from a backtest in Prometheus,
 * or else from the episodes that Lookout saw.
 */
export async function noisyRulesOf(
  store: { history: Store['history']; incidents: Pick<Store['incidents'], 'get'> },
  options: GateOptions,
  now = Date.now(),
): Promise<Required<NoisyRules>> {
  const cluster = options.cluster.name;
  const fired = await store.history.since(cluster, now - lookBackMs, now);
  const noisy = [...groupBy(fired, ({ alertname }) => alertname)]
    .filter(([name, group]) => name !== sweepAlertName && group.some(({ times }) => times >= flapsAfter))
    .sort(([a, as], [b, bs]) => total(bs, 'times') - total(as, 'times') || compareText(a, b))
    .slice(0, rulesPerCluster);
  if (noisy.length === 0) return { items: [], gaps: [] };
  const { findings, gaps } = await reviewNamed(
    noisy.map(([name]) => name),
    options,
  );
  const items: NoisyRule[] = [];
  for (const [alertname, group] of noisy) {
    const worst = group[0] && (await store.incidents.get(group[0].incident, 1));
    items.push({
      alertname,
      cluster,
      times: total(group, 'times'),
      firingMs: total(group, 'firingMs'),
      lastAt: new Date(group.reduce((last, { lastAt }) => Math.max(last, lastAt), 0)).toISOString(),
      findings: about(alertname, [...findings, ...(worst?.report?.findings ?? [])]),
    });
  }
  return { items, gaps };
}
