import type { Alert } from '../../../domain/alerts.ts';
import type { Rule, Series } from '../../../domain/signals.ts';
import { restatesTheApi } from '../../../domain/subject.ts';
import { compact, maxBy } from '../../collections.ts';
import type { Fault } from '../../fault.ts';
import { spellsOf } from '../../promql/backtest.ts';
import { narrow } from '../../promql/narrow.ts';
import { type Expr, parsePromql } from '../../promql/parse.ts';
import { oneLine, selectorsOf } from '../../promql/selectors.ts';
import { citeSeries } from '../../series.ts';
import { SECOND, timeOf } from '../../time.ts';
import type { World } from '../../world.ts';
import { whyDead } from './dead-selector.ts';
import { type FoundRule, findRule } from './find-rule.ts';
import { flapping } from './flapping.ts';
import { invalidRule } from './invalid.ts';
import { type Case, keepsRebooting, recovered, silenced, stillTrue, unconfirmed } from './outcomes.ts';
import { citeQuery, HISTORY, history, isCurrent } from './queries.ts';
import { lastReboot, tellsUptime } from './reboot.ts';
import { deadRule } from './review.ts';
import { silenceOf } from './silence.ts';
import { valuesOfParts } from './values.ts';

const ofTheAlertItself = /^(alertname|prometheus(_replica)?|grafana_folder|rulename|ref_id|datasource_uid|__.*)$/;
const REBOOT_LOOP = 3;
/** A machine may take this long from its start to setting off an alert. */
const BOOT_LEAD_SECONDS = 900;

/** Evaluates the rule behind an alert. Beside a root cause in the cluster, all that it finds is only `info`. */
export function ownRule(alert: Alert, world: World, found: readonly Fault[]): Fault[] {
  const explained = found.some(({ severity, object }) => severity !== 'info' && object.kind !== 'AlertRule');
  const supporting = explained || restatesTheApi(alert);
  const faults = world.optional(() => examineRule(alert, world, supporting));
  if (!supporting) return faults;
  return faults
    .filter(({ cause }) => cause !== 'alert-unconfirmed' && !(explained && cause === 'alert-recovered'))
    .map((fault) => ({ ...fault, severity: 'info', confidence: 'high' }));
}

function examineRule(alert: Alert, world: World, supporting: boolean): Fault[] {
  const rules = { type: 'rules', name: alert.labels.alertname ?? '' } as const;
  if (world.isPending(rules)) return [];
  const read = world.peek(rules);
  const noPrometheus = read.state === 'unknown' && ['not-configured', 'left-out'].includes(read.obstacle);
  if (noPrometheus && supporting) return [];
  world.read(rules);
  const rule = findRule(alert, world);
  if (!rule) return [];
  const bare: Case = { alert, rule, now: world.now / SECOND, values: { sentences: [], evidence: [] }, evidence: [] };
  if (!noPrometheus) return evaluate(world, bare, rule);
  const evidence = [citeQuery(rule.expr, 'Not evaluated.')];
  return [unconfirmed({ ...bare, evidence }, 'which cannot be evaluated without Prometheus')];
}

/** The labels that came from the expression's result. */
export function seriesLabels({ labels }: Alert, rule: FoundRule): Record<string, string> {
  const added = (name: string): boolean =>
    Object.hasOwn(rule.labels, name) || (rule.origin === 'link' && name === 'severity');
  return Object.fromEntries(Object.entries(labels).filter(([name]) => !ofTheAlertItself.test(name) && !added(name)));
}

export function belongsTo(labels: Record<string, string>): (series: Series) => boolean {
  return (series) => Object.entries(labels).every(([name, value]) => (series.labels[name] ?? value) === value);
}

