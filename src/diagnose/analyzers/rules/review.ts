import type { Rule } from '../../../domain/signals.ts';
import { compareText, count, listOf } from '../../../domain/text.ts';
import { groupBy, uniqueBy } from '../../collections.ts';
import type { Fault } from '../../fault.ts';
import { faultKey } from '../../fault.ts';
import { guarded } from '../../guarded.ts';
import { parsePromql } from '../../promql/parse.ts';
import { selectorsOf } from '../../promql/selectors.ts';
import type { World } from '../../world.ts';
import { type DeadSelector, whyDead } from './dead-selector.ts';
import { flapping } from './flapping.ts';
import { invalidRule } from './invalid.ts';
import { citeQuery, history, LOOKBACK, ruleRef } from './queries.ts';

interface Idle {
  rule: Rule;
  dead: DeadSelector;
}

export function recordedBy(rules: readonly Rule[]): Set<string> {
  return new Set(rules.filter(({ type }) => type === 'recording').map(({ name }) => name));
}

export function deadRule(rule: Rule, dead: DeadSelector, consequence: string): Fault {
  return {
    cause: dead.cause,
    object: ruleRef(rule.name),
    part: dead.culprit,
    severity: 'warning',
    confidence: 'high',
    title: `${rule.name} ${dead.problem}`,
    explanation: `${dead.explanation} ${consequence}`,
    symptom: dead.problem,
    evidence: dead.evidence,
    remedy: { summary: dead.fix, commands: [] },
  };
}

/** What is wrong with these rules, then as `info` which have no data here. `recorded` names what rules produce. */
export function reviewRules(world: World, rules: readonly Rule[], recorded: ReadonlySet<string>): Fault[] {
  const reviews = rules.flatMap((rule, index) =>
    guarded(world, ruleRef(rule.name), () => [world.memo(`review ${index}`, () => review(world, rule, recorded))]),
  );
  const faults = reviews.flatMap((each) => each.faults).sort((a, b) => compareText(faultKey(a), faultKey(b)));
  const idle = groupBy(
    reviews.flatMap((each) => each.idle),
    ({ dead }) => (dead.cause === 'rule-metric-missing' ? `${dead.culprit.split('_')[0]}_*` : dead.culprit),
  );
  const notes = [...idle].sort(([a], [b]) => compareText(a, b)).map(([what, group]) => withoutData(what, group));
  return [...uniqueBy(faults, faultKey), ...notes];
}

function review(world: World, rule: Rule, recorded: ReadonlySet<string>): { faults: Fault[]; idle: Idle[] } {
  const invalid = invalidRule(world, rule, true);
  if (invalid) return { faults: [invalid], idle: [] };
  const expr = parsePromql(rule.expr);
  const found = (expr ? selectorsOf(expr) : []).flatMap(({ selector, guarded: allowed }) => {
    const dead = whyDead(world, selector, recorded);
    return dead ? [{ dead, allowed }] : [];
  });
  const needed = found.filter(({ allowed }) => !allowed).map(({ dead }) => dead);
  const consequence = rule.type === 'alerting' ? 'So the rule cannot fire.' : 'So the rule records nothing.';
  const faults = [
    ...needed.filter(({ mistake }) => mistake).map((dead) => deadRule(rule, dead, consequence)),
    ...found
      .filter(({ dead, allowed }) => allowed && dead.mistake)
      .map(({ dead }): Fault => {
        const fault = deadRule(rule, dead, 'The rule allows for that, so it may be meant.');
        return { ...fault, severity: 'info', confidence: 'medium' };
      }),
  ];
  if (needed.length > 0) return { faults, idle: faults.length ? [] : needed.map((dead) => ({ rule, dead })) };
  // A day of history is the costly read, so it waits until nothing cheaper has ruled it out.
  const runs = rule.type === 'alerting' && world.peek({ type: 'promql', expr: rule.expr }).state === 'present';
  const past = runs ? world.optional(() => history(world, rule.expr)) : undefined;
  const flapper = past && flapping(rule, rule.expr, past);
  return { faults: flapper ? [...faults, flapper] : faults, idle: [] };
}

/** One note for all the rules that wait for the same exporter or target. */
function withoutData(what: string, group: Idle[]): Fault {
  const sorted = group.toSorted((a, b) => compareText(a.rule.name, b.rule.name));
  const { rule, dead } = sorted[0] as Idle;
  const names = [...new Set(sorted.map((each) => each.rule.name))];
  const culprits = uniqueBy(sorted, (each) => each.dead.culprit).map((each) => each.dead);
  const perhaps = 'That is in order if what it watches does not run here.';
  const note: Fault = { ...deadRule(rule, dead, perhaps), severity: 'info' };
  if (names.length === 1 && culprits.length === 1) return note;
  const lines = sorted.map((each) => `${each.rule.name} ${each.dead.problem}`);
  return {
    ...note,
    part: what,
    title: `${names.length > 1 ? `${count(names.length, 'rule')} have` : `${rule.name} has`} no data here for ${what}`,
    explanation: `Prometheus has had nothing in ${LOOKBACK.text} for ${listOf(culprits.map(({ culprit }) => culprit))}. That is in order if what they watch does not run here.`,
    evidence: [citeQuery(dead.evidence[0]?.query ?? '', [dead.explanation, ...new Set(lines)].join('\n'))],
    victims: names.slice(1).map((name) => ({ object: ruleRef(name), symptom: 'has no data' })),
    remedy: { summary: 'If it should be watched, scrape it or correct the rules. Otherwise nothing.', commands: [] },
  };
}
