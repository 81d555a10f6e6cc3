import { findRule } from '../../diagnose/analyzers/rules/find-rule.ts';
import { collect } from '../../diagnose/collect.ts';
import { groupBy } from '../../diagnose/collections.ts';
import { narrow } from '../../diagnose/promql/narrow.ts';
import { type Expr, loadPromql, parsePromql } from '../../diagnose/promql/parse.ts';
import { selectorsOf } from '../../diagnose/promql/selectors.ts';
import { World } from '../../diagnose/world.ts';
import type { Alert } from '../../domain/alerts.ts';
import type { Incident } from '../../domain/incidents.ts';
import type { Series } from '../../domain/signals.ts';
import { sentence } from '../../domain/text.ts';
import type { Plot } from '../../domain/views.ts';
import { Gate, type GateOptions } from '../../evidence/gate.ts';
import { specialOf } from '../special-alerts.ts';

type Firing = Pick<Incident, 'alerts' | 'openedAt'>;

const mostSeries = 8;
const mostPoints = 300;
const mostRules = 3;
const marginMs = 30 * 60_000;
const longestMs = 7 * 86_400_000;
const comparisons = new Set(['==', '!=', '>', '<', '>=', '<=']);

const arithmetic: Record<string, (a: number, b: number) => number> = {
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => a * b,
  '/': (a, b) => a / b,
  '^': (a, b) => a ** b,
};

/** NaN unless it is a number, or arithmetic on numbers. */
function constant(expr: Expr): number {
  if (expr.type !== 'binary') return Number(expr.text);
  return arithmetic[expr.op]?.(constant(expr.args[0]), constant(expr.args[1])) ?? Number.NaN;
}

/** The first condition's measure, which has a value on either side of the threshold. */
function measureOf(expr: Expr): { measure: Expr; threshold: number | null } {
  const whole = { measure: expr, threshold: null };
  if (expr.type === 'call' && expr.name === 'absent') return { ...whole, measure: expr.args[0] ?? expr };
  if (expr.type !== 'binary') return whole;
  const [left, right] = expr.args;
  const [data, other] = selectorsOf(left).length > 0 ? [left, right] : [right, left];
  if (['and', 'or', 'unless'].includes(expr.op)) return measureOf(data);
  if (!comparisons.has(expr.op)) return whole;
  const threshold = constant(other);
  const { measure } = data.type === 'binary' && comparisons.has(data.op) ? measureOf(data) : { measure: data };
  return { measure, threshold: Number.isFinite(threshold) ? threshold : null };
}

/** From half an hour before the first alert to half an hour after the last one ended. */
function windowOf({ alerts, openedAt }: Firing, now: number) {
  const end = Math.min(now, Math.max(...alerts.map(({ endsAt }) => Date.parse(endsAt ?? '') || now)) + marginMs);
  const start =
    Math.min(end, Date.parse(openedAt), ...alerts.map(({ startsAt }) => Date.parse(startsAt) || end)) - marginMs;
  const seconds = Math.ceil(Math.min(end - start, longestMs) / 1000);
  const offset = Math.floor((now - end) / 1000);
  return { range: { seconds, step: Math.max(15, Math.ceil(seconds / mostPoints)) }, ...(offset > 0 && { offset }) };
}

/** What the rule set is not the series' own, though a series may have a label of that name. */
function sharedLabels([first, ...rest]: readonly Alert[], set: Record<string, string>): Record<string, string> {
  const own = ([name]: [string, string]): boolean => !(name in set) && !/^(alertname|severity|__.*)$/.test(name);
  const entries = Object.entries(first?.labels ?? {}).filter(own);
  return Object.fromEntries(entries.filter(([name, value]) => rest.every(({ labels }) => labels[name] === value)));
}

/** Those that alerted come first. */
function bounded(all: readonly Series[], alerts: readonly Alert[]): Series[] {
  const alerted = ({ labels }: Series): number =>
    Number(alerts.some((alert) => Object.entries(labels).every(([name, is]) => (alert.labels[name] ?? is) === is)));
  const kept = all.toSorted((a, b) => alerted(b) - alerted(a)).slice(0, mostSeries);
  const incomplete = `Only ${mostSeries} of ${all.length} series are shown.`;
  return all.length > mostSeries ? kept.map((series) => ({ ...series, incomplete })) : kept;
}

async function plotRule(gate: Gate, name: string, firing: Firing): Promise<Plot> {
  const { alerts } = firing;
  const world = new World(gate.now);
  const [rule] = await collect(world, gate, () => alerts.slice(0, 1).map((alert) => findRule(alert, world)));
  if (!rule) {
    const unread = world.blindspots()[0]?.read.reason ?? '';
    return { reason: `The rule behind ${name} was not found. ${unread}`.trim() };
  }
  const parsed = parsePromql(rule.expr);
  if (!parsed || selectorsOf(parsed).length === 0) return { reason: `The rule ${name} reads no Prometheus metric.` };
  const { measure, threshold } = measureOf(parsed);
  const expr = narrow(measure, sharedLabels(alerts, rule.labels));
  const read = await gate.read({ type: 'promql', expr, ...windowOf(firing, gate.now) });
  if (read.state === 'unknown') return { reason: sentence(read.reason) };
  if (!read.value?.length) return { reason: `Prometheus has no samples for ${name} from the incident's time.` };
  return { alert: name, expr: measure.text, threshold, series: bounded(read.value, alerts) };
}

/** Of the first of its rules that can be plotted, in the order in which they fired. */
export async function plotOf(incident: Firing, options: GateOptions): Promise<Plot> {
  const gate = new Gate(options);
  await loadPromql();
  const alerts = incident.alerts
    .filter((alert) => !specialOf(alert))
    .sort((a, b) => Date.parse(a.startsAt) - Date.parse(b.startsAt));
  let first: Plot | undefined;
  for (const [name, group] of [...groupBy(alerts, ({ labels }) => labels.alertname ?? '')].slice(0, mostRules)) {
    const plot = await plotRule(gate, name, { alerts: group, openedAt: incident.openedAt });
    if ('series' in plot) return { ...plot, expr: gate.redactor.text(plot.expr) };
    first ??= plot;
  }
  return first ?? { reason: 'No metric is behind this incident.' };
}
