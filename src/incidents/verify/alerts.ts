import { type FoundRule, findRule } from '../../diagnose/analyzers/rules/find-rule.ts';
import { belongsTo, seriesLabels } from '../../diagnose/analyzers/rules/own-rule.ts';
import type { Workload } from '../../diagnose/graph/workloads.ts';
import { parsePromql } from '../../diagnose/promql/parse.ts';
import { promSelector } from '../../diagnose/series.ts';
import { MINUTE, SECOND } from '../../diagnose/time.ts';
import type { World } from '../../diagnose/world.ts';
import type { Alert } from '../../domain/alerts.ts';
import type { Proposal } from '../../domain/proposals.ts';
import { clip, sentence } from '../../domain/text.ts';
import { durationMs, forSubject, freshnessChecks, windowMs } from './expression.ts';
import type { Sign } from './signs.ts';
import type { Subject } from './subject.ts';

/** For the scrape that shows the fix. */
const scrapeMs = MINUTE;

function unknown(reason: string): Sign {
  return { state: 'unknown', reason: sentence(reason) };
}

/** With no expression to evaluate, there is only the word of the alert's sender. */
function bySender({ status }: Alert, name: string, why: string): Sign {
  if (status === 'firing') return unknown(`${name} has not been reported resolved, and ${why}`);
  return { state: 'well', basis: `${name} was reported resolved (${why}, so its expression was not evaluated)` };
}

/** A longer `for` leaves the expression as true as it was. What must stop is the firing. */
function firingQuery(rule: FoundRule, { patch }: Proposal): string | Sign {
  const wanted = patch.effects.flatMap(({ fields }) => fields).find(({ path }) => path.endsWith('.for'))?.to;
  if (wanted && durationMs(wanted) !== rule.forSeconds * SECOND) {
    return unknown(`Prometheus has not loaded the rule with for: ${clip(wanted, 20)}`);
  }
  return `ALERTS${promSelector({ alertname: rule.name, alertstate: 'firing' })}`;
}

function signOf(world: World, alert: Alert, proposal: Proposal, workloads: readonly Workload[]): Sign {
  const name = clip(alert.labels.alertname ?? 'The alert', 80);
  const rules = world.read({ type: 'rules', name: alert.labels.alertname ?? '' });
  if (rules.state === 'unknown') {
    if (rules.obstacle === 'not-configured') return bySender(alert, name, 'Prometheus is not configured');
    return unknown(`${name} cannot be evaluated: ${rules.reason}`);
  }
  const rule = findRule(alert, world);
  if (!rule) return bySender(alert, name, 'Prometheus has no rule of that name');
  const expr = parsePromql(rule.expr);
  if (!expr) return bySender(alert, name, 'its rule is not plain PromQL');
  const labels = seriesLabels(alert, rule);
  const narrowed = forSubject(expr, labels, workloads);
  const query = proposal.patch.kind === 'rule-for' ? firingQuery(rule, proposal) : narrowed;
  if (typeof query !== 'string') return query;

  const result = world.read({ type: 'promql', expr: query });
  const checks = freshnessChecks(narrowed).map(({ metric, query: check }) => ({
    metric,
    read: world.read({ type: 'promql', expr: check }),
  }));
  // A label that the expression makes itself cannot be narrowed to.
  const made = Object.entries(labels).filter(([label]) => /^(namespace|workload|deployment|service)$/.test(label));
  if (result.value?.some(belongsTo(Object.fromEntries(made)))) {
    const reason = query === narrowed ? `The expression of ${name} is still true.` : `${name} still fires.`;
    return { state: 'ill', reason, graceMs: windowMs(expr) + rule.keepFiringForSeconds * SECOND + scrapeMs };
  }
  const reads = [result, ...checks.map(({ read }) => read)];
  const failed = reads.find((read) => read.state === 'unknown');
  const partial = reads.flatMap(({ value }) => value ?? []).find(({ incomplete }) => incomplete)?.incomplete;
  if (failed || partial) return unknown(`${name} cannot be evaluated: ${failed?.reason ?? partial}`);
  const silent = checks.find(({ read }) => !read.value?.length);
  if (silent)
    return unknown(
      `${name} is quiet, but Prometheus has no fresh ${silent.metric} for it, and no data is not recovery`,
    );
  const quiet = query === narrowed ? `the expression of ${name} is false` : `${name} is not firing`;
  return { state: 'well', basis: `${quiet} on fresh data` };
}

/** Evaluates the alerts' own expressions. One that is true is not well, even if its alert is only pending. */
export function alertSigns(world: World, { alerts, proposal }: Subject, workloads: readonly Workload[]): Sign[] {
  if (alerts.length === 0) return [{ state: 'well', basis: 'there is no alert to evaluate' }];
  return alerts.map((alert) => signOf(world, alert, proposal, workloads));
}