function evaluate(world: World, bare: Case, rule: FoundRule): Fault[] {
  const expr = parsePromql(rule.expr);
  if (expr && selectorsOf(expr).length === 0) return [];
  const labels = seriesLabels(bare.alert, rule);
  const query = expr ? oneLine(narrow(expr, labels)) : rule.expr;
  const past = history(world, query)?.filter(belongsTo(labels));
  // A link may be of another query language, which Prometheus's refusal would not prove wrong.
  const invalid = rule.origin === 'link' ? undefined : invalidRule(world, rule, !past);
  if (invalid || !past) return compact([invalid]);

  const spells = past.flatMap((series) => spellsOf(series, HISTORY.step).slice(-1));
  const spell = maxBy(spells, ({ start, end }) => Math.round(end) * 1e6 + (end - start));
  const since = spell ? spell.start * SECOND : (timeOf(bare.alert.startsAt) ?? world.now);
  const narrowed = expr && parsePromql(query);
  const latestOnly = past.map((each) => ({
    ...each,
    points: each.points.filter(([time]) => time * SECOND >= since - 1),
  }));
  const known: Case = {
    ...bare,
    spell,
    values: expr ? valuesOfParts(world, expr, labels, since) : bare.values,
    evidence: [
      citeSeries(
        query,
        latestOnly.filter(({ points }) => points.length > 0),
      ),
    ],
  };
  const holds = past.some((series) => isCurrent(world, series));
  const mistakes = expr && (holds || !spell) ? mistakesIn(world, rule, expr) : [];
  if (mistakes.length > 0) return mistakes;

  const state = stateOf(world, known, narrowed, holds, since / SECOND);
  // Without the rule's own `for`, a replay would count firings that never were.
  const flapper = rule.origin === 'link' ? undefined : flapping(rule, query, past);
  if (!flapper) return [state];
  const lasting = holds && bare.now - since / SECOND > rule.forSeconds + 900;
  const serious = lasting || ['host-rebooting', 'alert-data-missing'].includes(state.cause);
  if (serious) return [state, { ...flapper, severity: 'info' }];
  return [{ ...flapper, evidence: [...flapper.evidence, ...known.values.evidence] }];
}

/** A rule that fires for want of data, as with `absent()` or Grafana's "no data", may just be asking wrongly. */
function mistakesIn(world: World, rule: Rule, expr: Expr): Fault[] {
  const uses = selectorsOf(expr);
  const dead = uses.map(({ selector }) => whyDead(world, selector, new Set()));
  // While another selector has data, the alert may be true in spite of one that the rule allows to be absent.
  const causal = dead.every(Boolean) || uses.some(({ guarded }, at) => !guarded && dead[at]);
  return (causal ? compact(dead) : [])
    .filter(({ mistake }) => mistake)
    .map((each) => deadRule(rule, each, 'So the alert fires for want of data, and says nothing of what it watches.'));
}

function stateOf(world: World, known: Case, expr: Expr | undefined, holds: boolean, since: number): Fault {
  // A rule on uptime stays true for a while after the reboot that it reports.
  const aboutUptime = expr && selectorsOf(expr).some(({ selector }) => tellsUptime(selector.metric));
  if (holds && !aboutUptime) return stillTrue(known);
  const last = lastReboot(world, known.alert.labels.instance);
  const until = Math.min(known.spell?.end ?? known.now, known.now) + HISTORY.step;
  const reboot = last && last.at > since - BOOT_LEAD_SECONDS && last.at <= until ? last : undefined;
  if (reboot && reboot.times >= REBOOT_LOOP) return keepsRebooting(known, reboot);
  if (holds) return reboot ? recovered(known, reboot) : stillTrue(known);

  const silence = expr ? silenceOf(world, expr) : 'unknown';
  if (typeof silence === 'object') return silenced(known, silence);
  if (silence === 'unknown') return unconfirmed(known, 'which is false now, perhaps only for want of data');
  if (known.spell || reboot) return recovered(known, reboot);
  return unconfirmed(known, `which this Prometheus does not show as true in the last ${HISTORY.text}`);
}
