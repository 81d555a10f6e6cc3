import { nearest } from '../../../domain/near.ts';
import { count, listOf } from '../../../domain/text.ts';
import type { Citation } from '../../../evidence/book.ts';
import type { Matcher, Selector } from '../../promql/parse.ts';
import { formatMatcher, formatSelector } from '../../promql/selectors.ts';
import type { World } from '../../world.ts';
import { citeQuery, instant, LOOKBACK, valuesOf } from './queries.ts';
import { fullerName, meantMetric, meantValue, namesTrouble } from './spelling.ts';

/** Why a selector has selected nothing for as long as was looked back. */
export interface DeadSelector {
  cause: 'rule-metric-missing' | 'rule-metric-not-for-target' | 'rule-matcher-selects-nothing';
  /** The rule is at fault. Otherwise, what it watches may simply not run here. */
  mistake: boolean;
  /** The metric or the matcher. */
  culprit: string;
  /** A predicate for the rule: "reads x, which does not exist". */
  problem: string;
  explanation: string;
  fix: string;
  evidence: Citation[];
}

type Named = Selector & { metric: string };

/** These say what is watched. Other labels say what state it is in, and a state may never have occurred. */
const identity =
  /^(exported_|k8s_|kubernetes_)?(job|instance|cluster|namespace|service|app|deployment|statefulset|daemonset|container|pod|node|host|hostname|mountpoint|device|env|environment)(_name)?$/;

/** Undefined when it has series, when it is rightly absent, and when that is not known. */
export function whyDead(world: World, selector: Selector, recorded: ReadonlySet<string>): DeadSelector | undefined {
  const { metric } = selector;
  if (!metric || recorded.has(metric) || /^ALERTS(_FOR_STATE)?$/.test(metric)) return undefined;
  return world.memo(`dead selector ${formatSelector(selector)}`, () => {
    const names = valuesOf(world, '__name__');
    if (!names?.length) return undefined;
    if (!names.includes(metric)) return missingMetric(metric, names, recorded);
    return emptyMatch(world, { ...selector, metric });
  });
}

function missingMetric(metric: string, names: string[], recorded: ReadonlySet<string>): DeadSelector | undefined {
  const meant = meantMetric(metric, [...names, ...recorded]);
  const family = names.filter((name) => name.startsWith(`${metric.split('_')[0]}_`));
  if (!meant && family.length > 0 && namesTrouble(metric)) return undefined;
  const near = meant ?? nearest(metric, family);
  return {
    cause: 'rule-metric-missing',
    mistake: meant !== undefined,
    culprit: metric,
    problem: `reads ${metric}, which does not exist${meant ? `; ${meant} does` : ''}`,
    explanation: `Prometheus has had no series of ${metric} in ${LOOKBACK.text}.${near ? ` The nearest name is ${near}.` : ''}`,
    fix: meant ? `Replace ${metric} with ${meant} in the rule.` : 'Scrape what exports it, or correct the name.',
    evidence: [citeQuery(everCounted('__name__', metric), `No series.${near ? `\nNearest name: ${near}` : ''}`)],
  };
}

function everCounted(label: string, selector: string): string {
  return `count by (${label}) (last_over_time(${selector}[${LOOKBACK.range}]))`;
}

function emptyMatch(world: World, selector: Named): DeadSelector | undefined {
  const isEmpty = (matchers: Matcher[]): boolean | undefined => {
    const found = valuesOf(world, '__name__', formatSelector({ ...selector, matchers }));
    return found && found.length === 0;
  };
  const demands = selector.matchers.filter(({ op, value }) => !op.startsWith('!') && value !== '');
  if (demands.length === 0 || !isEmpty(demands)) return undefined;
  const empty = demands.map((matcher) => isEmpty([matcher]));
  if (empty.includes(undefined)) return undefined;
  const failing = demands.filter((_, at) => empty[at]);
  const found = failing.flatMap((matcher) => judge(world, selector, matcher, failing.length === 1) ?? []);
  return found.find(({ mistake }) => mistake) ?? found[0];
}

/** When the matcher is not `alone` in selecting nothing, the rule was likely written for another installation. */
function judge(world: World, selector: Named, matcher: Matcher, alone: boolean): DeadSelector | undefined {
  const { metric } = selector;
  const { label } = matcher;
  const values = valuesOf(world, label, formatSelector({ metric, matchers: [] }));
  if (!values) return undefined;
  const culprit = formatMatcher(matcher);
  const has = values.length ? `has ${label} ${listOf(values.map(quoted), 6)}` : `has no label ${label}`;
  const evidence = [citeQuery(everCounted(label, formatSelector({ metric, matchers: [] })), `${metric} ${has}`)];

  if (label === 'job' || label === 'instance') {
    const up = formatSelector({ metric: 'up', matchers: [matcher] });
    const targets = instant(world, `max_over_time(${up}[1h])`);
    if (!targets) return undefined;
    const answering = targets.filter(({ points }) => points[0]?.[1] === '1').length;
    if (targets.length > 0) {
      if (answering === 0 || namesTrouble(metric)) return undefined;
      // A job named as the metric is the right program, so the metric is dropped at the scrape or not yet in use.
      const rightProgram = label === 'job' && metric.startsWith(`${matcher.value}_`);
      return {
        cause: 'rule-metric-not-for-target',
        mistake: !rightProgram,
        culprit,
        problem: `reads ${metric} from ${culprit}, which does not export it`,
        explanation: `${culprit} is scraped and up, but has given no ${metric} in ${LOOKBACK.text}. The metric ${has}.${rightProgram ? ' It may be dropped by metric_relabel_configs.' : ''}`,
        fix: `Make ${matcher.value} export ${metric}, or use a metric that it has, or point the rule at another target.`,
        evidence: [...evidence, citeQuery(up, `${count(answering, 'target')} up`)],
      };
    }
  }

  const meant = values.length ? meantMatcher(matcher, values, alone) : alone && otherLabel(world, metric, matcher);
  if (!meant && !identity.test(label)) return undefined;
  // A metric of trouble has series only for what is in trouble, so its values say little about what exists.
  if (!meant && namesTrouble(metric)) return undefined;
  const near = nearest(matcher.value, values);
  return {
    cause: 'rule-matcher-selects-nothing',
    mistake: Boolean(meant),
    culprit,
    problem: `asks for ${culprit}, which selects nothing${meant ? `; ${meant} exists` : ''}`,
    explanation: `No series of ${metric} has matched ${culprit} in ${LOOKBACK.text}. It ${has}.${!meant && near ? ` The nearest is ${quoted(near)}.` : ''}`,
    fix: meant ? `Replace ${culprit} with ${meant} in the rule.` : `Correct ${culprit}, or scrape what it names.`,
    evidence,
  };
}

function quoted(value: string): string {
  return JSON.stringify(value);
}

function meantMatcher(matcher: Matcher, values: string[], alone: boolean): string | undefined {
  const { label, op, value } = matcher;
  const literals = op === '=' ? [value] : value.split('|').filter((each) => /^[\w/:-]+$/.test(each));
  for (const literal of literals) {
    const meant = meantValue(literal, values) ?? (alone && identity.test(label) ? fullerName(literal, values) : '');
    if (meant) return formatMatcher({ label, op, value: op === '=' ? meant : value.replace(literal, () => meant) });
  }
  return undefined;
}

/** The metric lacks the label altogether: another of its labels may have a like name, or hold the wanted value. */
function otherLabel(world: World, metric: string, matcher: Matcher): string | undefined {
  const sample = instant(world, `topk(20, ${formatSelector({ metric, matchers: [] })})`) ?? [];
  const labels = [...new Set(sample.flatMap((series) => Object.keys(series.labels)))].sort();
  const label =
    meantValue(matcher.label, labels) ??
    fullerName(matcher.label, labels) ??
    labels.find((name) => matcher.label.endsWith(`_${name}`) && !matcher.label.startsWith('label_'));
  return label && formatMatcher({ ...matcher, label });
}
